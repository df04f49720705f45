"""Facts that a clause takes for granted, such as "my son Theo". They hold even in a question."""

import re
from collections.abc import Iterator
from dataclasses import replace

from . import belongings, identity, lexicon, things
from .findings import Finding, fact
from .lexicon import FUNCTION_WORDS, NUMBER, either, pattern, word_set
from .meaning import Meaning
from .phrases import first_word
from .statements import read_statement
from .vocabulary import COMPANIONS, FAMILY, ONE_AT_A_TIME, PETS

_CAPITALISED = r"(?-i:(?!I\b)[A-ZÀ-Ý][\w'-]+)"
_NAME = rf"{_CAPITALISED}(?: {_CAPITALISED})?"
_COMPANION = pattern(rf"""
    \b(?:my|our) (?P<relation>(?:[\w-]+ ){{0,4}}?(?P<who>{either(COMPANIONS)})s?)(?:,? | \()
    (?P<called>called |named )?(?!{either(COMPANIONS)}s?\b)(?P<name>{_NAME}|[^\W\d]+)
    (?: (?:and|&) (?P<second>{_NAME}))?(?= (?P<next>\w+)|)""")
_VENTURES = either("""
    podcast blog channel newsletter book novel game app project band shop startup company business
    charity cafe bakery restaurant studio boat""")
_VENTURE = pattern(rf"""
    \b(?:my|our) ((?:[\w-]+ )?{_VENTURES})(?:,? | \()(?:called |named )?
    ({_CAPITALISED}(?: (?:& )?{_CAPITALISED}){{0,3}})""")
_DEVICE = pattern(rf"""
    \b(?:my|our) (?:(?:\w+ )?{either(things.DEVICES)}(?:, | \()(?:an? )?|new )?
    (?!old )([\w-]+(?: [\w-]+){{0,4}})""")
_BRAND = pattern(r"(?:\d{4} )?(?-i:[A-Z][a-z]\w+)(?: \S+)+")
_OWN_WORK = pattern(rf"""
    ({_NAME}), (?:(?:the|an?) ((?:[\w-]+ ){{1,3}}?)(?:that )?(?:I|we) (?:am |are )?
    {either("maintain run own make built build building wrote write writing develop founded")}\b
    |(?:my|our) ((?:[\w-]+ ){{0,2}}{_VENTURES})\b)""")
_CHILD = pattern(rf"\b(?:my|our) ({NUMBER}[- ]?(?:(?:year|month)[- ]old|yo))\b ?(\w*)")
_HERE = pattern(rf"\b(?:here|us|home|(?:my|our) (?:flat|house|apartment|garden)) in ({_NAME})")
_NEW_HOME = pattern(rf"\b(?:my|our) new (?:home|house|flat|apartment|place)(?:,| in) ({_NAME})")
_AS_ROLE = pattern(r"(?:speaking )?(?:as|being) (an? [\w -]{3,80}?)(?:,| I | what| how|$)")
_AS_ONE_WHO = pattern(
    r"as (?:some(?:one|body)|a person) who (\w+) ([^,]{3,80}?)(?:,| I | what| how|$)"
)
_AS_TRAIT = pattern(r"being ([\w -]{3,30}?)(?:,| I |$)")
_EMPLOYER = pattern(rf"""
    \b(?:my|our) (?:employer(?:,? | \()|(?:job|work|role|team|boss|colleagues?) at )
    ({_CAPITALISED}(?: (?:& )?{_CAPITALISED}){{0,3}})""")
_NOT_ROLES = word_set("""
    rule result test joke reminder example aside default favour favor treat start list table thank
    follow-up side note bonus gift matter general preference kid child""")
_COMPOUND_ENDS = word_set(
    "sitter walker groomer litter insurance tank bowl collar car holiday dinner"
)
_TRIM_LEVELS = word_set("pro air max mini plus ultra")


