"""The days that a text speaks of: ISO dates in any language, other wordings in English."""

import calendar
import re
from datetime import date, timedelta
from typing import NamedTuple


class Period(NamedTuple):
    """First and last day, as `date.toordinal` counts them."""

    first: int
    last: int


_MONTHS = ("jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec")
_WEEKDAYS = ("mon", "tue", "wed", "thu", "fri", "sat", "sun")
_MONTH = (
    r"(?P<month>jan(?:uary)?|feb(?:ruary)?|mar(?:ch)?|apr(?:il)?|may|june?|july?|aug(?:ust)?"
    r"|sep(?:t|tember)?|oct(?:ober)?|nov(?:ember)?|dec(?:ember)?)\b\.?"
)
_DAY = r"(?P<day>\d{1,2})(?:st|nd|rd|th)?"
_YEAR = r"(?P<year>(?:19|20)\d\d)"
_SEASONS = {"spring": 3, "summer": 6, "autumn": 9, "fall": 9, "winter": 12}
_CALENDAR = [
    re.compile(rf"\b{pattern}(?!\d)")
    for pattern in (
        rf"{_YEAR}[-/年](?P<month>\d\d?)[-/月](?P<day>\d\d?)",
        rf"(?P<day>\d\d?)[./](?P<month>\d\d?)[./]{_YEAR}",
        rf"{_DAY} ?(?:of )?{_MONTH}(?:,? ?{_YEAR})?",
        rf"{_MONTH} (?:the )?{_DAY}\b(?:,? ?{_YEAR})?",
        rf"{_MONTH},? (?:of )?{_YEAR}",
        rf"(?:in|of|during|since|last|early|late|mid)[ -]{_MONTH}",
        rf"(?P<season>{'|'.join(_SEASONS)}),? (?:of )?{_YEAR}",
        rf"(?:in|of|during) {_YEAR}",
    )
]
_MAY_HOLD_DATE = re.compile(rf"\d|\b(?:{'|'.join(_MONTHS)})")
_COUNTS = {"a": 1, "an": 1, "one": 1, "two": 2, "couple": 2, "three": 3, "few": 3, "four": 4}
_COUNTS |= {"five": 5, "six": 6, "seven": 7, "eight": 8, "nine": 9, "ten": 10}
_UNIT_DAYS = {"day": 1, "week": 7, "weekend": 7, "month": 30, "year": 365}
_NEAR_DAYS = {"yesterday": -1, "last night": -1, "tomorrow": 1, "today": 0, "tonight": 0}
_NEAR_DAYS |= {"this morning": 0, "this afternoon": 0, "this evening": 0}
_RELATIVE = re.compile(
    rf"\b(?:(?P<near>{'|'.join(_NEAR_DAYS)})"
    rf"|(?P<count>\d{{1,2}}|{'|'.join(_COUNTS)}) (?:of )?(?P<ago>{'|'.join(_UNIT_DAYS)})s? ago"
    r"|(?P<side>last|past|next|this) (?P<unit>weekend|week|month|year"
    r"|(?:mon|tues?|wed(?:nes)?|thu(?:rs?)?|fri|sat(?:ur)?|sun)(?:day)?))\b"
)


def period_in(text: str, today: date) -> Period | None:
    """The first period that lower-case `text`, written on `today`, names."""
    return calendar_period(text, today) or relative_period(text, today)


def calendar_period(text: str, today: date) -> Period | None:
    """A date with no year is taken to be the latest that is not far ahead of `today`."""
    for pattern in _CALENDAR if _MAY_HOLD_DATE.search(text) else ():
        if match := pattern.search(text):
            try:
                return _calendar_period(match.groupdict(), today)
            except ValueError:
                continue
    return None


def without_dates(text: str) -> str:
    for pattern in (*_CALENDAR, _RELATIVE):
        text = pattern.sub(" ", text)
    return text


def relative_period(text: str, today: date) -> Period | None:
    if not (match := _RELATIVE.search(text)):
        return None
    now = today.toordinal()
    if match["near"]:
        return Period(now + _NEAR_DAYS[match["near"]], now + _NEAR_DAYS[match["near"]])
    if match["ago"]:
        unit = _UNIT_DAYS[match["ago"]]
        middle = now - unit * (_COUNTS.get(match["count"]) or int(match["count"]))
        return Period(middle - unit // 2, middle + unit // 2)
    step = {"next": 1, "this": 0}.get(match["side"], -1)
    try:
        return _stepped(match["unit"], step, today)
    except (ValueError, OverflowError):  # beyond the first or last year of the calendar
        return None


def _stepped(unit: str, step: int, today: date) -> Period:
    if unit == "year":
        return _months(today.year + step, 1, 12)
    if unit == "month":
        return _months(today.year, today.month + step, 1)
    monday = (today + timedelta(days=7 * step - today.weekday())).toordinal()
    if unit in {"week", "weekend"}:
        return Period(monday + (5 if unit == "weekend" else 0), monday + 6)
    ahead = (_WEEKDAYS.index(unit[:3]) - today.weekday()) % 7
    day = today.toordinal() + (ahead - 7 if step < 0 else ahead or 7 * step)
    return Period(day, day)


def _calendar_period(parts: dict[str, str | None], today: date) -> Period:
    year, name = int(parts.get("year") or 0), parts.get("month")
    if season := parts.get("season"):
        return _months(year, _SEASONS[season], 3)
    if not name:
        return _months(year, 1, 12)
    month = int(name) if name.isdigit() else _MONTHS.index(name[:3]) + 1
    year = year or today.year - (month > today.month + 2)
    if not (day_text := parts.get("day")):
        return _months(year, month, 1)
    day = int(day_text)
    if month > 12:  # written month first
        day, month = month, day
    ordinal = date(year, month, day).toordinal()
    return Period(ordinal, ordinal)


def _months(year: int, month: int, count: int) -> Period:
    first_year, first_month = divmod(year * 12 + month - 1, 12)
    last_year, last_month = divmod(year * 12 + month + count - 2, 12)
    last_day = calendar.monthrange(last_year, last_month + 1)[1]
    return Period(
        date(first_year, first_month + 1, 1).toordinal(),
        date(last_year, last_month + 1, last_day).toordinal(),
    )
