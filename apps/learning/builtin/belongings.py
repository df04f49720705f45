"""Clauses that say what and whom the user has: "I have ..."."""

from . import things
from .findings import Finding, fact, statement
from .lexicon import either, pattern
from .meaning import Meaning
from .phrases import core_value
from .vocabulary import PARTNERS, PETS, POINTING

_LEANINGS = either("""
    preference bias aversion dislike distaste disdain hatred objection fear phobia passion fondness
    love interest affinity soft_spot sweet_tooth allergy allergies intolerance tolerance sensitivity
    sensitive diet dietary restriction restrictions mobility policy rule commitment""")
# "The power to" and "lots of ideas" name no particular thing.
_NOT_A_POSSESSION = pattern(r"to |the \w+ to |(?:a lot|lots|loads|plenty|tons) of (?!experience)")
_NAMED_IN_CODE = {"folder", "class", "field", "sheet", "branch"}
# Other words for a slot.
SYNONYMS = {
    "job": "occupation", "profession": "occupation", "role": "job title", "title": "job title",
    "position": "job title", "boss": "manager", "line manager": "manager", "supervisor": "manager",
    "company": "employer", "workplace": "employer", "salary": "pay", "city": "home",
    "location": "home", "email address": "email", "e-mail": "email", "timezone": "time zone",
    "tz": "time zone", "number": "phone number", "mobile number": "phone number", "mobile": "phone",
}  # fmt: skip


def slot_for(noun: str) -> str:
    return "pet" if noun in PETS else "partner" if noun in PARTNERS else SYNONYMS.get(noun, noun)


def read_having(rest: str, meaning: Meaning, verb: str = "have") -> list[Finding]:
    """What follows "I have" or "I own"."""
    text = f"I {verb} {rest}"
    if POINTING.match(rest) or _NOT_A_POSSESSION.match(rest):
        return []
    if pattern(rf"\b{_LEANINGS}\b").search(" ".join(rest.split()[:8])):
        allergen = pattern(r"allergy to (.+)|(\w+) allergy").search(core_value(rest))
        value = (allergen[1] or allergen[2]).lower() if allergen else ""
        return [Finding(statement(text), "preference", "allergy" if value else "", value)]
    if name := pattern(r"\b(?:named|called) (.+)").search(rest):
        head = things.head_noun(rest)
        is_passing = things.is_passing(head) or head in _NAMED_IN_CODE
        return [] if is_passing else [fact(text, slot_for(head), core_value(name[1]))]
    return [possession(text, rest)] if verb == "own" or meaning.is_lasting(rest) else []


def possession(clause: str, thing: str) -> Finding:
    """A particular phone or car replaces the one before; a pet or a bicycle is added."""
    sort, value = things.sort_of(thing), core_value(thing)
    if not sort or pattern(r"(?:no|two|three|\d) ").match(thing):
        return fact(clause, slot_for(things.head_noun(thing)), value)
    worded = clause.replace(thing, things.with_sort(thing, sort), 1)
    return fact(worded, sort, value, exclusive=not things.noun_sort(value))
