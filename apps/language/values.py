"""A profile field's value, from the few words that state it."""

import re
from datetime import datetime

from apps.language.dates import stated_day
from apps.language.numbers import number_in

_BARE_M = re.compile(r"\dm\b")


def typed_value(kind: str, words: str, at: datetime) -> str | int | float | None:
    """None when the words give no one value of this type."""
    if kind == "date":
        day = stated_day(words, at)
        return day.isoformat() if day else None
    if kind != "number":
        return words
    number = number_in(words)
    # "1.2m" is metres or millions, and an empty field is better than a wrong one.
    return None if _BARE_M.search(words) and number is not None and number < 10**5 else number
