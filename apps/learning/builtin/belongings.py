"""Clauses about what and whom the user has: "I have ...", "my ... is ...", "my son Theo"."""

import re

from . import identity, lexicon, things
from .findings import Finding, core_value, statement
from .lexicon import ADVERB, FUNCTION_WORDS, NUMBER, either, pattern, word_set
from .phrases import split_subject
from .things import Meaning
from .vocabulary import (
    ACQUAINTANCES,
    COMPANIONS,
    COUNTERPARTS,
    FAMILY,
    FEELINGS,
    GROUPS,
    HABITUAL,
    OCCASIONS,
    PARTNERS,
    PETS,
    POINTING,
    TRAIT_PHRASES,
    TRAITS,
    TROUBLE_VERBS,
)

_LEANING = pattern(
    r"\b(?:preference|aversion|dislike|distaste|disdain|hatred|fear|phobia|allerg(?:y|ies)|passion"
    r"|intolerance|tolerance|sensitivity|fondness|love|interest|soft spot|sweet tooth|diet|dietary"
    r"|bias|restrictions?|policy|rule|objection|commitment|affinity|sensitive|mobility)\b"
)
_CURRENT = pattern(r"\b(?:main|current|new|primary|preferred|usual|default|daily|actual|full|own) ")
_SAME_SLOT = {
    "job": "occupation", "profession": "occupation", "role": "job title", "title": "job title",
    "position": "job title", "boss": "manager", "line manager": "manager", "supervisor": "manager",
    "email address": "email", "e-mail": "email", "timezone": "time zone", "tz": "time zone",
    "number": "phone number", "mobile number": "phone number", "mobile": "phone", "city": "home",
    "salary": "pay", "location": "home", "company": "employer", "workplace": "employer", "driver": "car",
}  # fmt: skip
# Properties whose value is a plain word or a figure, and still lasts.
_PROPERTIES = word_set("""
    name surname nickname pronoun birthday anniversary address postcode zip email number size height
    age title job role profession occupation language timezone zone handle username id budget rate
    salary rent goal target hour shift schedule hobby major subject specialty speciality currency
    style stack setup colour color diet allergy preference type year day limit policy deadline
    commute background field department code extension sprint standup wedding team level""")
_OCCASION = pattern(rf"\b{OCCASIONS}$")
_ONE_AT_A_TIME = PARTNERS | COUNTERPARTS
_NAME = r"(?-i:[A-ZÀ-Ý][\w'-]+(?: [A-ZÀ-Ý][\w'-]+)?)"
_COMPANION = pattern(
    rf"\b(?:my|our) ((?:[\w-]+ ){{0,4}}?({either(COMPANIONS)})s?)(,? | \()"
    rf"(?:(?:called|named) )?(?!{either(COMPANIONS)}s?\b)({_NAME}|[^\W\d]+)"
)
_VENTURE = pattern(
    r"\b(?:my|our) ((?:[\w-]+ )?(?:podcast|blog|shop|game|app|startup|company|business|band|novel|book|channel"
    r"|newsletter|project|cafe|bakery|restaurant|studio|boat|charity))(?:,? | \()(?:called |named )?"
    r"(?-i:((?!I\b)[A-Z][\w'-]+(?: (?:& )?(?!I\b)[A-Z][\w'-]+){0,3}))"
)
_DEVICE_ASIDE = pattern(rf"\bmy ((?:\w+ )?{either(things.DEVICES)})(?:, | \()(?:an? )?([\w -]{{3,40}})")
_CHILD_AGE = pattern(rf"\b(?:my|our) ({NUMBER}[- ]?(?:(?:year|month)[- ]old|yo)\b)( \w+)?")
_OWNED = pattern(r"\b(?:my|our) (?:new |old )?((?:[\w-]+ ?){1,5})")
_AS_ROLE = pattern(r"(?:speaking )?(?:as|being) (an? (?:[\w-]+ ){0,7}?[\w-]+)(?:,| I | what| how|$)")


