"""Rewrites a fragment, or a clause in an unusual order, as a plain first-person clause."""

import re

from . import lexicon, things
from .lexicon import NUMBER, either, pattern, with_article, word_set
from .orders import order_in
from .phrases import first_word, split_verb
from .vocabulary import COMPANIONS, OCCASIONS, PASSING, TASTE_VERBS, TRAIT_PHRASES, TRAITS

FORM_LABEL = (
    r"(?:my )?((?:new )?(?:name|job|role|location|city|email|time ?zone|company|phone|car|diet"
    r")|new goal|new address)"
)
# Verbs whose object may be a whole clause, which the user then does not assert.
EMBEDDING_VERBS = word_set("""
    know say said says saying think thinks pretend imagine suppose assume remember forget wonder
    wondering ask asked tell told understand learn see sure idea explain wish write translate""")
# Nobody gives these as orders, so "hate olives" is "I hate olives".
LIKING_VERBS = TASTE_VERBS - word_set("like avoid stand bear value prioritise prioritize")
_EVENT_VERBS = word_set("""
    move relocate transfer switch change swap trade upgrade migrate replace rename start join quit
    leave stop ditch drop cancel give sell buy get pick take adopt rescue graduate retrain pass
    finish sign launch land accept hand retire marry grow go become turn""")
_PERSON_ENDINGS = tuple(
    word_set("er or ist ian ant ent ic ee ect ary man wife smith nurse dev chef")
)
_NOT_PEOPLE = word_set("weather winter summer error number answer water better")

_NAME = r"(?-i:[A-ZÀ-Ý][^\W\dA-Z]+(?: [A-ZÀ-Ý][^\W\dA-Z]+)?)"
_PARENT = either("mum mom dad mother father parent")
_NOT_IT = r"(?!(?:it|this|that|he|she)\b)"
# Each shape, with its plain form. The first that fits is used.
_REWRITES = [
    (pattern(shape), plain)
    for shape, plain in (
        (rf"{FORM_LABEL}: (.*)", r"my \1 is \2"),
        (r"(?!.* (?:broke|split) up)(?:my \w+ )?\w+ and I (.*)", r"we \1"),
        (r"me and (?:my|the) \w+(?: (?-i:[A-Z])\w+)? (.*)", r"we \1"),
        (r"(.{2,40}) is where (?:I|we) live$", r"I live in \1"),
        (r"(.{2,40}) is where I work$", r"I work at \1"),
        (
            rf"{_NOT_IT}({_NAME}) is (?:now )?(?:my )?home(?: now| these days)?$",
            r"I live in \1 now",
        ),
        (rf"myself ({_NAME})\b.*", r"my name is \1"),
        (
            r"(?:for )?((?:\S+ ){1,2}(?:years|months))(?: now)?,? ((?:I|we) (?:have|am|are) .*)",
            r"\2 for \1",
        ),
        (r"my (?:other|better) half\b(.*)", r"my partner\1"),
        (r"home is (.*)", r"I live in \1"),
        (r"(now|these days|nowadays|currently),? ((?:I|we|my|our) .*)", r"\2 \1"),
        (r"now ((?:at|in|on|with) .*)", r"I am \1 now"),
        (rf"back ((?:on|at|in|with) {_NAME}.*)", r"I am \1"),
        (r"no longer ((?:work|live|use|have|own|drive|eat|drink) .*)", r"I no longer \1"),
        (rf"((?:big|huge) fan .*|(?!a |my )(?:\w+ )?{_PARENT} (?:of|to) .*)", r"I am a \1"),
        (r"((?:wheelchair|screen ?reader) user.*)", r"I am a \1"),
        (rf"{NUMBER}\+? years (?:now )?as (an? .+)", r"I am \1"),
        (r"(?:\w+ ){0,2}(?:question|one) from (an? [\w -]{3,40}).*", r"I am \1"),
        (r"(?:proud )?owner of (an? .+)", r"I own \1"),
        (rf"(?:writing|greetings|hello|hi|calling|messaging) from ({_NAME}).*", r"I am in \1"),
        (rf"(?:it|this|here) is ({_NAME}) (?:from|here|again|speaking)\b.*", r"my name is \1"),
        (
            r"the (name is .*|(?:car|van|laptop|phone|house|flat|dog|cat) is (?:an?|called) .*)",
            r"my \1",
        ),
        (rf"((?:{either(COMPANIONS)}(?:'s)? )(?:name )?is .*|name is .*)", r"my \1"),
        (rf"{_NOT_IT}(\S+(?: \S+)?) is an?(?:other)? (\w+) of mine.*", r"my other \2 is \1"),
        (r"(new (?:\w+ ){1,2}is .*)", r"my \1"),
        (rf"({_NAME})(?:, | \()((?:my|our) [\w -]{{2,30}})[,)] (.*)", r"\2 \1 \3"),
        (
            rf"({_NAME}) (?:has )?(?:took|taken|is taking) over as (?:my |our )?(.*)",
            r"my \2 is \1 now",
        ),
        (r"(?:(?:I|we|have|finally|just) )*made the (?:jump|leap|switch|move) (.*)", r"I moved \1"),
        (r"all ((?:my|our) .*)", r"\1"),
        (
            r"the (\w+(?: \w+)?) (?:in|at) (my|our) (?:flat|house|home|apartment) (is .*)",
            r"\2 \1 \3",
        ),
        (rf"(today|tomorrow|yesterday|\w+day) (is|was) ((?:my|our) .*\b{OCCASIONS})", r"\3 \2 \1"),
        (
            r"""the (\w+(?: \w+)?) (?:that |where )?(?:I|we)
            (?: work (?:for|at)| use| drive| own| have| run| live in| go to) (is .*)""",
            r"my \1 \2",
        ),
        (
            rf"""{_NOT_IT}(\S+(?: \S+){{0,2}}) is (?:what|(?:an?|the|another) (?:\w+ ){{1,2}}?)
            (?:that )? ?((?:I|we) (?:\w+ly )?(?:speak|use|drive|play|teach|prefer|own
            |have))\b(.*)""",
            r"\2 \1\3",
        ),
    )
]
_STATE = pattern(r"""
    (?:based|located|settled|born|originally|new to|no longer|\d\d years old
    |living|working (?!now|fine|again|title)|studying|learning|training|building|using
    |doing (?:an?|my|\w+ now)
    |writing (?:my|an?)|developing|shooting|running|driving|renovating|restoring|moving|switching
    |starting
    |(?:not )?(?:keen on|fond of|into)|not a (?:\w+ )?fan|on (?:an? |the )?\S+(?: \S+){0,2}$)\b""")
