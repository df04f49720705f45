"""Broad classes of words that several rules share."""

from .lexicon import NUMBER, either, pattern, word_set

PARTNERS = word_set(
    "wife husband partner spouse girlfriend boyfriend fiance fiancee fiancé fiancée"
)
FAMILY = PARTNERS | word_set("""
    son daughter kid child children baby toddler teenager twin boy girl eldest youngest oldest
    stepson stepdaughter mother mum mom father dad parent stepmum stepmom stepdad brother sister
    sibling grandmother grandma granny gran nan nana grandfather grandpa grandad grandson
    granddaughter grandchild grandkid aunt uncle niece nephew cousin godson goddaughter family
    mother-in-law father-in-law sister-in-law brother-in-law in-law""")
# People one has one of at a time.
COUNTERPARTS = word_set("""
    manager boss supervisor lead cofounder co-founder assistant accountant landlord landlady doctor
    gp dentist vet lawyer solicitor agent adviser advisor mentor coach trainer tutor ceo cto""")
ACQUAINTANCES = word_set("""
    friend colleague coworker co-worker teammate flatmate roommate housemate neighbour neighbor
    client""")
PETS = word_set("""
    pet dog puppy pup cat kitten rabbit bunny hamster gerbil guinea pig rat ferret parrot budgie
    cockatiel canary bird tortoise turtle snake lizard gecko dragon fish goldfish axolotl horse pony
    donkey chicken hen duck goat sheep alpaca bee labrador lab retriever spaniel terrier collie
    poodle beagle greyhound whippet lurcher dachshund bulldog pug husky shepherd corgi tabby""")
ONE_AT_A_TIME = PARTNERS | COUNTERPARTS
COMPANIONS = FAMILY | COUNTERPARTS | ACQUAINTANCES | PETS
GROUPS = word_set("""
    team company firm business startup org organisation organization office shop store studio
    agency clinic practice school class department lab club band household family charity
    restaurant cafe bakery farm warehouse employer""")

DIETS = word_set("""
    vegan vegetarian veggie pescatarian pescetarian flexitarian teetotal keto paleo halal kosher
    coeliac celiac plant-based carnivore""")
# Adjectives for how a person is, as opposed to how they feel.
TRAITS = DIETS | word_set("""
    allergic intolerant deaf blind colourblind colorblind colour-blind color-blind dyslexic
    left-handed right-handed ambidextrous bilingual trilingual fluent married single divorced
    widowed engaged retired self-employed unemployed employed freelance remote hybrid part-time
    full-time certified qualified licensed chartered registered tall petite introverted
    claustrophobic responsible""")
TRAIT_PHRASES = pattern(
    r"\b(?:\w+[- ](?:free|handed|impaired|intolerant|sighted)|colou?r blind|hard of hearing"
    r"|self employed|(?:part|full) time|plant based|in a wheelchair|in charge of)\b"
)
FEELINGS = word_set("""
    tired exhausted sleepy knackered shattered bored sad happy glad angry furious annoyed upset
    stressed anxious nervous worried excited thrilled grumpy cranky hungry starving thirsty sick
    ill hungover drunk cold hot freezing busy late lost stuck confused curious sorry fine good
    great ok okay ready done back sure overwhelmed frustrated miserable lonely gutted buzzing mood
    mess wreck idiot fool moron failure disaster genius zombie legend nightmare pain joke star
    meh blah""")

TASTE_VERBS = word_set("""
    like love enjoy prefer adore favour favor hate dislike despise detest loathe abhor avoid refuse
    stand bear tolerate value prioritise prioritize""")
# Verbs that steer a conversation or report a passing state of mind.
TALK_VERBS = word_set("""
    need want think guess wonder hope mean see know understand agree disagree feel suppose
    appreciate thank apologise apologize wish forget remember recall get seem promise bet swear
    give try say ask believe realise realize doubt miss owe expect plan hear notice assume
    reckon admit figure imagine suspect mind care look sound keep deserve regret insist suggest
    recommend accept confirm intend find tell let lose fail click press tap open type paste
    enter receive end come last weigh stand bear put hit win dread suck cry worry panic bring
    send add repeat check wake leave finish start""")
