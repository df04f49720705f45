"""Read what a model gave for a profile field as a value of that field's type."""

import re
from datetime import date

from apps.language.dates import first_date
from apps.language.reader import Field

from .alignment import counterparts, has_numbers_of, words_in
from .shapes import text_in
from .support import Grounds

_LONGEST_VALUE = 1000
_BOOLEANS = {"true": True, "yes": True, "false": False, "no": False}
_NUMBER = re.compile(r"-?[0-9]{1,15}(\.[0-9]{1,15})?")


def typed_value(spec: Field, given: list[object], grounds: Grounds) -> object:
    """The value, or None if it has the wrong type or is a text or a number that nobody gave."""
    scalars = (str(item) if isinstance(item, int | float) else item for item in given)
    texts = list(dict.fromkeys(filter(None, (text_in(s, _LONGEST_VALUE) for s in scalars))))
    said = f"{grounds.around(1)}\n{grounds.answered}"
    if spec.type in ("text", "list", "number"):
        texts = [text for text in texts if _is_mostly_in(text, said)]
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
            return _date(text, grounds)
    return text


def _is_mostly_in(text: str, said: str) -> bool:
    given, heard = words_in(text), words_in(said)
    if not (given or any(map(str.isdigit, text))):
        return text.casefold() in said.casefold()
    found = sum(bool(counterparts(word, heard)) for word in given)
    return found * 2 >= len(given) and has_numbers_of(text, said)


def _date(text: str, grounds: Grounds) -> str | None:
    try:
        return date.fromisoformat(text).isoformat()
    except ValueError:
        day = first_date(text, grounds.at) if text.casefold() in grounds.quote.casefold() else None
        return day.isoformat() if day else None
