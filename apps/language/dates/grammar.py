"""Patterns for a language's dates, made from dateparser's locale data when they are first needed.

The library's own search takes milliseconds and reads dates into words such as "sat" and "second".
"""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import cache
from importlib.machinery import SourceFileLoader
from importlib.metadata import distribution
from typing import Any

from apps.language.letters import EDGE, flattened
from apps.language.numbers import spelled

from . import wordings
from .wordings import WORDINGS, Wording

_MONTHS = (
    "january february march april may june july august september october november december".split()
)
_WEEKDAYS = "monday tuesday wednesday thursday friday saturday sunday".split()
_CALENDAR_UNITS = ("day", "week", "month", "year")
_UNITS = (*_CALENDAR_UNITS, "fortnight", "decade")
_MEANING = re.compile(rf"(?P<ahead>in )?(?P<count>\d+|\\1) (?P<unit>{'|'.join(_UNITS)})(?: ago)?")
_LOCALE_DATA = "dateparser/data/date_translation_data"
_THEIR_COUNT = r"(\d++[.,]?\d*+)"
_SPELLERS = {"nb": "da", "zh-Hant": "zh_Hant"}
_LARGEST_SPELLED = 20
_WORD = re.compile(r"[^\W\d_]+")
_SCRIPTS = {re.compile(script): names for script, names in wordings.BY_SCRIPT.items()}
# The kinds of word without which a form is not looked for.
_NEEDS = [
    ("named", {"named"}),
    ("counted", {"unit", "frame"}),
    ("stepped", {"direction", "step"}),
    ("weekday", {"weekday"}),
    ("calendar", {"calendar"}),
]
_KINDS = {kind for _, needs in _NEEDS for kind in needs}
_NEVER = "(?!)"

YEAR = r"(?P<year>[12]\d{3})"
_LIKELY_YEAR = r"(?P<year>(?:19|20)\d\d)"  # where no day stands beside it
_DAY = r"(?P<day>[0-3]?\d)(?P<ordinal>st|nd|rd|th|er|o|\.|-?го)?"
_START, _END = (
    rf"{EDGE}(?<![\d/@_])(?<![a-z\d][.:-])",
    rf"{EDGE}(?![/@_]|(?<=\d)\d|[.:-]\d|\.[a-z])",
)


@dataclass(frozen=True)
class Vocabulary:
    """All in flattened text."""

    named: dict[str, tuple[str, int]]  # "yesterday" is ("day", -1)
    accented: dict[str, str]  # short words that are dates only with their accents
    months: dict[str, int]
    full_months: set[str]
    weekdays: dict[str, int]
    units: dict[str, str]
    directions: dict[str, int]
    templates: dict[str, tuple[str, int]]  # "# weeks ago" is ("week", -1)


@dataclass(frozen=True)
class Grammar:
    language: str
    words: Vocabulary
    wording: Wording
    counts: dict[str, int]
    forms: dict[str, list[re.Pattern[str]]]
    counted_meanings: list[tuple[str, int]]  # by the number of the group that holds the count


def grammars_for(flat: str) -> Iterator[tuple[Grammar, set[str]]]:
    """The languages in which the text may hold a date, each with the forms to look for."""
    telling = _telling_words()
    kinds: dict[str, set[str]] = {"en": {"calendar"}} if re.search(r"(?:19|20)\d\d", flat) else {}
    for word in telling.keys() & _WORD.findall(flat):
        for language, kind in telling[word]:
            kinds.setdefault(language, set()).add(kind)
    for script, languages in () if flat.isascii() else _SCRIPTS.items():
        kinds |= dict.fromkeys(languages if script.search(flat) else (), _KINDS)
    for language in filter(kinds.get, WORDINGS):
        if forms := {form for form, needs in _NEEDS if needs <= kinds[language]}:
            yield _grammar(language), forms


def whole(pattern: str) -> re.Pattern[str]:
    return re.compile(f"{_START}(?:{pattern}){_END}")