def read_mentions(text: str, meaning: Meaning) -> list[Finding]:
    found = list(_companions(text)) or list(_children(text))
    found += _devices(text, meaning)
    apposed = [(made.strip() or owned, name) for name, made, owned in _OWN_WORK.findall(text)]
    for what, name in _VENTURE.findall(text) + [it for it in apposed if not text.startswith(it[1])]:
        found.append(
            replace(fact(f"my {what} is called {name}", what.lower(), name), kind="project")
        )
    if here := _HERE.search(text):
        found.append(identity.home(here[1], f"I am based in {here[1]}", tentative=True))
    if moved := _NEW_HOME.search(text):
        found.append(identity.home(moved[1], f"I live in {moved[1]}"))
    if firm := _EMPLOYER.search(text):
        found.append(replace(identity.employer(firm[1], f"I work at {firm[1]}"), tentative=True))
    return found + _self_description(text, meaning)


def _self_description(text: str, meaning: Meaning) -> list[Finding]:
    """An opening such as "as a nurse", "being left-handed" or "as someone who keeps bees"."""
    if who := _AS_ONE_WHO.match(text):
        verb = "am" if who[1] == "is" else lexicon.lemma(who[1])
        return [] if lexicon.is_past(who[1]) else read_statement(f"I {verb} {who[2]}", meaning)
    being = _AS_ROLE.match(text) or _AS_TRAIT.match(text)
    is_theirs = being and things.head_noun(being[1]) not in _NOT_ROLES
    return identity.read_being(being[1], meaning) if being and is_theirs else []


def _companions(text: str) -> Iterator[Finding]:
    for mention in _COMPANION.finditer(text):
        relation, who = mention["relation"].lower().replace("other ", ""), mention["who"].lower()
        name = mention["name"].removesuffix("'s")
        if FUNCTION_WORDS.intersection([*relation.lower().split(), name.lower()]):
            continue
        if not (mention["called"] or _is_personal_name(name) or _stands_as_name(mention)):
            continue
        if mention["second"] and not relation.lower().endswith(who):
            yield fact(f"my {relation} are {name} and {mention['second']}")
        else:
            worded = f"my {relation} is {name.title() if name.islower() else name}"
            yield fact(worded, belongings.slot_for(who), name, exclusive=who in ONE_AT_A_TIME)


def _is_personal_name(name: str) -> bool:
    is_plural = name.islower() and name.endswith("s")
    return lexicon.is_name(first_word(name)) and not (name.isupper() or is_plural)


def _stands_as_name(mention: re.Match[str]) -> bool:
    """In "our dog biscuit ate it", only a name can stand between the noun and its verb."""
    name, verb = mention["name"], mention["next"] or ""
    is_noun = lexicon.classes(name) == {"NOUN"} and name not in _COMPOUND_ENDS
    has_verb = verb in {"is", "has"} or lexicon.is_past(verb)
    return mention["who"].lower() in PETS | FAMILY and is_noun and has_verb


def _children(text: str) -> Iterator[Finding]:
    for age, word in _CHILD.findall(text):
        if word.lower() in FAMILY | PETS:
            yield fact(f"I have a {age} {word}")
        elif lexicon.classes(word) != {"NOUN"}:
            yield fact(f"I have a {age} child")


def _devices(text: str, meaning: Meaning) -> Iterator[Finding]:
    """A mention does not replace the device that is known, since it may be a second one."""
    for phrase in _DEVICE.findall(text):
        model = _model_name(phrase)
        following = first_word(phrase[len(model) :].strip())
        is_head = (
            not following or following in FUNCTION_WORDS or lexicon.classes(following) - {"NOUN"}
        )
        is_product = is_head and _BRAND.fullmatch(model) and meaning.is_equipment(model)
        if is_product or things.maker_sort(model) in things.DEVICES:
            owned = belongings.possession(f"I have {lexicon.with_article(model)}", model)
            yield replace(owned, exclusive=False)


def _model_name(phrase: str) -> str:
    """The run of makers, names and figures that opens the phrase."""
    model = []
    for word in phrase.split():
        is_code = word.lower() in _TRIM_LEVELS or any(map(str.isdigit, word))
        if not (is_code or lexicon.is_name(word) or things.maker_sort(word)):
            break
        model.append(word)
    return " ".join(model)
