"""Gives a note's relative dates as dates, unless they name no one date."""

import re
from datetime import datetime

from apps.language.dates import resolve_relative_dates

_ROUTINE = re.compile(r"\b(?:week|every|each|always|usually|bins?)\b.{0,200} on \w+day\b", re.I)
_ONE_OCCASION = re.compile(
    r"^\w+ed\b|^(?:quit|went|gave)\b|\b(?:ago|since|as of|until|starting)\b", re.I
)


def dated(text: str, kind: str, said_at: datetime) -> str:
    """In a term's meaning, a rule or a routine, "last month" is a different one each time."""
    is_rule = kind == "preference" and not _ONE_OCCASION.search(text)
    if kind == "definition" or is_rule or _ROUTINE.search(text):
        return text
    return resolve_relative_dates(text, said_at)
