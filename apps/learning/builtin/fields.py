"""Fills profile fields from what was found, when a field's name or description plainly fits."""

import re
from collections.abc import Iterator, Sequence
from typing import Any

from apps.language.dates import first_date
from apps.learning.proposals import FieldSpec, SetField

from . import answers, lexicon
from .findings import Finding
from .framing import Turn
from .lexicon import NUMBER, NUMBER_WORDS, pattern, word_set
from .phrases import core_value
from .vocabulary import NEGATION

# What a field that holds each slot tends to be called.
_NAMES = {
    "name": "name, first name, full name, given name",
    "form of address": "nickname, preferred name, salutation",
    "home": "city, town, location, home, residence, home city, home town, based, lives",
    "origin": "origin, hometown",
    "employer": "employer, company, company name, organisation, organization, workplace",
    "occupation": "occupation, job, profession, role, job title, title, position",
    "job title": "occupation, job, role, job title, title, position",
    "partner": "partner, spouse, partner name, spouse name",
    "pet": "pet, pet name, animal",
    "language": "language, spoken language, languages spoken",
    "reply language": "language, reply language, locale",
    "code language": "programming language, coding language",
    "diet": "diet, dietary, dietary restriction, dietary requirement, dietary need",
    "allergy": "allergy, allergen, food allergy",
    "car": "car, vehicle, car model",
    "phone": "phone model, device, handset",
    "laptop": "laptop, computer, device",
    "operating system": "os, operating system, platform",
    "time zone": "timezone, time zone, tz",
    "email": "email, email address, contact email",
    "phone number": "phone, phone number, mobile, telephone",
    "birthday": "birthday, birth date, date of birth, dob",
    "units": "unit, unit system, measurement system",
    "editor": "editor, ide",
}
_GENERIC = word_set("""
    user customer client person prefer preferred preference current main primary favourite favorite
    number count type value whether list level status""")
_OTHERS = pattern(r"^Their (?:wife|husband|partner|son|daughter|mum|mom|dad|\w+er|friend|boss)\b")


def _label(text: str) -> frozenset[str]:
    spaced = re.sub(r"(?<=[a-z])(?=[A-Z])|[_-]", " ", text)
    return lexicon.stems(spaced) - _GENERIC


def _holds_slot(field: FieldSpec, slot: str) -> bool:
    names = {_label(name) for name in [slot, *_NAMES.get(slot, "").split(",")]} - {frozenset()}
    if slot == "phone" and "number" in f"{field.name} {field.description}".lower():
        return False
    return _label(field.name) in names or _label(field.description) in names


def read_fields(
    turn: Turn, findings: Sequence[Finding], fields: Sequence[FieldSpec]
) -> Iterator[SetField]:
    for field in fields:
        current, quote = field.current, ""
        for finding in [*findings, *_answers_to(field, turn)]:
            value = _value(field, finding, turn) if finding.text else None
            if value is None:
                continue
            if field.type == "list":
                held = list(current or [])
                value = held + [it for it in value if it.lower() not in map(str.lower, held)]
            current, quote = value, finding.quote
        if quote:
            yield SetField(turn.utterance.id, quote, field.name, current)


def _answers_to(field: FieldSpec, turn: Turn) -> list[Finding]:
    """A short reply to a question that names the field."""
    label = _label(field.name)
    question = turn.prompt.rstrip().rpartition(". ")[2]
    if not (label and question.endswith("?") and label <= lexicon.stems(question) and turn.clauses):
        return []
    clause = turn.clauses[0]
    if not answers.is_short_answer(clause) or field.type == "boolean":
        return []
    return [
        Finding(
            f"{field.name} {clause.text}", slot=field.name, value=clause.text, quote=clause.quote
        )
    ]


def _value(field: FieldSpec, finding: Finding, turn: Turn) -> Any:
    label, said = _label(field.name), lexicon.stems(finding.text)
    fills = bool(finding.slot) and _holds_slot(field, finding.slot)
    is_named = bool(label) and label <= said
    if _OTHERS.match(finding.text) and not (
        fills or lexicon.stem(finding.text.split()[1]) in label
    ):
        return None
    is_negative = bool(NEGATION.search(finding.text))
    if field.type == "boolean":
        is_about_it = not pattern(r"(?:\w+ly )?(?:likes|loves|enjoys) ").match(finding.text)
        return not is_negative if is_named and is_about_it else None
    if is_negative:
        return None
    if field.choices:
        topic = label | _label(field.description)
        chosen = [it for it in field.choices if _label(it) and _label(it) <= said]
        is_plain = len(chosen) == 1 and _label(chosen[0]) == _label(finding.value)
        fits = fills or topic & said or is_plain or (finding.kind == "preference" and finding.slot)
        if not fits or not chosen or (field.type == "choice" and len(chosen) > 1):
            return None
        return chosen if field.type == "list" else chosen[0]
    if field.type == "number":
        return _number(finding, label, fits=fills or is_named)
    if field.type == "date":
        day = first_date(finding.text, turn.utterance.at) if fills or is_named else None
        return day.isoformat() if day else None
    if not fills or not finding.value:
        return None
    if field.type == "list":
        listed = finding.text[finding.text.lower().rfind(finding.value.lower()) :].rstrip(".")
        items = [core_value(item) for item in re.split(r",? and |, ", listed or finding.value)]
        return [item for item in items if 0 < len(item.split()) <= 3] or None
    return finding.value.split()[0] if label == {"first", "name"} else finding.value


def _number(finding: Finding, label: frozenset[str], *, fits: bool) -> float | None:
    figures = pattern(rf"(?<![\w.])({NUMBER}(?:,\d{{3}})*(?:\.\d+)?)(k)?\b ?(\w*)").findall(
        finding.text
    )
    counted = [figure for figure in figures if lexicon.stem(figure[2]) in label]
    chosen = counted or (figures if fits else [])
    if len(chosen) != 1 or len(chosen[0][0]) > 15:
        return None
    digits, thousands, _ = chosen[0]
    digits = digits.lower().replace(",", "")
    number = float(NUMBER_WORDS.index(digits) if digits in NUMBER_WORDS else digits)
    number *= 1000 if thousands else 1
    return int(number) if number.is_integer() else number
