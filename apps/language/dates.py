"""Turn "yesterday" and "next March" into dates, counted from when the words were said."""

import re
from collections.abc import Iterator
from datetime import date, datetime, timedelta
from typing import Literal, NamedTuple

from dateutil.relativedelta import relativedelta

_MONTHS = (
    "january february march april may june july august september october november december".split()
)
_WEEKDAYS = "monday tuesday wednesday thursday friday saturday sunday".split()
_NUMBERS = "one two three four five six seven eight nine ten eleven twelve".split()
_COUNTS = {word: value for value, word in enumerate(_NUMBERS, 1)} | {
    "a": 1,
    "an": 1,
    "a couple of": 2,
    "a couple": 2,
    "fifteen": 15,
    "eighteen": 18,
    "twenty": 20,
    "thirty": 30,
}
_NAMED_DAYS = {
    "the day before yesterday": -2,
    "the day after tomorrow": 2,
    "yesterday": -1,
    "last night": -1,
    "today": 0,
    "tonight": 0,
    "this morning": 0,
    "this afternoon": 0,
    "this evening": 0,
    "tomorrow": 1,
}
_DIRECTIONS = {"last": -1, "this past": -1, "this": 0, "this coming": 1, "next": 1}

_MONTH = "|".join(_MONTHS)
_AMOUNT = (
    rf"(?P<count>\d{{1,3}}|{'|'.join(_COUNTS)}) (?P<unit>day|week|fortnight|month|year|decade)s?"
)
_RELATIVE = re.compile(
    rf"""(?<![\w/.@-])(?:
        (?:earlier\ |later\ )?(?P<named>{"|".join(map(re.escape, _NAMED_DAYS))})
            (?:\ (?:morning|afternoon|evening|night))?
      | (?:earlier\ |later\ )?(?P<direction>this\ past|this\ coming|last|this|next)
            \ (?P<period>weekend|week|month|year|{_MONTH}|{"|".join(_WEEKDAYS)})
            (?!\ of\b|,?\ \d{{4}})
      | (?P<ahead>in\ )?(?P<roughly>(?:about|around|roughly|almost|nearly|over)\ )?
            {_AMOUNT.replace(" ", "[ ]")}
            (?:\ (?P<ago>ago|back(?!\ to))|\ (?P<hence>from\ (?:now|today|tomorrow))|['’]?\ time)?
      | on\ (?P<weekday>{"|".join(_WEEKDAYS)})(?!,?\ (?:\d|the\ \d|{_MONTH}|and\b|\w+s\b))
    )(?P<possessive>['’]s)?(?![\w/@-]|\.\w)""",
    re.I | re.X,
)
_ABSOLUTE = re.compile(
    rf"\b(?:(?P<iso>\d{{4}}-\d\d-\d\d)"
    rf"|(?:(?P<day>\d\d?)(?:st|nd|rd|th)? (?:of )?)?(?P<month>{_MONTH})"
    r"(?: (?P<day_after>\d\d?)(?:st|nd|rd|th)?\b)?(?:,? (?P<year>\d{4}))?"
    r"|(?:in|since|from) (?P<only_year>(?:19|20)\d\d))\b",
    re.I,
)
_TAKES_BARE_DATE = re.compile(
    r"\b(?:since|from|until|till|by|before|after|of|for|to|through|than|between|during|early|late)"
    r" $",
    re.I,
)
_PREPOSITION = re.compile(r"\b(?:on|in) $", re.I)
_DETERMINER = re.compile(r"\b(?:the|my|our|his|her|their|your|every|each|a|usa) $", re.I)
_MONTH_PREPOSITION = re.compile(r"\b(?:in|since|from|until) $", re.I)
_FUTURE = re.compile(
    r"\b(?:will|going to|gonna|due|plans?|(?:start|beg[ia]n|leave|move|end|expire|launch)s?|"
    r"(?:am|is|are|m|re) \w{2,20}ing|is|are|have an?|has an?)\b|['’]ll\b",
    re.I,
)
_PAST = re.compile(
    r"\b(?:\w{2,20}[^e\W]ed|was|were|had|did|went|got|ran|built|wrote|made|took|left|met|began|"
    r"bought|lost|came|saw|quit|won|sold)\b",
    re.I,
)
_HABIT = re.compile(r"\b(?:can|could|usually|always|never|every|times|once|twice)\b", re.I)


class _Moment(NamedTuple):
    day: date
    precision: Literal["day", "weekend", "week", "month", "year"]


def resolve_relative_dates(text: str, said_at: datetime) -> str:
    """Rewrite relative dates at the precision meant: "on 2023-05-23", "in April 2023"."""
    pieces, position = [], 0
    for found, moment in _relative_dates(text, said_at.date()):
        before = text[position : found.start()]
        preposition, name = _wording(moment)
        if found["possessive"]:
            phrase = f"the {name.removeprefix('the ')}"
        elif _TAKES_BARE_DATE.search(before[-12:]) or _PREPOSITION.search(before[-4:]):
            phrase = name
        else:
            phrase = f"{'around' if found['roughly'] else preposition} {name}"
        pieces += [before, phrase[0].upper() + phrase[1:] if found[0][0].isupper() else phrase]
        position = found.end()
    return "".join(pieces) + text[position:]


