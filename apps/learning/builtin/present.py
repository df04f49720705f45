"""The simple present, which states habits and tastes unless its verb only steers the talk."""

from dataclasses import replace

from . import belongings, events, identity, lexicon, styles, things
from .findings import Finding, fact, preference, with_capitals
from .lexicon import ADVERB, either, pattern, word_set
from .meaning import Meaning
from .phrases import core_value, first_word, opens_with_name, split_verb
from .vocabulary import FEELINGS, HABITUAL, POINTING, TALK_VERBS, TASTE_VERBS

_ABILITIES = word_set(
    "stand bear abide tolerate stomach eat drink digest consume swim drive ride wear cook"
)
_CHOOSING = word_set("eat drink consume wear follow buy watch listen read shop stick opt choose")
_MUSING = word_set("feel forget think wonder lose get seem know remember say mean fail worry")
_NEEDS = pattern(r"""
    \b(?:wheelchair|accessib\w+|captions|subtitles|larger? (?:print|text|fonts?)|screen ?reader
    |hearing aids?|\w+[- ]free|halal|kosher|vegan|vegetarian|hypoallergenic)\b""")
# Frames in which a verb of wanting or thinking still states a taste, or a fact.
_TASTE_FRAME = pattern(r"""
    (?:tend|try|need|choose|want) to (?:avoid|stay away|stick|prefer|steer)|believe in (?!you)
    |think in\s
    |find (?:it (?:\w+ ){1,2}(?:to|when) \S+ |(?!(?:the|my|an?|out|it|them|this|that) )\S+ \S+ )\S
    |get (?:\w+ )?(?:uncomfortable|anxious|bored|nervous) (?:in|with|around|when|\w+ing)\s""")
_FACT_FRAME = pattern(r"""
    look after (?!it|th)|keep (?!\w+ing\b|it\b|th)\w|get (?:\w+ ?sick|paid|up at)\b
    |get (?!error|problem|issue|warning|result)\w+s (?:from|when|if|in|after)\s""")
_LANGUAGE = pattern(rf"(?:some |a (?:little|bit of) )?{either(styles.LANGUAGES)}\b")
_ROUTINE = pattern(r"\b(?:every|each|on \w+days|weekdays|most)\b")
_ONE_OCCASION = pattern(
    r"(?<!as of )(?<!from )(?<!since )\b(?:on|next|this) (?:\w+day|week|weekend)\b"
)
_VAGUE_OBJECT = pattern(r"""
    (?:\w+ing|to \w+) (?:them|it|him|her|th(?:is|at|ese))\b|(?:his|her|their|the way)\s
    |(?:mon|fri)days?$|my (?:life|job|boss)\b""")
_ONE_OF_THESE = pattern(r"(?:all )?the (?:\w+ ?){1,2}(?:$|,| and the)")
_SOMETHING_SHOWN = pattern(r"the(?: (?!of\b|first\b|in\b)(?-i:[a-z-]+)){1,5}")
_HOME = pattern(r"""
    (?:(?:live|reside) (?:.*? )?(?:in|near|outside(?: of)?)
    |(?:rent|share|own) an? (?:[\w-]+ ){0,3}(?:flat|house|apartment|room|place|studio|condo) in)
    [ ](.+)""")
_PAY = pattern(r"(?:earn|make) .*\d(?:.* (?:a|per) (?:year|month|hour)|k\b)")
# A verb with its preposition, where a person has one object at a time.
_ONE_OBJECT = {
    "bank with": "bank", "bank at": "bank", "report to": "manager", "study at": "school",
    "commute by": "commute", "drive a": "car", "drive an": "car",
}  # fmt: skip


def read_present(text: str, adverbs: str, verb: str, rest: str, meaning: Meaning) -> list[Finding]:
    phrase = f"{verb} {rest}"
    if verb in TASTE_VERBS - {"stand", "bear"}:
        is_praise = verb in {"like", "love", "enjoy"} and _SOMETHING_SHOWN.fullmatch(rest)
        return [preference(text)] if _is_lasting_taste(rest) and not is_praise else []
    if _TASTE_FRAME.match(phrase):
        return [preference(text)]
    if _FACT_FRAME.match(phrase):
        return [fact(text)]
    if not rest or POINTING.match(rest) or pattern(r"live for |\w+ (?:I|we) ").match(phrase):
        return []
    if pattern(events.STARTS_A_JOB).match(phrase):
        return events.read_event("started", rest, meaning)
    if _ONE_OCCASION.search(rest) and not HABITUAL.search(text):
        return []  # timetabled, as in "I fly on Friday"
    if verb in TALK_VERBS and not (verb in {"know", "understand"} and _LANGUAGE.match(rest)):
        return _said_as_a_rule(text, adverbs, verb, rest)
    rest = pattern(rf"^(?:{ADVERB} |(?:full|part)[- ]time )+").sub("", rest)
    return _slotted(text, adverbs, verb, rest, meaning) or _habit(text, adverbs, verb, rest)