_AFTER_TRAIT = pattern(r"""
    \S+(?: (?:free|handed|intolerant|blind))?(?:$
    | (?:to|in (?-i:[A-Z])\w+|here|house\w*|family|since|for \d
    |now)\b)""")
_HABIT = pattern(r"""
    am |live (?:in|near|with|alone)|work (?:at|for|as|in|from)|(?:own|drive) an? |teach (?!me|us)
    |(?:have|got) (?:an?|\d+|two|three) (?!good|great|nice|lovely|look|go\b)
    |can not (?:stand|abide|bear|eat|have|drink)|do not (?:like|eat|drink|own|have)""")
_IS_SUBJECT = pattern(r"^(?:(?!that|which|who)\S+ ){1,12}(?:is|was|takes|makes|gives|has|can) ")
_SPAN_OF_TIME = pattern(r"an? (?:\w+ )?(?:while|day|week|year|road|ride|journey|time)")
_NOT_A_LIKING = pattern(r"(?:and|is|should|the|all|for|me|to (?:hear|see|know))\b|,|$")
_INTRODUCTION = pattern(
    r"(?:an? )?((?:[\w'-]+ ){0,8}?[\w'-]+)(?: here| speaking| by trade| by profession|(?= now$))"
    r"(,.*| now| from .*|)$"
)
_INTOLERANCE = pattern(r"((?:[\w-]+ ){1,2}(?:allergy|intolerance))(?: here)?$")
_INVERTED = pattern(r"""
    (\S+(?: \S+){0,2}?) is (?:now )?((?:my|our) (?!thing|favou?rite$)\w+(?: \w+){0,2}?)
    ( now| these days|)$""")
_OPENER = pattern(r"""
    ((?:[a-z'-]+ ){1,5}?)
    ((?:I|we) (?:also |now )?(?:am|are|have|live|work|prefer|moved|speak|own|run|teach
    |drive) .*)""")
_SUBORDINATES = pattern(
    r"\b(?:if|unless|that|probably|maybe|perhaps|once|while|whenever|time|all|not|with|\w+s"
    r"|\w+thing)\b"
)


