"""Clauses whose subject is something of the user's: "my manager is ...", "our year starts ..."."""

from dataclasses import replace

from . import belongings, identity, lexicon, things
from .findings import Finding, fact
from .lexicon import NUMBER, either, pattern, word_set
from .meaning import Meaning
from .phrases import core_value, first_word, split_subject, without_adverbs
from .vocabulary import (
    ACQUAINTANCES,
    COMPANIONS,
    FEELINGS,
    GROUPS,
    HABITUAL,
    OCCASIONS,
    ONE_AT_A_TIME,
    POINTING,
    TROUBLE_VERBS,
)

# Properties whose value is a plain word or a figure, and still lasts.
_PROPERTIES = word_set("""
    name surname nickname pronoun birthday anniversary address postcode zip email number size height
    age title job role profession occupation language timezone zone handle username id budget rate
    salary rent goal target hour shift schedule hobby major subject specialty speciality currency
    style stack setup colour color diet allergy preference type year day limit policy deadline
    commute background field department code extension sprint standup wedding team level
    version""")
_NOT_CURRENT = word_set("old last previous ex former character order booking tracking ticket case")
_CURRENT = pattern(
    r"\b(?:main|current|new|primary|preferred|usual|default|daily|actual|full|own) (?!for )"
)
_READING = pattern(r"(?:heart|pulse|step|conversion|error|churn|open|click|bounce) ")
_NAMING = word_set("called named spelled spelt based written built hosted located")
_STATE = pattern(
    r"(?:not|too|so|down|up|over|off|out|being|due|like|an? bit|an? little)\b|\w+ \d+ ?%"
)
_SCHEDULE = pattern(r"(?:on|at|every|in) .*(?:\d|days?\b)")
_DATE = pattern(r"\b(?:\d|next|in \w+ (?:weeks|months)|tomorrow|today|yesterday|\w+day)")
_CHANGE = pattern(r"""
    ((?:my|our) .{2,30}?) (?:has |got |was |has been )?
    (changed|moved|switched|renamed|(?:went|gone) (?:up|down))(?: from (.+?))? to (.+)""")
_GROWING_UP = pattern(r"was born|turns \d|started (?:at )?(?:school|nursery|uni)")
_ABSTAINS = pattern(
    rf"(?:does|do|can|will) not {either('eat drink like have speak allow use stand')}\b"
)
_ONE_ANSWER = word_set("start end begin close open renew expire live")


def read_possessive(text: str, meaning: Meaning) -> list[Finding]:
    if change := _CHANGE.match(text):
        subject, verb, old, new = change.groups()
        if things.head_noun(subject) in COMPANIONS | GROUPS and verb != "renamed":
            return [replace(fact(f"{subject} {verb} to {new}"), ended=old or "", changed=True)]
        text = f"{subject} is now {new}"
    subject, verb, rest = split_subject(text) or ("", "", "")
    owned = subject.partition(" ")[2].lower()
    nouns = [lexicon.stem(word) for word in lexicon.words(owned)]
    if not rest or not nouns or nouns[0] in _NOT_CURRENT:
        return []
    who = next((noun for noun in reversed(nouns) if noun in COMPANIONS), "")
    is_companion = who and (nouns[-1] in {who, "name"} or lexicon.is_name(subject.split()[-1]))
    if verb in {"is", "are"} and is_companion:
        return _companion(text, subject, who, rest, meaning)
    if verb in {"is", "are"} or (verb == "was" and _is_occasion(owned)):
        return _property(text, owned, rest)
    if nouns[-1] in ACQUAINTANCES:
        return []  # a nameless friend cannot be told from the next one
    acts = bool(who) or nouns[-1] in GROUPS
    if who and (age := pattern(rf"turned ({NUMBER})\b").match(f"{verb} {rest}")):
        return [_aged(text, subject.removesuffix(" just"), age[1])]
    if acts and (_GROWING_UP.match(f"{verb} {rest}") or _ABSTAINS.match(f"{verb} {rest}")):
        return [fact(text)]
    if verb in lexicon.ADVERBS:
        verb, _, rest = rest.partition(" ")
    if verb in {"has", "have"}:
        lasts = (acts or meaning.is_lasting(owned)) and belongings.read_having(rest, meaning)
        return [fact(text)] if lasts else []
    return _routine(text, owned, lexicon.lemma(verb), rest)


def _is_occasion(name: str) -> bool:
    return bool(pattern(rf"\b{OCCASIONS}$").search(name))