def read_negated(text: str, auxiliary: str, phrase: str, meaning: Meaning) -> list[Finding]:
    """What follows "I do not", "I cannot" or "I will not"."""
    adverbs, verb, rest = split_verb(phrase)
    if verb in TASTE_VERBS and not _is_lasting_taste(rest):
        return []
    if verb not in TASTE_VERBS and POINTING.match(rest):
        return []
    if verb in {"have", "own"} and auxiliary == "do":
        return [replace(fact(text), ended=rest)] if meaning.is_lasting(rest) else []
    is_generic = rest and first_word(rest).lower() not in lexicon.FUNCTION_WORDS - {"any"}
    if auxiliary == "can":
        lasts = verb in _ABILITIES or (verb in {"have", "use", "do", "handle"} and is_generic)
    elif verb in {"care", "want", "believe", "need"}:
        lasts = (
            first_word(rest) in {"for", "in"} or "ever" in adverbs or bool(HABITUAL.search(text))
        )
    else:
        is_habit = auxiliary == "do" and verb not in TALK_VERBS and lexicon.is_base_verb(verb)
        lasts = is_habit or (verb in _ABILITIES | _CHOOSING | {"do"} and is_generic)
    is_whole = rest or verb in _ABILITIES | {"smoke", "fly", "code"}
    return [preference(text, ended=f"{verb} {rest}")] if lasts and is_whole else []


def _is_lasting_taste(thing: str) -> bool:
    """Liking "the title" is about this conversation; liking "the smell of rain" is not."""
    if thing.startswith("it when "):
        return True
    if not thing or POINTING.match(thing) or _VAGUE_OBJECT.match(thing):
        return False
    return not _ONE_OF_THESE.match(thing) or opens_with_name(thing)


def _said_as_a_rule(text: str, adverbs: str, verb: str, rest: str) -> list[Finding]:
    is_wish = verb in {"want", "need"}
    if verb == "need" and _NEEDS.search(rest):
        is_request = pattern(r"an? .*(?:recipe|idea|for)\b").match(rest)
        return [] if is_request else [preference(text)]
    if is_wish and pattern(r"(?:all|every|everything)\b").match(rest) and styles.choices(rest):
        return [preference(text)]
    is_one_wish = pattern(r"to (?:know|see|ask|check|say|be)\b|an? ").match(rest)
    is_habit = HABITUAL.search(adverbs) and not is_one_wish
    if verb in _MUSING or not (is_habit or (_ROUTINE.search(rest) and not is_wish)):
        return []
    return [preference(text) if is_wish else fact(text)]


def _slotted(text: str, adverbs: str, verb: str, rest: str, meaning: Meaning) -> list[Finding]:
    """Verbs that name a home, a job or a belonging."""
    link, _, name = rest.partition(" ")
    link = link.lower()
    if place := _HOME.match(f"{verb} {rest}"):
        return [identity.home(place[1], text)]
    if verb == "work" and link in {"at", "for"} and not name[:1].isdigit():
        company, _, title = pattern(r" as (?=an? )").sub("\n", name).partition("\n")
        role = identity.role(title, "I work as")[:1] if title else []
        return [identity.employer(name, text.replace(name, company)), *role]
    if verb == "work" and link == "as":
        return identity.role(name, "I now work as" if "now" in adverbs else "I work as")
    if _PAY.match(f"{verb} {rest}"):
        return [fact(text, "pay", rest, exclusive=True)]
    if verb in {"speak", "know", "understand"}:
        return [fact(with_capitals(text, core_value(rest)), "language", core_value(rest))]
    if verb == "own":
        return belongings.read_having(rest, meaning, "own")
    if slot := _ONE_OBJECT.get(f"{verb} {link}"):
        worded = text.replace(name, things.with_sort(name, "car")) if slot == "car" else text
        return [fact(worded, slot, core_value(name), exclusive=True)]
    if verb in {"use", "run", "shoot"} and things.sort_of(rest):
        used = belongings.possession(text, name if link in lexicon.PREPOSITIONS else rest)
        return [replace(used, exclusive=used.exclusive and " for " not in rest)]
    return []


def _habit(text: str, adverbs: str, verb: str, rest: str) -> list[Finding]:
    head = things.head_noun(rest)
    is_a_step = head in things.WORK_AT_HAND and pattern(r"(?:the|an?|all) ").match(rest)
    if head in FEELINGS or (is_a_step and not HABITUAL.search(text)):
        return []
    link, _, name = rest.partition(" ")
    if link.lower() in lexicon.PREPOSITIONS:
        found = fact(text, f"{verb} {link.lower()}", core_value(name))
    else:
        found = fact(text, verb, core_value(rest))
    is_taste = verb in _CHOOSING or _NEEDS.search(rest) or "only" in adverbs or "never" in adverbs
    return [replace(found, kind="preference") if is_taste else found]