def is_event_verb(word: str) -> bool:
    return lexicon.is_past(word) and lexicon.lemma(word) in _EVENT_VERBS


def in_full(text: str) -> str:
    for shape, plain in _REWRITES:
        if found := shape.match(text):
            return found.expand(plain)
    return _with_subject(text) or _introduction(text) or _uninverted(text) or _unopened(text)


def _with_subject(text: str) -> str:
    adverbs, word, rest = split_verb(text)
    if not word:
        return ""
    bare = word + text[len(adverbs) + len(word) :]
    is_trait = word in TRAITS or TRAIT_PHRASES.match(bare)
    if lexicon.is_gerund(word) and _IS_SUBJECT.search(rest):
        return ""  # as in "starting a business takes courage"
    if word == "retired" and _is_title(rest.split(",")[0].split() or [word]):
        return f"I am a {bare}"
    if _STATE.match(bare) or (is_trait and _AFTER_TRAIT.match(text)):
        return f"I am {adverbs}{bare}"
    if word == "been" and not _SPAN_OF_TIME.match(rest):
        return f"I have {adverbs}{bare}"
    is_order = adverbs.strip() in {"always", "never"} or first_word(rest) in {"out", "through"}
    is_liking = word in LIKING_VERBS and "much" not in adverbs and not _NOT_A_LIKING.match(rest)
    if (not is_order and (is_liking or _HABIT.match(bare))) or (is_event_verb(word) and rest):
        return f"I {adverbs}{bare}"
    return ""


def _introduction(text: str) -> str:
    """Such as "night nurse here", "Priya speaking" or "nut allergy"."""
    intolerance = _INTOLERANCE.match(text)
    if intolerance and first_word(text).lower() not in lexicon.FUNCTION_WORDS:
        return f"I have {with_article(intolerance[1])}"
    caller = pattern(rf"(?:this|here) is ({_NAME})$").match(text)
    if caller and not lexicon.classes(caller[1]):
        return f"my name is {caller[1]}"
    found = _INTRODUCTION.match(text)
    if not found:
        return ""
    title = re.split(r" (?:at|in|from|with|of|for) ", found[1])[0].split()
    if _is_title([word.lower() for word in title]) and not _is_other_use(text, found[2]):
        return f"I am {with_article(_as_typed_inside(found[1]))}{found[2]}"
    is_name = len(title) < 3 and all(map(str.istitle, title)) and not lexicon.classes(title[-1])
    is_name = is_name and found[2] != " now"
    return f"my name is {' '.join(title)}" if is_name else ""


def _is_other_use(text: str, ending: str) -> bool:
    """Unlike "senior dev now", "reboot router now" is an order and "server now" says too little."""
    return ending == " now" and bool(order_in(text) or len(text.split()) < 3)


def _as_typed_inside(text: str) -> str:
    """Without the capital that an ordinary word has only because it opened the sentence."""
    is_ordinary = lexicon.classes(re.split("[ -]", text)[0]) and text[1:2].islower()
    return text[0].lower() + text[1:] if is_ordinary else text


def _is_title(words: list[str]) -> bool:
    head = words[-1]
    if (lexicon.FUNCTION_WORDS | {"means"}).intersection(words) or lexicon.classes(head) == {"ADJ"}:
        return False
    return head in COMPANIONS or (head.endswith(_PERSON_ENDINGS) and head not in _NOT_PEOPLE)


def _uninverted(text: str) -> str:
    """Such as "Tom is my manager"."""
    found = _INVERTED.match(text)
    if not found or not lexicon.is_name(first_word(text)):
        return ""
    is_common_word = " " not in found[1] and lexicon.classes(found[1])
    if is_common_word and things.head_noun(found[2]) not in COMPANIONS:
        return ""
    return f"{found[2]} is {found[1]}{found[3]}"


def _unopened(text: str) -> str:
    """Drops a few words of chatter before the subject, as in "long story short I am a vet"."""
    found = _OPENER.match(text)
    if not found or PASSING.search(found[1]) or _SUBORDINATES.search(found[1]):
        return text
    opener = found[1].lower().split()
    governing = EMBEDDING_VERBS | lexicon.QUESTION_WORDS | lexicon.AUXILIARIES | lexicon.DETERMINERS
    is_order = lexicon.is_base_verb(opener[0]) and "NOUN" not in lexicon.classes(opener[0])
    return text if is_order or governing.intersection(opener) else found[2]
