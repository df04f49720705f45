"""Days, weeks, months and years of the calendar."""

import calendar
from datetime import date, timedelta
from typing import NamedTuple

from dateutil.relativedelta import relativedelta

_LENGTHS = {
    "day": relativedelta(),
    "weekend": relativedelta(days=1),
    "week": relativedelta(days=6),
    "month": relativedelta(months=1, days=-1),
    "season": relativedelta(months=3, days=-1),
    "year": relativedelta(years=1, days=-1),
}


class Period(NamedTuple):
    """First and last day, as `date.toordinal` counts them."""

    first: int
    last: int


class Span(NamedTuple):
    first: date
    unit: str

    @property
    def period(self) -> Period:
        return Period(self.first.toordinal(), (self.first + _LENGTHS[self.unit]).toordinal())

    @property
    def name(self) -> str:
        if self.unit == "year":
            return str(self.first.year)
        if self.unit in ("month", "season"):
            return f"{calendar.month_name[self.first.month]} {self.first.year}"
        day = self.first.isoformat()
        return day if self.unit == "day" else f"the {self.unit} of {day}"


def stepped(today: date, unit: str, steps: int) -> Span:
    """The day, week, weekend, month or year that is so many from today's."""
    if unit == "year":
        return Span(date(today.year + steps, 1, 1), unit)
    if unit == "month":
        return Span(today + relativedelta(months=steps, day=1), unit)
    if unit == "day":
        return Span(today + timedelta(steps), unit)
    return Span(today + timedelta(7 * steps - today.weekday() + 5 * (unit == "weekend")), unit)


def nearest_weekday(today: date, weekday: int, direction: int) -> Span:
    """The last one, the next one, or with no direction the next one counting today."""
    ahead = (weekday - today.weekday()) % 7
    return stepped(today, "day", {-1: ahead - 7, 0: ahead, 1: ahead or 7}[direction])


def nearest_month(today: date, month: int, direction: int) -> Span:
    wraps = (month - today.month) * direction <= 0
    return Span(date(today.year + direction * wraps, month, 1), "month")
