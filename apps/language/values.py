"""A profile field's value, from the few words that state it."""

from datetime import datetime

from apps.language.dates import stated_day
from apps.language.numbers import number_in


def typed_value(kind: str, words: str, at: datetime) -> str | int | float | None:
    """None when the words give no one value of this type."""
    if kind == "date":
        day = stated_day(words, at)
        return day.isoformat() if day else None
    return number_in(words) if kind == "number" else words