def read_having(rest: str, meaning: Meaning, verb: str = "have") -> list[Finding]:
    """What follows "I have" or "I own"."""
    text = f"I {verb} {rest}"
    opening = " ".join(rest.split()[:8])
    if POINTING.match(rest) or rest.lower().startswith("to "):
        return []
    if _LEANING.search(opening):
        allergen = pattern(r"allergy to (.+)|(\w+) allergy").search(core_value(rest))
        value = (allergen[1] or allergen[2]).lower() if allergen else ""
        return [Finding(statement(text), "preference", "allergy" if value else "", value)]
    if name := pattern(r"\b(?:named|called) (.+)").search(rest):
        head = things.head_noun(rest)
        if things.is_passing(head) or head in {"folder", "class", "field", "sheet", "branch"}:
            return []
        return [Finding(statement(text), slot=_relation(head), value=core_value(name[1]))]
    if verb != "own" and not meaning.is_lasting(rest):
        return []
    return [possession(text, rest)]


def possession(text: str, thing: str) -> Finding:
    sort, head = things.sort_of(thing), things.head_noun(thing)
    if sort and not pattern(r"(?:no|two|three|\d) ").match(thing):
        value = core_value(thing)
        is_specific = not things.noun_sort(value)
        worded = text.replace(value, things.with_sort(value, sort), 1)
        return Finding(statement(worded), slot=sort, value=value, exclusive=is_specific)
    return Finding(statement(text), slot=_relation(head), value=core_value(thing))


def _relation(noun: str) -> str:
    return "pet" if noun in PETS else _SAME_SLOT.get(noun, noun)


def read_possessive(text: str, meaning: Meaning) -> list[Finding]:
    """A clause whose subject starts with "my" or "our"."""
    if moved := pattern(r"((?:my|our) .{2,30}?) (?:has |got |was |has been )?(?:changed|moved|switched|renamed|(?:went|gone) (?:up|down))(?: from .+?)? to (.+)").match(text):
        if things.head_noun(moved[1]) in COMPANIONS | GROUPS and "renamed" not in text:
            return [Finding(statement(f"{moved[1]} moved to {moved[2]}"), ended=old[1] if (old := pattern(r" from (.+?) to ").search(text)) else "", changed=True)]
        text = f"{moved[1]} is now {moved[2]}"
    parts = split_subject(text)
    if not parts or not parts[2]:
        return []
    subject, verb, rest = parts
    owned = subject.split(" ", 1)[1].lower()
    nouns = [lexicon.stem(word) for word in lexicon.words(owned)]
    if not nouns or nouns[0] in {"order", "booking", "tracking", "ticket", "case", "old", "last", "previous", "ex", "character", "former"}:
        return []
    companion = next((noun for noun in reversed(nouns) if noun in COMPANIONS), "")
    if verb in {"is", "are"}:
        if companion and (nouns[-1] in {companion, "name"} or lexicon.is_name(subject.split()[-1])):
            return _about_companion(text, subject, companion, rest, meaning)
        return _property(text, owned, rest)
    if companion and pattern(r"(?:was born|turn(?:ed|s) \d|started (?:at )?(?:school|nursery|uni))").match(f"{verb} {rest}"):
        return [Finding(statement(text))]
    if verb in lexicon.ADVERBS:
        verb, _, rest = rest.partition(" ")
    if nouns[-1] in ACQUAINTANCES:
        return []
    base = lexicon.lemma(verb)
    if pattern(r"(?:does|do|can|will) not (?:eat|drink|like|have|speak|allow|use|stand)\b").match(f"{verb} {rest}"):
        return [Finding(statement(text))] if companion or nouns[-1] in GROUPS else []
    if verb == "was" and _OCCASION.search(owned):
        return _property(text, owned, rest)
    if base == "have":
        keep = companion or nouns[-1] in GROUPS or meaning.is_lasting(owned)
        return [Finding(statement(text))] if keep and read_having(rest, meaning) else []
    if verb in lexicon.AUXILIARIES or base in TROUBLE_VERBS - {"go", "make"} or POINTING.match(rest):
        return []
    if things.is_passing(nouns[-1]) and nouns[-1] not in _PROPERTIES | {"week", "build", "deploy"}:
        return []
    if base in {"go", "make"} and not (nouns[-1] in GROUPS or rest.startswith("to ")):
        return []
    is_timed = base in {"start", "end", "begin", "close", "open", "renew", "expire", "live"}
    return [Finding(statement(text), "fact", f"{owned} {base}", core_value(rest) or rest, is_timed)]


