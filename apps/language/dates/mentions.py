"""Finds the places where a text names a date, and what each means."""

import re
from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import dataclass
from datetime import date, timedelta
from typing import NamedTuple

from apps.language.letters import flattened

from .grammar import YEAR, Grammar, grammars_for, whole
from .periods import Period, Span, nearest_month, nearest_weekday, stepped
from .wordings import OTHER_SENSES, SEASONS

_REACH = 80  # characters, in which a date's clause is looked at
NEAR_DAYS = 60  # a day so near is meant, whatever the tense
_DAYS = {"day": 1, "week": 7, "fortnight": 14, "month": 30, "year": 365, "decade": 3652}
_IN_FIGURES = [
    re.compile(rf"(?<![\d.a-z]){YEAR}([-/.])(?P<month>\d\d?)\2(?P<day>\d\d?)(?!\.?\d)"),
    whole(rf"(?P<day>\d\d?)(?P<either_way>[-/.])(?P<month>\d\d?)(?P=either_way){YEAR}"),
    whole(rf"(?:{YEAR} ?[年년] ?)?(?P<month>\d\d?) ?[月월](?: ?(?P<day>\d\d?) ?[日号號일])?"),
    whole(rf"{YEAR}[年년]"),
    whole(rf"(?P<day>\d\d?) thang (?P<month>\d\d?)(?:,? (?:nam )?{YEAR})?"),
]
_FIGURE = re.compile(r"\d(?:[-/.]\d| ?[年년月월]| thang)")
_CLAUSE_EDGE = re.compile(r"[.!?;\n](?!\d)|, |。| (?:and|but|because|so) ")
_HABIT = re.compile(
    r"\b(?:can|could|usually|always|never|every|times|once|twice|used to|immer|siempre|sempre)\b|每"
)
_DETERMINER = re.compile(r"\b(?:the|my|our|his|her|their|your|every|each|a|at) \Z")
_BEGINS_A_NUMBER = re.compile(r"(?:\b(?:twen|thir|for|fif|six)ty|\bhalf|\band a half|\d,) ?\Z")
_COUNTS_FROM = re.compile(r"\b(?:day|week|fortnight|month|year)s? (?:from|after|before) \Z")
_GOES_ON = re.compile(r" (?:of|in a row)\b|,? \d{4}")
_NAMES_THE_DAY = re.compile(
    r",? (?:the |den |dia )?\d\d?(?!\d|:| ?[ap]m)|,? (?:and|or|to|und|y) \w+(?:day|tag|es)\b"
)
_ALSO_WORDS = {"may", "march", "mar", "mars", "sat", "sun", "wed", "mon", "august", "mayo", "marco"}
_LEADS_TO_A_DATE = re.compile(
    r"(?:^|\b(?:on|by|is|was|from|since|until|till|before|after|for|due|the|le|du|el)\W{1,2})\Z"
)
_ENDS_A_DATE = re.compile(r"\W*\Z|[,.;:!?)]| (?:at|and|in|for|to|i|we|when|a|et)\b")
_COUNTS_SOMETHING = re.compile(
    r" ?%| (?!was|has|this|his|its|as|is)[a-z]{2,}s\b| (?:people|px|ms|mb|km)\b"
)


class Mention(NamedTuple):
    start: int
    end: int
    span: Span
    period: Period  # for search, which allows for rough counts and looks back for a missing year
    is_relative: bool
    is_sure: bool = True  # enough to be written into a note
    lacks_year: bool = False


@dataclass(frozen=True)
class _Text:
    lowered: str
    flat: str
    today: date

    def before(self, found: re.Match[str]) -> str:
        return self.flat[max(0, found.start() - _REACH) : found.start()]

    def tense(self, found: re.Match[str], grammar: Grammar | None) -> int | None:
        """-1, 1, or 0 when nothing tells. None for a habit. The nearest verb before decides."""
        start, end = found.span()
        before = _CLAUSE_EDGE.split(self.lowered[max(0, start - _REACH) : start])[-1]
        after = _CLAUSE_EDGE.split(self.lowered[end : end + _REACH].lstrip(","))[0]
        if _HABIT.search(before):
            return None
        if found[0].startswith(("since ", "starting ")) or before.endswith("since "):
            return 1 if found[0].startswith("starting") and not before.strip() else -1
        tenses = ((grammar.wording.past, -1), (grammar.wording.future, 1)) if grammar else ()
        lead = found.groupdict().get("on") or found.groupdict().get("within") or ""
        for words, nearest in ((before + lead, max), (after, min)):
            verbs = [
                (it.end(), step) for verb, step in tenses if verb for it in re.finditer(verb, words)
            ]
            if verbs:
                return nearest(verbs)[1]
        return 0


