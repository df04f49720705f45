"""Read what was given as a value of a field's type, where its meaning is plain."""

import re
from collections.abc import Callable
from datetime import date
from functools import lru_cache
from typing import Any

import re2

from apps.core.errors import Invalid
from apps.language.dates import AmbiguousDate, exact_date
from apps.schemas.fields import Field, readable

LARGEST_NUMBER = 2**53  # past this, JSON readers lose digits

_BOOLEANS = dict.fromkeys(("true", "yes", "y", "on", "1"), True) | dict.fromkeys(
    ("false", "no", "n", "off", "0"), False
)
_NUMBER = re.compile(r"[+-]?(?:(?:\d{1,17}|[1-9]\d{0,2}(?:,\d{3}){1,5})(?:\.\d{1,30})?|\.\d{1,30})")


def coerce(field: Field, given: Any) -> Any:
    """The value as it is stored. A refusal names the field and what it takes."""
    try:
        return _READERS[field.type](field, given)
    except AmbiguousDate:
        hint = " In this one, day and month could be either way round."
    except ValueError:
        hint = ""
    raise Invalid(
        f"'{field.name}' takes {field.takes}.{hint}", code="wrong_value", field=field.name
    )


def convert(field: Field, stored: Any) -> Any:
    """A value stored under an earlier definition of the field, or None if it no longer fits."""
    if field.type == "text" or (field.type == "list" and not isinstance(stored, list)):
        stored = readable(stored)
    elif field.type != "list" and isinstance(stored, list) and len(stored) == 1:
        stored = stored[0]
    try:
        return coerce(field, stored)
    except Invalid:
        return None


def same(one: Any, other: Any) -> bool:
    """Whether two stored values say the same, letter case and the order of a list aside."""
    return _essence(one) == _essence(other)


@lru_cache(maxsize=256)
def compiled(pattern: str) -> Any:
    """RE2 matches in linear time, whatever pattern an owner writes."""
    options = re2.Options()
    options.log_errors = False
    try:
        return re2.compile(pattern, options)
    except re2.error:
        raise ValueError("not a pattern") from None


def _essence(value: Any) -> Any:
    if isinstance(value, list):
        return {item.casefold() for item in value}
    return value.casefold() if isinstance(value, str) else value


def _require(condition: Any) -> None:
    if not condition:
        raise ValueError("the value does not fit")


def _within(value: Any, least: Any, most: Any) -> None:
    _require((least is None or value >= least) and (most is None or value <= most))


def _string(given: Any) -> str:
    _require(type(given) in (str, int, float) and str(given).strip())
    return str(given).strip()


def _text(field: Field, given: Any) -> str:
    text = _string(given)
    _within(len(text), field.min_length, field.max_length)
    _require(not field.pattern or compiled(field.pattern).search(text))
    return text


def _number(field: Field, given: Any) -> int | float:
    if isinstance(given, str):
        _require(_NUMBER.fullmatch(given.strip()))
        given = float(given.replace(",", ""))
    _require(type(given) in (int, float) and abs(given) < LARGEST_NUMBER)
    _require(given == int(given) or not field.integer)
    _within(given, field.minimum, field.maximum)
    return int(given) if given == int(given) else float(given)


def _boolean(field: Field, given: Any) -> bool:
    word = str(given).strip().lower()
    _require(word in _BOOLEANS)
    return _BOOLEANS[word]


def _date(field: Field, given: Any) -> str:
    _require(isinstance(given, str | date))
    day = exact_date(str(given)).isoformat()
    _within(day, field.minimum, field.maximum)
    return day


def _choice(field: Field, given: Any) -> str:
    word = _string(readable(given) if isinstance(given, bool) else given).casefold()
    return field.choices[[choice.casefold() for choice in field.choices].index(word)]


def _list(field: Field, given: Any) -> list[str]:
    items: dict[str, str] = {}
    for item in given if isinstance(given, list | tuple) else [given]:
        text = _choice(field, item) if field.choices else _string(item)
        items.setdefault(text.casefold(), text)
    _within(len(items), None, field.max_items)
    return list(items.values())


_READERS: dict[str, Callable[[Field, Any], Any]] = {
    "text": _text,
    "number": _number,
    "boolean": _boolean,
    "date": _date,
    "choice": _choice,
    "list": _list,
}
