"""Read what a model gave for a profile field as a value of that field's type."""

import re
from datetime import date

from apps.language.dates import first_date
from apps.language.reader import Field
from apps.language.terms import words
from apps.learning.transcripts import Utterance

from .shapes import text_in

_LONGEST_VALUE = 1000
_BOOLEANS = {"true": True, "yes": True, "false": False, "no": False}
_NUMBER = re.compile(r"-?[0-9]{1,15}(\.[0-9]{1,15})?")


def typed_value(spec: Field, given: list[object], quote: str, source: Utterance) -> object:
    """The value, or None if it has the wrong type or is free text the user never wrote."""
    scalars = (str(item) if isinstance(item, int | float) else item for item in given)
    texts = list(dict.fromkeys(filter(None, (text_in(s, _LONGEST_VALUE) for s in scalars))))
    if spec.type in ("text", "list"):
        said = set(words(source.text))
        texts = [text for text in texts if _is_mostly_in(words(text), said)]
    if not texts:
        return None
    text = texts[0]
    match spec.type:
        case "list":
            return texts
        case "boolean":
            return _BOOLEANS.get(text.lower())
        case "choice":
            return next((c for c in spec.choices if c.casefold() == text.casefold()), None)
        case "number":
            number = _NUMBER.fullmatch(text)
            return None if not number else float(text) if number[1] else int(text)
        case "date":
            return _date(text, quote, source)
    return text


def _is_mostly_in(given: list[str], said: set[str]) -> bool:
    return bool(given) and sum(word in said for word in given) * 2 >= len(given)


def _date(text: str, quote: str, source: Utterance) -> str | None:
    try:
        return date.fromisoformat(text).isoformat()
    except ValueError:
        day = first_date(text, source.at) if text.casefold() in quote.casefold() else None
        return day.isoformat() if day else None