def mentions(text: str, today: date) -> list[Mention]:
    """In order. Of two that overlap, the one that starts first and then the longer one stands."""
    reading = _Text(text.replace("İ", "i").lower(), flattened(text), today)
    found: list[Mention] = []
    for mention in sorted(_candidates(reading), key=lambda it: (it.start, -it.end)):
        if not found or mention.start >= found[-1].end:
            lead = reading.flat[max(0, mention.start - _REACH) : mention.start]
            is_a_start = mention.is_relative and _COUNTS_FROM.search(lead)
            found.append(mention._replace(is_sure=False) if is_a_start else mention)
    return found


def _candidates(text: _Text) -> Iterator[Mention]:
    for form in _IN_FIGURES if _FIGURE.search(text.flat) else ():
        for found in form.finditer(text.flat):
            with suppress(ValueError, OverflowError):  # such as 31 February
                yield _dated(text, found, int(found.groupdict().get("month") or 0), None)
    for grammar, names in grammars_for(text.flat):
        for name in (it for it in _READERS if it in names):
            for found in (it for form in grammar.forms[name] for it in form.finditer(text.flat)):
                with suppress(ValueError, OverflowError):
                    if mention := _READERS[name](text, found, grammar):
                        yield mention


def _relative(found: re.Match[str], span: Span, is_sure: bool = True) -> Mention:
    return Mention(*found.span(), span, span.period, True, is_sure)


def _is_a_stretch(text: _Text, found: re.Match[str], grammar: Grammar) -> bool:
    """As in "the last week" and "last month of school"."""
    is_led = _DETERMINER.search(text.before(found)) or found[0].startswith("past ")
    return grammar.language == "en" and bool(is_led or _GOES_ON.match(text.flat, found.end()))


def _named(text: _Text, found: re.Match[str], grammar: Grammar) -> Mention | None:
    """As in "yesterday" and "next week on Friday"."""
    name, (start, end) = found["named"], found.span("named")
    if grammar.words.accented.get(name, text.lowered[start:end]) != text.lowered[start:end]:
        return None
    around = f"{text.before(found)}_{text.flat[end : end + _REACH]}"
    if name in OTHER_SENSES and re.search(OTHER_SENSES[name], around, re.S):
        return None
    span = stepped(text.today, *grammar.words.named[name])
    if span.unit == "week" and (found["weekday"] or found["nth"]):
        weekday = grammar.words.weekdays.get(found["weekday"], 5)
        weekday = (
            "一二三四五六日".find(found["nth"]) if found["nth"] not in (None, "末") else weekday
        )
        span = Span(span.first + timedelta(weekday), "weekend" if found["nth"] == "末" else "day")
    is_plain = span.unit == "day" and not name.startswith("last")
    return _relative(found, span, is_plain or not _is_a_stretch(text, found, grammar))


def _counted(text: _Text, found: re.Match[str], grammar: Grammar) -> Mention | None:
    """As in "3 weeks ago". "Built it in three weeks" is a duration."""
    group = found.lastindex or 0
    unit, direction = grammar.counted_meanings[group - 1]
    if direction > 0 and text.tense(found, grammar) in (None, -1) and " from " not in found[0]:
        return None
    if " from " in found[0] and text.before(found).endswith("for "):
        return None
    if found.start() == found.start(group) and _BEGINS_A_NUMBER.search(text.before(found)):
        return None  # the end of a longer number
    count = direction * (grammar.counts.get(found[group]) or int(found[group]))
    if unit in ("month", "year", "decade"):
        span = stepped(
            text.today, unit.replace("decade", "year"), count * (10 if unit == "decade" else 1)
        )
    else:
        span = stepped(text.today, "day", count * _DAYS[unit])
    middle, slack = (text.today + timedelta(count * _DAYS[unit])).toordinal(), _DAYS[unit] // 2
    period = Period(max(1, middle - slack), min(date.max.toordinal(), middle + slack))
    return Mention(*found.span(), span, period, True, "few" not in found[group])


