"""The one date parser. Relative dates count from when they were said, in the sender's offset."""

import re
from datetime import date, datetime

from apps.language.letters import flattened

from .mentions import NEAR_DAYS, Mention, mentions
from .periods import Period

__all__ = [
    "AmbiguousDate",
    "Period",
    "calendar_period",
    "exact_date",
    "first_date",
    "period_in",
    "relative_dates",
    "relative_period",
    "stated_day",
    "whole_date",
    "without_dates",
]

_BEFORE_A_DATE = re.compile(
    r"(?:(?:mon|tue|wed|thu|fri|sat|sun)[a-z]{0,6},? |\w{5,12}, )?(?:the |el |le |den )?"
)


class AmbiguousDate(ValueError):
    """Day and month could be either way round."""


def relative_dates(text: str, said_at: datetime) -> list[str]:
    """What each relative date means, at its own precision: "2023-05-23", "April 2023"."""
    return [it.span.name for it in _sure(text, said_at) if it.is_relative]


def first_date(text: str, said_at: datetime) -> date | None:
    """The first date in the text, relative or not. A month or a year gives its first day."""
    return next((it.span.first for it in _sure(text, said_at)), None)


def stated_day(words: str, said_at: datetime) -> date | None:
    """The one day that a few words name. With no year it is the next, unless it has just been."""
    days = [it for it in _sure(words, said_at) if it.span.unit == "day"]
    if len({it.span.first for it in days}) != 1:
        return None
    day = days[0].span.first
    if days[0].lacks_year and (day.month, day.day) != (2, 29):
        years = range(
            max(said_at.year - 1, date.min.year), min(said_at.year + 1, date.max.year) + 1
        )
        options = (day.replace(year=year) for year in years)
        return next((it for it in options if (said_at.date() - it).days <= NEAR_DAYS), None)
    return day


def exact_date(text: str) -> date:
    """The date that the whole text is, with its day and year. Raises ValueError for all else."""
    text = " ".join(text.split())
    if re.match(r"\d{4}-\d\d-\d\d(?:[Tt ]\d\d:|$)", text):
        return datetime.fromisoformat(text.upper()).date()
    for it in mentions(text, date(2000, 1, 1)):
        is_whole = it.end == len(text) and _BEFORE_A_DATE.fullmatch(flattened(text), 0, it.start)
        if is_whole and it.span.unit == "day" and not (it.is_relative or it.lacks_year):
            if not it.is_sure:
                raise AmbiguousDate
            return it.span.first
    raise ValueError("not a date")


def period_in(text: str, today: date) -> tuple[Period | None, bool]:
    """The days that a text speaks of, for search, where a likely reading is better than none;
    and whether `relative_dates` would find any."""
    found = mentions(text, today)
    has_relative = any(it.is_relative and it.is_sure for it in found)
    return min(found, key=_rank).period if found else None, has_relative


def calendar_period(text: str, today: date) -> Period | None:
    found = [it for it in mentions(text, today) if not it.is_relative]
    return min(found, key=_rank).period if found else None


def relative_period(text: str, today: date) -> Period | None:
    return next((it.period for it in mentions(text, today) if it.is_relative), None)


def whole_date(text: str, start: int, end: int, today: date) -> str:
    """These characters, with all of any date that they are a part of."""
    touched = [it for it in mentions(text, today) if it.start < end and it.end > start]
    return text[
        min([start, *(it.start for it in touched)]) : max([end, *(it.end for it in touched)])
    ]


def without_dates(text: str) -> str:
    kept, position = [], 0
    for it in mentions(text, date(2000, 1, 1)):
        kept.append(text[position : it.start])
        position = it.end
    return " ".join([*kept, text[position:]])


def _sure(text: str, said_at: datetime) -> list[Mention]:
    return [it for it in mentions(text, said_at.date()) if it.is_sure]


def _rank(mention: Mention) -> tuple[bool, int]:
    """The narrowest calendar date, or else the first relative one."""
    return (
        mention.is_relative,
        0 if mention.is_relative else mention.period.last - mention.period.first,
    )