def _routine(text: str, owned: str, verb: str, rest: str) -> list[Finding]:
    """What it does as a rule, as opposed to what is going wrong with it."""
    head = things.head_noun(owned)
    is_trade = verb in {"go", "make"} and (head in GROUPS or rest.startswith("to "))
    if verb in lexicon.AUXILIARIES or (verb in TROUBLE_VERBS and not is_trade):
        return []
    if POINTING.match(rest) or (things.is_passing(head) and head not in _PROPERTIES | {"week"}):
        return []
    return [fact(text, f"{owned} {verb}", core_value(rest) or rest, exclusive=verb in _ONE_ANSWER)]


def _companion(text: str, subject: str, who: str, rest: str, meaning: Meaning) -> list[Finding]:
    value = core_value(rest)
    first = first_word(value)
    gives_name = "name" in subject or pattern(r"(?:now )?(?:called|named) ").match(rest)
    if gives_name or (lexicon.is_name(first) and not pattern(r"an? |\S*(?:ing|ed)\b").match(rest)):
        if first.isupper() or first.lower() in FEELINGS:
            return []
        is_only = who in ONE_AT_A_TIME and "other" not in subject
        return [fact(text, belongings.slot_for(who), value, exclusive=is_only)]
    if who in ACQUAINTANCES and not lexicon.is_name(subject.split()[-1]):
        return []
    if age := pattern(rf"(?:now )?({NUMBER})(?: years old| now|$)").match(rest):
        return [_aged(text, subject, age[1])]
    lasts = identity.read_being(rest, meaning) or pattern(rf"{NUMBER}\b").match(rest)
    return [fact(text)] if lasts else []


def _aged(text: str, subject: str, age: str) -> Finding:
    who = subject.partition(" ")[2].lower()
    return fact(text, f"{who} age", age, exclusive="other" not in who)


def _property(text: str, owned: str, rest: str) -> list[Finding]:
    name = _CURRENT.sub("", owned).replace("favorite", "favourite")
    head, value = things.head_noun(name), without_adverbs(rest)
    if not value or POINTING.match(value) or things.head_noun(value) in FEELINGS:
        return []
    if _is_occasion(name) and _DATE.search(value):
        return [fact(text, name, value, exclusive=True)]
    if name in {"name", "first name"} and not _STATE.match(value):
        return [identity.named(value)]
    if name == "favourite":
        return []  # of what was being talked about, which the note would not say
    is_favourite = bool(pattern(r"favou?rite|go-to|preferred").search(owned))
    if not (is_favourite or _holds(name, value, is_habit=bool(HABITUAL.match(rest)))):
        return []
    kind = name.removeprefix("other ")
    slot = things.noun_sort(kind) or belongings.SYNONYMS.get(kind, kind)
    is_only = name.endswith(head) and "other" not in name and slot not in {"occupation", "hobby"}
    found = fact(text, slot, core_value(value) or value, exclusive=is_only)
    is_taste = is_favourite or head in {"preference", "diet", "allergy"}
    return [replace(found, kind="preference") if is_taste else found]


def _holds(name: str, value: str, *, is_habit: bool) -> bool:
    """Whether the value says which one it is, and not how it is doing."""
    head, first = things.head_noun(name), first_word(value).lower().strip(",")
    classes = lexicon.classes(first)
    is_shouted = value.isupper() and classes & {"ADJ", "VERB"}
    in_progress = lexicon.is_gerund(first) and head not in {"hobby", "job"}
    if is_shouted or in_progress or _STATE.match(value):
        return False
    if _READING.match(name) and first[:1].isdigit():
        return False
    is_property = head in _PROPERTIES or name in belongings.SYNONYMS
    is_particular = name != head or name in belongings.SYNONYMS or "@" in value
    if things.is_passing(head) and not (is_property and is_particular):
        return False
    if first in _NAMING:
        return True
    is_state = (lexicon.is_past(first) or "ADJ" in classes) and not value[0].isupper()
    if is_property and not (is_state and "NOUN" not in classes and len(value.split()) < 3):
        return True
    is_named = any(lexicon.is_name(word) or "@" in word for word in lexicon.words(value)[:4])
    is_model = things.noun_sort(name) and things.maker_sort(value)
    is_timed = _SCHEDULE.match(value) and not things.sort_of(name)
    return not is_state and bool(
        is_named or is_model or is_timed or is_habit or first in {"a", "an"}
    )