def _about_companion(text: str, subject: str, who: str, rest: str, meaning: Meaning) -> list[Finding]:
    value = core_value(rest)
    first = value.split(" ")[0]
    gives_name = "name" in subject or pattern(r"(?:now )?(?:called|named) ").match(rest)
    if gives_name or (lexicon.is_name(first) and not pattern(r"an? |.*(?:ing|ed)\b").match(rest)):
        if first.isupper() or first.lower() in FEELINGS:
            return []
        only = who in _ONE_AT_A_TIME and "other" not in subject
        return [Finding(statement(text), "fact", _relation(who), value, only)]
    if who in ACQUAINTANCES and not lexicon.is_name(subject.split()[-1]):
        return []  # a nameless friend cannot be told from the next one
    described = any(it.slot or it.kind == "preference" for it in identity.read_being(rest, meaning))
    lasting = described or first.lower() in TRAITS or TRAIT_PHRASES.match(rest)
    return [Finding(statement(text))] if lasting or pattern(rf"{NUMBER}\b").match(rest) else []


def _property(text: str, owned: str, rest: str) -> list[Finding]:
    name = _CURRENT.sub("", owned).replace("favorite", "favourite")
    head = things.head_noun(name)
    bare = pattern(rf"^(?:{ADVERB} )+").sub("", rest)
    first = bare.split(" ")[0].lower().strip(",")
    is_favourite = "favourite" in name or "go-to" in name or "preferred" in owned
    is_property = head in _PROPERTIES or is_favourite or name in _SAME_SLOT
    in_progress = lexicon.is_gerund(first) and head not in {"hobby", "job"} and not is_favourite
    if not first or in_progress or POINTING.match(bare) or things.head_noun(bare) in FEELINGS:
        return []
    if _OCCASION.search(name) and pattern(r"\b(?:\d|next|in \w+ (?:weeks|months)|tomorrow|today|yesterday|\w+day)").search(bare):
        return [Finding(statement(text), "fact", name, bare, exclusive=True)]
    if name in {"name", "first name"}:
        return [identity.named(bare)]
    if first in {"not", "too", "so", "down", "up", "over", "off", "out", "being", "due", "like"}:
        return []
    if things.is_passing(head) and not (is_property and (name != head or name in _SAME_SLOT or "@" in bare)):
        return []
    is_named = any(lexicon.is_name(word) or "@" in word for word in lexicon.words(bare)[:4])
    is_named = is_named or bool(things.noun_sort(name) and things.maker_sort(bare))
    is_state = (lexicon.is_past(first) or "ADJ" in lexicon.classes(first)) and not bare[0].isupper()
    if first in {"called", "named", "spelled", "spelt", "based", "written", "built", "hosted", "located"}:
        is_named, is_state = True, False
    shouted = bare.isupper() and lexicon.classes(first) & {"ADJ", "VERB"}
    if pattern(r"(?:at|on) \d+ ?%|an? (?:bit|little)").match(bare) or shouted:
        return []
    timed = pattern(r"(?:on|at|every|in) .*(?:\d|days?\b)").match(bare) and not things.sort_of(name)
    plain_state = is_state and "NOUN" not in lexicon.classes(first) and len(bare.split()) < 3
    lasting = is_named or timed or first in {"a", "an"} or HABITUAL.match(rest)
    if pattern(r"(?:heart|pulse|step|conversion|error|churn|open|click|bounce) ").match(name) and first[0].isdigit():
        return []  # a reading, not a setting
    if not ((is_property and (is_favourite or not plain_state)) or (lasting and not is_state)):
        return []
    slot = things.noun_sort(name) or _SAME_SLOT.get(name, name)
    only = head == name.split(" ")[-1] and "other" not in name and slot != "occupation"
    kind = "preference" if is_favourite or head in {"preference", "diet", "allergy"} else "fact"
    return [Finding(statement(text), kind, slot, core_value(bare) or bare, only)]  # type: ignore[arg-type]