@cache
def _telling_words() -> dict[str, set[tuple[str, str]]]:
    """The language and kind of each word that a date needs. Of a phrase, its longest word."""
    telling: dict[str, set[tuple[str, str]]] = {}
    by_script = {name for names in wordings.BY_SCRIPT.values() for name in names}
    english = _vocabulary("en").months
    for language in (it for it in WORDINGS if it not in by_script):
        words, is_english = _vocabulary(language), language == "en"
        frames = {it for template in words.templates for it in _WORD.findall(template)}
        kinds: dict[str, Iterable[str]] = {
            "named": words.named,
            # English reads "3. April 2024" as well as German does.
            "calendar": english if is_english else words.full_months - english.keys(),
            "weekday": words.weekdays,
            "unit": words.units,
            "frame": (frames | {"now", "back", "from"} if is_english else frames)
            - words.units.keys(),
            "direction": words.directions,
            "step": _steps(words),
        }
        for kind, phrases in kinds.items():
            for phrase in phrases:
                word = max(_WORD.findall(phrase), key=len, default="")
                telling.setdefault(word, set()).add((language, kind))
    return telling


def _steps(words: Vocabulary) -> list[str]:
    """What may follow "last" and "next"."""
    units = [it for it, unit in words.units.items() if unit in _CALENDAR_UNITS[1:] and len(it) > 2]
    return [*words.weekdays, *words.full_months, *wordings.WEEKENDS.split("|"), *units]


def _locale_data(language: str) -> dict[str, Any]:
    """Read by itself, because importing the package costs each process 5 MB."""
    path = distribution("dateparser").locate_file(f"{_LOCALE_DATA}/{language}.py")
    module: dict[str, Any] = {}
    exec(SourceFileLoader(language, str(path)).get_code(language) or "", module)
    return module["info"]


@cache
def _vocabulary(language: str) -> Vocabulary:
    data, wording = _locale_data(language), WORDINGS[language]
    meanings = _relative_meanings(data)
    named = {it: to for it, to in meanings.items() if "#" not in it and to[0] in _CALENDAR_UNITS}
    named |= {it: ("day", days) for it, days in wordings.MORE_DAYS.get(language, {}).items()}
    months = {flattened(it): number for number, key in enumerate(_MONTHS, 1) for it in data[key]}
    months = {
        it: number for it, number in months.items() if len(it) > 2 and not re.search(r"\d", it)
    }
    if language == "ru":  # "в марте"
        months |= {f"{it[:-1]}е": number for it, number in months.items() if it[-1] in "ая"}
    weekdays = {flattened(it): number for number, key in enumerate(_WEEKDAYS) for it in data[key]}
    shortest = {"en": 3, "zh": 2, "zh-Hant": 2}.get(language, 5)
    full = _longest(data, [*_MONTHS, *_WEEKDAYS])
    units = {flattened(it): unit for unit in _UNITS for it in data.get(unit, ())}
    units |= wordings.MORE_UNITS.get(language, {})
    sides = ((wording.last, -1), (wording.this, 0), (wording.next, 1))
    return Vocabulary(
        named={flattened(it): meant for it, meant in named.items()},
        accented={flattened(it): it for it in named if len(it) < 6 and flattened(it).isascii()},
        months=months,
        full_months={it for it in months if len(it) > 4 or it in full},
        weekdays={it: day for it, day in weekdays.items() if len(it) >= shortest or it in full},
        units={it: unit for it, unit in units.items() if len(it) > 1 or it > "\u3000"},
        directions={it: step for words, step in sides for it in flattened(words).split("|") if it},
        templates={
            flattened(it): to for it, to in meanings.items() if "#" in it and "\\" not in it
        },
    )


def _relative_meanings(data: dict[str, Any]) -> dict[str, tuple[str, int]]:
    """Without words that go both ways, as Hindi's for yesterday and tomorrow does."""
    meanings: dict[str, set[tuple[str, int]]] = {}
    for key, phrases in (data["relative-type"] | data["relative-type-regex"]).items():
        if meant := _MEANING.fullmatch(key):
            count = int(meant["count"].lstrip("\\")) * (1 if meant["ahead"] else -1)
            for phrase in set(phrases) - wordings.NOT_DATES:
                template = phrase.replace(_THEIR_COUNT, "#").replace("s?", "s")
                meanings.setdefault(template, set()).add((meant["unit"], count))
    return {phrase: min(meant) for phrase, meant in meanings.items() if len(meant) == 1}


