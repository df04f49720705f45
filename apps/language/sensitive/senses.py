"""Words that are sensitive in one sense and ordinary in another.

Patterns see lower-case words with single spaces between them, so "I'm" is `i m`. A comma or a
full stop is `_`.
"""

import re

MEDICAL_ENDINGS = tuple(
    """
    itis ectomy ectomies ostomy otomy plasty oscopy opathy algia aemia cemia kemia demia osis iasis
    plegia penia arcinoma sarcoma anoma phoma eloma denoma blastoma lioma thyroidism lepsy
    dystrophy oxetine azepam zolam pril sartan olol vastatin prazole cillin mycin cycline floxacin
    dipine glutide gliptin gliflozin triptan triptyline azepine zapine umab imab tinib ovir avir
    codone asone thiazide
    """.split()
)
NOT_MEDICAL = frozenset(
    """
    academia dichotomy trichotomy diagnosi prognosi osmosi symbiosi metamorphosi apotheosi hypnosi
    mitosi meiosi apoptosi microscopy spectroscopy nostalgia homeopathy osteopathy naturopathy
    """.split()
)

_KIN = (
    r"wife|husband|partner|son|daughter|kid|child|baby|mum|mom|mother|dad|father|sister|brother|"
    r"friend|family|parents|boyfriend|girlfriend|grandma|grandpa"
)
_PERSON = rf"(?:i|we|he|she|user|{_KIN})"
_THEIR = r"(?:my|his|her|our|user s)"
_ADVERB = (
    r"(?: (?:a|an|very|quite|pretty|fairly|really|so|also|still|now|not|openly|more|bit|staunch|"
    r"lifelong|proud|devout|practising|practicing|registered|committed|recovering|clinically|"
    r"severely|socially|fiscally|actually|been|feeling|both)){0,3}"
)
_IS = rf"(?:im|{_PERSON} (?:m|am|is|s|are|re|was|were|ve been|have been|has been|became)){_ADVERB}"
_HAS = (
    rf"(?:(?:ive|{_PERSON})(?: (?:ve|have|has|also|just|recently|still|ve been)){{0,2}}"
    r" (?:have|has|had|got|get|having)|^ has|(?:suffer|struggl|liv|deal|cop|battl|recover)\w{0,4}"
    r" (?:from|with)|treated for|history of)"
)
_FEW_WORDS = r"(?: \w{1,20}){0,2}"
_CLAUSE_ENDS = r"(?= $| (?:_|and|but|so|i|btw|by|if|which|who|since|now|myself|too|man|woman|guy) )"
_BODY = (
    r"(?:back|knee|hip|shoulder|ankle|wrist|leg|arm|neck|foot|rib|ribs|spine|elbow|heart|kidney|"
    r"liver|lung|chest|joint|stomach|acl|collarbone)"
)
_PARTIES = (
    r"(?:labour|labor|conservatives?|liberals?|greens?|reform|left|right|leave|remain|dems|trump|"
    r"biden|harris|obama|clinton|sanders|bernie|starmer|corbyn|farage|macron|le pen|modi|lula|"
    r"bolsonaro|brexit|independent|blue|red|ndp)"
)