def read_mentions(text: str, meaning: Meaning) -> list[Finding]:
    """Facts that a clause takes for granted, so they hold even when it is a question."""
    found = []
    for mention in _COMPANION.finditer(text):
        relation, noun, _, name = mention.groups()
        following = text[mention.end() :].split()[:1]
        # In "our dog biscuit ate it" only a name can stand between the noun and its verb.
        before_verb = noun.lower() in PETS | FAMILY and lexicon.classes(name) == {"NOUN"} and following and (following[0] in {"is", "has"} or lexicon.is_past(following[0]))
        is_named = _is_personal_name(name) or pattern(r" (?:called|named) ").search(mention[0]) or (before_verb and name not in _PET_THINGS)
        if is_named and name.lower() not in FUNCTION_WORDS and not set(relation.lower().split()) & (FUNCTION_WORDS - {"other"}):
            who, name = noun.lower(), name.removesuffix("'s")
            relation = relation.replace("other ", "")
            sibling = pattern(rf" (?:and|&) ({_NAME})").match(text, mention.end())
            if sibling and lexicon.stem(relation.split()[-1]) != relation.split()[-1].lower():
                found.append(Finding(f"Their {relation} are {name} and {sibling[1]}."))
                continue
            worded = f"Their {relation} is {name.title() if name.islower() else name}."
            found.append(Finding(worded, "fact", _relation(who), name, who in _ONE_AT_A_TIME))
    if not found and (child := _CHILD_AGE.search(text)):
        noun = (child[2] or "").strip().lower()
        if noun in FAMILY | PETS or lexicon.classes(noun) != {"NOUN"}:
            found.append(Finding(f"Has a {child[1]} {noun if noun in COMPANIONS else 'child'}."))
    for owned in _OWNED.finditer(text):
        model = _model_name(owned[1])
        if things.maker_sort(model) in things.DEVICES and " old " not in owned[0]:
            device = possession(f"I have {lexicon.with_article(model)}", model)
            found.append(Finding(device.text, slot=device.slot, value=device.value))
    if (device := _DEVICE_ASIDE.search(text)) and things.maker_sort(device[2]):
        found.append(possession(f"my {device[1]} is {_model_name(device[2])}", _model_name(device[2])))
    for venture in _VENTURE.finditer(text):
        found.append(Finding(f"Their {venture[1]} is called {venture[2]}.", "project", venture[1].lower(), venture[2]))
    if here := pattern(r"\b(?:here|over here|us|home) in ((?-i:[A-Z])\w+(?: (?-i:[A-Z])\w+)?)").search(text):
        found.append(identity.home(here[1], f"I am based in {here[1]}", tentative=True))
    if (being := _AS_ROLE.match(text)) and things.head_noun(being[1]) not in _NOT_ROLES:
        found += identity.read_being(being[1], meaning)
    return found


_PET_THINGS = word_set("sitter walker groomer litter insurance tank bowl collar car holiday dinner")
_NOT_ROLES = word_set("""
    rule result test joke reminder example aside default favour favor treat start list table thank
    follow-up side note bonus gift matter general preference kid child""")


def _is_personal_name(name: str) -> bool:
    if name.isupper() or re.fullmatch(r"\w+days?|btw|fyi|lol|tbh|asap|\w+s", name):
        return name[0].isupper() and not name.isupper() and "day" not in name
    return lexicon.is_name(name.split(" ")[0])


def _model_name(phrase: str) -> str:
    """The run of makers, names and figures that opens the phrase."""
    model = []
    for word in phrase.split():
        trim = word.lower() in {"pro", "air", "max", "mini", "plus", "ultra"}
        if not (trim or lexicon.is_name(word) or things.maker_sort(word) or re.search(r"\d", word)):
            break
        model.append(word)
    return " ".join(model)