TROUBLE_VERBS = word_set("""
    keep crash fail show say look seem need hurt ache throw return freeze stop die break leak hang
    sound smell feel want think refuse drop lag flash beep error time display print give make tell
    ask read suck kill drive bug annoy wonder claim insist reckon believe turn restart disconnect
    shut get come go flicker rattle overheat drain timeout""")

# Days that matter for months before and after.
OCCASIONS = either("""
    birthday anniversary wedding graduation viva defence defense due_date last_day first_day
    start_date retirement renewal driving_test final_exam finals move launch""")
_DAY = either("monday tuesday wednesday thursday friday saturday sunday")
_SHORT_SPAN = either("second sec minute min hour hr")
# Ties a statement to the present moment or to one occasion.
PASSING = pattern(
    rf"\b(?<!as of )(?<!since )(?<!from )(?<!starting )(?:today|tonight|tomorrow|right now"
    rf"|just now|at the moment|at the minute|for now|so far"
    rf"|as of now|as we speak|all (?:day|morning|night|week)|for (?:the|a) (?:day|week|weekend|bit)"
    rf"|this (?:morning|afternoon|evening|week|weekend|month|time|once|one|minute|second|{_DAY})"
    rf"|(?:in|for|since) (?:an?|{NUMBER}|a few|like {NUMBER}) {_SHORT_SPAN}s?|for hours|last night"
    rf"|currently(?=.*\d(?:%|k\b|\d\d))|(?:left|remaining|to go)$|(?:until|till|til|by) {_DAY}"
    rf"|for once|temporarily|for (?:this|these)\b(?! (?:reason|repo"
    rf"|project|team))|on (?:holiday|vacation|hold)|in this (?:chat|conversation|thread) only)\b"
)
WHEN = pattern(rf"""
    \b(?:(?:the )?day (?:before yesterday|after tomorrow)|yesterday|today|tomorrow
    |(?:last|next) \w+|this (?:week|month|year)|on {_DAY}
    |(?:about |a couple of |a few |\w+ )\w+ ago|in \w+ (?:days|weeks|months)|in (?:19|20)\d\d)\b""")
HABITUAL = pattern(
    r"\b(?:always|never|usually|normally|generally|typically|mostly|mainly|only|exclusively"
    r"|strictly|often|rarely|regularly|every|daily|weekly|in general|as a rule)\b"
)
# Marks a whole message as news.
ANNOUNCES = pattern(r"""
    \b(?:any ?more|no longer|switch(?:ed|ing)|swapped|changed|change of|moved|moving house
    |upgraded|replaced|traded|relocated
    |migrated|transferred|promoted|graduated|retrained|new (?:job|role|career|plan)|scratch that
    |correction|oops|typo|my (?:mistake|bad)|I meant)\b""")
# Marks its own sentence as news.
CHANGED = pattern(rf"""
    {ANNOUNCES.pattern}|\b(?:(?<!right )(?<!for )(?<!just )now|nowadays|these days|instead|as of
    |(?:my|our) new|^new \w+:|for good|update|actually|going forward)\b""")
ADDITIVE = pattern(
    r"\b(?:also|too|as well|another|other|second|on the side|in addition|on top of|both)\b"
)
NEGATION = pattern(
    r"\b(?:not|no|never|without|stop|avoids?|hates?|dislikes?|despises?|detests?|loathes?|skip"
    r"|aversion|refuses?|drop|omit)\b"
)
# An object that points into the conversation, and so means nothing later.
POINTING = pattern(
    r"^(?:(?:with|to|at|on|in|for|about|of) )?(?:it|em|me|this|that|these|those|them|him|her|you"
    r"|your"
    r"|everything$|everything (?:about|right|today)|everyone|everybody|anything$|nothing"
    r"|all of (?:it|this|them)|both|either|neither"
    r"|here|there|so|how|what|where|one$|option|version \w$|number \w+$|life|people$|myself"
    r"|the .* in the (?:pic\w*|photo|image)|the (?:first|second|third|last|other|former|latter"
    r"|same|above|\w+er one|\w+ ones?"
    r"|(?:sound|look) of (?:it|th\w+)|way you|idea$))(?!-)\b"
)
MASK = pattern(r"\bredacted [a-z ]{1,30}\]")