def _longest(data: dict[str, Any], keys: Iterable[str]) -> set[str]:
    return {flattened(max(data[key], key=len)) for key in keys}


@cache
def _grammar(language: str) -> Grammar:
    words, wording, is_english = _vocabulary(language), WORDINGS[language], language == "en"
    counts = spelled(_SPELLERS.get(language, language), _LARGEST_SPELLED)
    counts = counts | (wordings.ENGLISH_COUNTS | {"thirty": 30} if is_english else {})
    templates = _inflected(words)
    if is_english:
        templates |= {f"# {unit}s? from (?:now|today)": (unit, 1) for unit in _UNITS}
        templates |= {f"# {unit}s? back(?! to)": (unit, -1) for unit in _UNITS}
    count = rf"(\d{{1,3}}|{_either(counts)})"
    weekday, direction = _either(words.weekdays), f"(?P<direction>{_either(words.directions)})"
    step = f"(?P<step>{_either(_steps(words))})"
    on = f"(?P<on>{_either(flattened(wording.on).split('|'))}) " if wording.on else ""
    forms = {
        "named": [
            rf"(?P<named>{_either(words.named)})(?:(?:,? (?:on |am )?|の)?(?P<weekday>{weekday})"
            r"|(?<=[周週])(?P<nth>[一二三四五六日末])(?![直起个些样次]))?"
        ],
        "counted": ["|".join(it.replace("#", count) for it in templates) or _NEVER],
        "stepped": [f"{direction} ?{step}", *([] if is_english else [f"{step} ?{direction}"])],
        "weekday": [f"{on}(?P<weekday>{weekday})"] if wording.past else [],
        "calendar": _calendar_forms(words, wording, is_english),
    }
    compiled = {name: list(map(whole, patterns)) for name, patterns in forms.items()}
    return Grammar(language, words, wording, counts, compiled, list(templates.values()))


def _inflected(words: Vocabulary) -> dict[str, tuple[str, int]]:
    """Each template with every form of its unit. One that is only a unit is a duration."""
    patterns = {}
    for template, (unit, direction) in words.templates.items():
        forms = _either(it for it, meant in words.units.items() if meant == unit)
        before, *after = re.split(f"{EDGE}(?:{forms}){EDGE}", template, maxsplit=1)
        if after and _WORD.search(before + after[0]):
            patterns[f"{before}(?:{forms}){after[0]}"] = unit, direction
    return dict(sorted(patterns.items(), key=lambda it: -len(it[0])))


def _calendar_forms(words: Vocabulary, wording: Wording, is_english: bool) -> list[str]:
    month = rf"(?P<month>{_either(words.months)}){EDGE}"
    within = rf"(?P<within>{_either(flattened(wording.within).split('|'))})[ -]"
    month_alone = _either(words.months if is_english else words.full_months)
    year = rf"\.?,?[ -]?(?:of |del? )?{YEAR}"
    forms = [
        rf"{_DAY}[ -]?(?P<of>of |de )?{month}(?:{year})?",
        rf"{month}{year.replace(YEAR, _LIKELY_YEAR)}",
        rf"{within}(?P<month>{month_alone})(?!'s|\.?,? (?:of "
        rf"|del? )?\d| (?:{_either(words.directions)})\b)",
        rf"{within}{_LIKELY_YEAR}(?![-/.]\d)",
    ]
    if is_english:
        forms.append(rf"{month}\.? (?:the )?{_DAY}(?<!\.)(?:-\d\d?)?(?:,? ?{YEAR})?")
        forms.append(rf"(?P<season>{'|'.join(wordings.SEASONS)}),? (?:of )?{YEAR}")
    return forms


def _either(phrases: Iterable[str]) -> str:
    ordered = sorted(set(filter(None, phrases)), key=lambda it: (-len(it), it))
    return "|".join(re.escape(it).replace(r"\ ", " ") for it in ordered) or _NEVER