# The topic, the ambiguous words, and the contexts that make them personal. `@` is any of the words.
PERSONAL_SENSES = (
    (
        "health",
        "depression|anxiety|disease|disorder|syndrome|illness|addiction|infection|injury|surgery|"
        "symptoms|trauma|transplant|disability|flu|fever|burnout|shingles",
        rf"(?:{_HAS}|{_THEIR}){_FEW_WORDS} @|(?:for|after|before|scheduled for) surgery"
        rf"|(?:chronic|severe|clinical|social|rare|genetic|{_BODY}) @|for (?:depression|anxiety)",
    ),
    (
        "health",
        "ms|aids|stroke|std|sti|tb|uti|mri",
        rf"{_HAS}(?: a| an)? @(?! (?:office|word|excel|teams|sql|in|of|degree|that|which))",
    ),
    (
        "health",
        "depressed|alcoholic|addict|sober|overweight|paralysed|paralyzed|expecting",
        rf"{_IS} (?!expecting)@|(?:years?|months?|days) sober|expecting (?:a baby|twins|our first)",
    ),
    (
        "health",
        "diagnosed|diagnosis|prescribed|prescription|prognosis",
        rf"(?:{_IS}|got|just|recently|newly|been|was) diagnosed(?! (?:the|it|as a|a) )"
        rf"|diagnosed with|(?:{_THEIR}|doctor|gp|{_IS}|been|got) (?:\w{{1,12}} )?(?!diagnosed)@",
    ),
    (
        "health",
        "therapist|psychiatrist|psychologist|counsellor|oncologist|cardiologist|neurologist|"
        "endocrinologist|rheumatologist|urologist|gynecologist|gynaecologist|dermatologist|physio|"
        "surgeon|therapy|counselling|counseling|rehab",
        rf"(?:{_THEIR}|(?:see|sees|seeing|saw) (?:a|an|the))(?: new)? @(?! (?:practice|clients))"
        r"|(?:in|to|start|started|starting|out of|attend|attends) (?:therapy|counsell?ing|rehab)",
    ),
    (
        "health",
        "lithium|steroids|pills|tablets|painkillers|hormones|estrogen|oestrogen|prep|mg",
        rf"(?:{_IS} on|take|takes|taking)(?: \d{{1,4}}| two| three| my)? @",
    ),
    (
        "health",
        "broke|broken|fractured|sprained|tore|torn|injured|dislocated|pain|bad",
        rf"(?!pain|bad)@ (?:{_THEIR} )?(?:left |right )?{_BODY}(?! (?:end|button|link))"
        rf"|{_BODY} pain|pain in {_THEIR}{_FEW_WORDS} {_BODY}|a bad {_BODY}",
    ),
    (
        "health",
        "problem|problems|trouble|condition|issues|pains|disease|damage",
        r"(?:heart|kidney|liver|lung|chest|bowel|bladder|stomach|skin|breathing)(?: valve)? @",
    ),
    ("health", "hospital|positive", rf"{_IS} in (?:the )?hospital|{_PERSON} tested positive"),
    ("health", "krebs", r"(?:habe|hat|hatte|an) @"),
    ("health", "рак", r"у \w{2,8} @"),
    (
        "religion",
        "christian|christians|jain|orthodox|priest|pastor|vicar|nun|monk|believer",
        rf"(?:{_IS}|as a|raised|grew up) (?!christian )@|(?:{_IS} christian{_CLAUSE_ENDS})"
        r"|(?:a|devout|practi[sc]ing|raised|orthodox) christians?|christian (?:faith|family|values)"
        rf"|(?:greek|russian|eastern) orthodox|{_THEIR} (?:priest|pastor|vicar)",
    ),
    (
        "religion",
        "faith|pray|prays|praying|prayer|prayers|worship|temple|mass|parish|congregation|lent|eid",
        rf"{_THEIR} (?:faith(?! in (?!god))|prayers?|parish|congregation)|faith in god"
        rf"|{_PERSON}(?: \w{{1,10}})? (?:prays?|worship)(?! (?:that|it|this|the|for the))"
        r"|(?:go|goes|going|went) to (?:the )?(?:mass|temple)|attends? (?:mass|temple)"
        r"|(?:daily|evening|morning|sunday) (?:prayers?|mass|worship)|(?:for|during) lent"
        r"|celebrat\w{1,3} eid|prays? (?:five|5) times",
    ),
    (
        "sexuality",
        "bi|straight|trans|ace|poly",
        rf"{_IS} @{_CLAUSE_ENDS}|(?:identify|identifies|out) as @|{_IS} (?:trans|bi)(?! \w+l[y ])",
    ),
    (
        "sexuality",
        "came|coming|closet|attracted|sex",
        rf"(?:came|coming) out to {_THEIR}|(?:{_IS} in|out of) the closet|(?:have|had|having) sex"
        r"|attracted to (?:both )?(?:men|women|guys|girls|boys)",
    ),
    (
        "politics",
        "conservative|liberal|progressive|nationalist|feminist",
        rf"{_IS} @{_CLAUSE_ENDS}|as a @ i|leans? @|@ (?:voter|politics|views|activist|councillor)",
    ),
    (
        "politics",
        "vote|votes|voted|voting|voter|support|supports|supporter|canvass|canvassing|canvassed|"
        "campaigned|campaigning|donated|donate",
        rf"(?:vot|canvass|campaign)\w{{1,3}}(?: for| against| to)?(?: the)? {_PARTIES}"
        r"|@(?: for| to)?(?: the)? (?!left|right|leave|remain|blue|red|independent|green )"
        rf"{_PARTIES}"
        rf"|{_PARTIES} (?:voter|supporter)|voted (?:for|against){_FEW_WORDS} in the{_FEW_WORDS}"
        r" (?:election|referendum|primary|midterms)",
    ),
    ("politics", "lean|leans", r"@ (?:to the )?(?:left|right)" + _CLAUSE_ENDS),
)

# Removed before a text is judged: work in a field, names of places, and figures of speech.
HARMLESS = re.compile(
    r" (?:(?:breast|lung|skin) )?(?:cancer|"
    r"diabetes|dementia|hiv|hospice|palliative|dialysis|autism|epilepsy|"
    r"asthma|covid|ivf|mental health|eating disorder|suicide|tumou?r|malaria|prenatal|antenatal|"
    r"physiotherapy|radiotherapy|medication)(?: care| prevention)? (?:nurse|nursing|researcher|"
    r"research|charity|nonprofit|startup|dataset|scientist|educator|worker|detection)s?(?= )"
    r"| (?:church|mosque|baptist|temple) (?:street|road|avenue|lane|square|architecture)"
    r"| religious (?:studies|education|about)| (?:style|design|story|series) bible"
    r"| (?:allerg\w{1,4}|intolerant) to \w{1,24}| \w{1,24} allerg(?:y|ies)"
    r"| (?:work|works|working|volunteer|volunteers) (?:at|in|for) an? hospice"
    r"| (?:dog|cat|horse|rabbit|puppy|kitten) (?:has|had|is) \w{1,24}"
    r"| allergic rhinitis| co?eliac disease| impost[eo]r syndrome"
    r"| (?:platform|language|cloud|vendor|framework|database|model|tool|provider) agnostic"
    r"| agnostic (?:about|to|on|of)(?= )| tropic of cancer| (?:sign|zodiac) is cancer"
    r"| (?:since|during|before|after|pre|post) covid| pregnant pause| (?:career|political) suicide"
    r"| suicide squad| non binary (?:data|files?|tree|format|classification)"
    r"| (?:on|at|to|in) the (?:far (?:left|right)|(?:left|right) wing)"
    r"| (?:gave|give|gives|giving) (?:me|us) a (?:heart attack|migraine)"
)