def _stepped(text: _Text, found: re.Match[str], grammar: Grammar) -> Mention | None:
    """As in "last Friday" and "next March"."""
    words, step = grammar.words, found["step"]
    direction = words.directions[found["direction"]]
    is_sure = not _is_a_stretch(text, found, grammar)
    if step in _ALSO_WORDS and (direction == 0 or step in words.weekdays):
        is_sure = False
        if not _ENDS_A_DATE.match(text.flat, found.end()):
            return None
    if step in words.weekdays:
        if direction == 0 and text.tense(found, grammar) == -1:
            direction = -1 if words.weekdays[step] != text.today.weekday() else 0
        span = nearest_weekday(text.today, words.weekdays[step], direction)
    elif step in words.months:
        if re.match(r",? \d", text.flat[found.end() : found.end() + 3]):
            return None  # "last March 3rd"
        span = nearest_month(text.today, words.months[step], direction)
    else:
        is_over = step not in words.units and direction == 0 and text.today.weekday() < 5
        direction -= is_over and text.tense(found, grammar) == -1
        span = stepped(text.today, words.units.get(step, "weekend"), direction)
    return _relative(found, span, is_sure)


def _weekday(text: _Text, found: re.Match[str], grammar: Grammar) -> Mention | None:
    """As in "on Sunday", where only the tense says which one."""
    name = found["weekday"]
    if name in _ALSO_WORDS or _NAMES_THE_DAY.match(text.flat, found.end()):
        return None
    following = text.flat[found.end() : found.end() + 16].lstrip(", ").split(" ")[0]
    if following in grammar.words.directions or following in grammar.words.full_months:
        return None
    if not (tense := text.tense(found, grammar)):
        return None
    return _relative(found, nearest_weekday(text.today, grammar.words.weekdays[name], tense))


def _calendar(text: _Text, found: re.Match[str], grammar: Grammar) -> Mention | None:
    parts = found.groupdict()
    name = parts.get("month") or ""
    if season := parts.get("season"):
        span = Span(date(int(found["year"]), SEASONS[season], 1), "season")
        return Mention(*found.span(), span, span.period, False)
    if not name and _COUNTS_SOMETHING.match(text.flat, found.end()):
        return None  # "in 2000 words"
    is_short = name and name not in grammar.words.full_months
    if is_short and grammar.language != "en" and not parts.get("year"):
        return None
    if (
        name in _ALSO_WORDS
        and parts.get("day")
        and not any(map(parts.get, ("year", "ordinal", "of")))
    ):
        is_led = _LEADS_TO_A_DATE.search(text.before(found)) and found.start() > 0
        if not (is_led or _ENDS_A_DATE.match(text.flat, found.end())):
            return None  # "the top 3 may differ"
    mention = _dated(text, found, grammar.words.months.get(name, 0), grammar)
    is_doubtful = parts.get("within") in ("of", "from") or (parts.get("within") and is_short)
    return mention._replace(is_sure=not is_doubtful)


def _dated(text: _Text, found: re.Match[str], month: int, grammar: Grammar | None) -> Mention:
    parts, today = found.groupdict(), text.today
    day, year = int(parts.get("day") or 1), int(parts.get("year") or 0)
    unit = "day" if parts.get("day") else "month" if parts.get("month") else "year"
    month = 1 if unit == "year" else month
    is_sure = not (parts.get("either_way") and day != month and max(day, month) <= 12)
    if parts.get("either_way") and month > 12:
        day, month = month, day
    span = Span(date(year or today.year, month, day), unit)
    if year:
        return Mention(*found.span(), span, span.period, False, is_sure)
    ahead = (span.first - stepped(today, unit, 0).first).days
    is_booked = unit == "day" and text.before(found).endswith((" for ", " for the "))
    is_booked &= not 2 * NEAR_DAYS - 365 < ahead < 0
    tense = 1 if is_booked else text.tense(found, grammar) or 0
    searched = Span(date(today.year - (month > today.month + 2 and tense < 1), month, day), unit)
    if ahead * tense < (-NEAR_DAYS if unit == "day" else 0):
        span = Span(span.first.replace(year=today.year + tense), unit)
        if abs((span.first - today).days) <= 2 * NEAR_DAYS:  # across the new year
            searched = span
    return Mention(*found.span(), span, searched.period, False, lacks_year=True)


_READERS: dict[str, Callable[[_Text, re.Match[str], Grammar], Mention | None]] = {
    "named": _named,
    "counted": _counted,
    "stepped": _stepped,
    "weekday": _weekday,
    "calendar": _calendar,
}