def relative_dates(text: str, said_at: datetime) -> list[str]:
    """What each relative date means, at its own precision: "2023-05-23", "April 2023"."""
    return [_wording(moment)[1] for _, moment in _relative_dates(text, said_at.date())]


def first_date(text: str, said_at: datetime) -> date | None:
    """The first date in the text, relative or not. A month or a year gives its first day."""
    today = said_at.date()
    relative = ((found.start(), moment.day) for found, moment in _relative_dates(text, today))
    firsts = [next(relative, None), next(_absolute_dates(text, today), None)]
    return min(filter(None, firsts), default=(0, None))[1]


def _wording(moment: _Moment) -> tuple[str, str]:
    day = moment.day
    return {
        "day": ("on", day.isoformat()),
        "weekend": ("on", f"the weekend of {day.isoformat()}"),
        "week": ("in", f"the week of {day.isoformat()}"),
        "month": ("in", f"{_MONTHS[day.month - 1].title()} {day.year}"),
        "year": ("in", str(day.year)),
    }[moment.precision]


def _relative_dates(text: str, today: date) -> Iterator[tuple[re.Match[str], _Moment]]:
    for found in _RELATIVE.finditer(text):
        try:
            moment = _moment(found, _clause_before(text, found.start()), today)
        except (ValueError, OverflowError, KeyError):  # off the calendar, or a look-alike letter
            continue
        if moment:
            yield found, moment


def _clause_before(text: str, end: int) -> str:
    return re.split(r"[.!?;\n] ?|, | and | but ", text[max(0, end - 80) : end])[-1]


def _moment(found: re.Match[str], clause: str, today: date) -> _Moment | None:
    if found["named"]:
        return _Moment(today + timedelta(_NAMED_DAYS[found["named"].lower()]), "day")
    if found["period"]:
        is_verb = found["period"] in ("may", "march") and found["direction"].lower() == "this"
        if is_verb or _DETERMINER.search(clause):  # "the last week", "my next year"
            return None
        return _period(found["period"].lower(), _DIRECTIONS[found["direction"].lower()], today)
    tense = _tense(clause)
    if found["weekday"]:
        return _period(found["weekday"].lower(), tense, today) if tense else None
    if found["ago"]:
        return _shifted(found, -1, today)
    # "Built it in three weeks" is a duration, not a date.
    is_ahead = found["ahead"] and tense >= 0 and not _HABIT.search(clause)
    if (found["hence"] or "").lower().endswith("tomorrow"):
        today += timedelta(1)
    return _shifted(found, 1, today) if found["hence"] or is_ahead else None


def _tense(clause: str) -> int:
    """1 for the future, -1 for the past, 0 for a habit or when nothing tells."""
    if _HABIT.search(clause):
        return 0
    return 1 if _FUTURE.search(clause) else -1 if _PAST.search(clause) else 0


def _shifted(found: re.Match[str], direction: int, today: date) -> _Moment:
    count = direction * (_COUNTS.get(found["count"].lower()) or int(found["count"]))
    unit = found["unit"].lower()
    if unit == "month":
        return _period("month", count, today)
    if unit in ("year", "decade"):
        return _period("year", count * (10 if unit == "decade" else 1), today)
    return _Moment(today + timedelta(count * {"day": 1, "week": 7, "fortnight": 14}[unit]), "day")


def _period(name: str, step: int, today: date) -> _Moment:
    monday = today - timedelta(today.weekday())
    if name == "year":
        return _Moment(date(today.year + step, 1, 1), "year")
    if name == "month":
        return _Moment(today.replace(day=1) + relativedelta(months=step), "month")
    if name == "week":
        return _Moment(monday + timedelta(weeks=step), "week")
    if name == "weekend":
        return _Moment(monday + timedelta(days=5, weeks=step), "weekend")
    if name in _MONTHS:
        month = _MONTHS.index(name) + 1
        wraps = (month - today.month) * step <= 0
        return _Moment(date(today.year + (step if wraps else 0), month, 1), "month")
    ahead = (_WEEKDAYS.index(name) - today.weekday()) % 7
    return _Moment(today + timedelta({-1: ahead - 7, 0: ahead, 1: ahead or 7}[step]), "day")


def _absolute_dates(text: str, today: date) -> Iterator[tuple[int, date]]:
    for found in _ABSOLUTE.finditer(text):
        try:
            day = _absolute(found, _clause_before(text, found.start()), today)
        except ValueError:  # such as 31 February
            continue
        if day:
            yield found.start(), day


def _absolute(found: re.Match[str], clause: str, today: date) -> date | None:
    if found["iso"]:
        return date.fromisoformat(found["iso"])
    if found["only_year"]:
        return date(int(found["only_year"]), 1, 1)
    day = found["day"] or found["day_after"]
    if not (day or found["year"] or _MONTH_PREPOSITION.search(clause)):
        return None  # April may be a person
    month = _MONTHS.index(found["month"].lower()) + 1
    stated = date(int(found["year"] or today.year), month, int(day or 1))
    if found["year"]:
        return stated
    tense = -1 if clause.lower().endswith("since ") else _tense(clause)
    if tense < 0 and stated > today:
        return stated - relativedelta(years=1)
    if tense > 0 and stated < (today if day else today.replace(day=1)):
        return stated + relativedelta(years=1)
    return stated
