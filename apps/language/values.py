"""Reads the number or the date in a few words."""

import re
from datetime import datetime
from typing import Any

from apps.language.dates import first_date


def typed_value(kind: str, words: str, at: datetime) -> Any:
    """The value that the words give for a field of this type, or None."""
    if kind == "date":
        day = first_date(words, at)
        return day.isoformat() if day else None
    if kind == "number":
        return int(words) if re.fullmatch(r"\d+", words) else None
    return words
