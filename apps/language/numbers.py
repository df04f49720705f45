"""Numbers as people write them: "1.200,50", "15k", "forty-five", "3万".

The words of each language are those that Unicode's CLDR spells numbers with.
"""

import re
from collections.abc import Iterator
from decimal import Decimal
from functools import cache
from itertools import product
from typing import NamedTuple

from unicode_rbnf import RbnfEngine

from apps.language.letters import EDGE, flattened
from apps.language.lexicon import ENGLISH_STOP_WORDS

_LANGUAGES = {
    "[a-z]": "en de fr es pt it nl pl cs tr sv da ro id vi",
    "[а-я]": "ru uk",
    "[α-ω]": "el",
    "[\u0590-\u05ff]": "he",
    "[\u0600-\u06ff]": "ar",
    "[\u0900-\u097f]": "hi",
    "[\u0e00-\u0e7f]": "th",
    "[\u4e00-\u9fff]": "zh zh_Hant ja",
    "[\uac00-\ud7af]": "ko",
}
_SCALES = (10, 100, 1000, 10**4, 10**5, 10**6, 10**7, 10**8, 10**9)
_INFORMAL_SCALES = {
    "en": {"dozen": 12, "k": 1000, "grand": 1000, "lakh": 10**5, "lakhs": 10**5, "crore": 10**7}
    | {"m": 10**6, "mn": 10**6, "mln": 10**6, "million": 10**6, "bn": 10**9},
    "de": {"dutzend": 12, "tsd": 1000, "mio": 10**6, "million": 10**6, "mrd": 10**9},
    "fr": {"douzaine": 12, "douzaines": 12, "million": 10**6, "milliard": 10**9},
    "es": {"docena": 12, "docenas": 12, "millon": 10**6},
    "pl": {"tys": 1000},
    "ru": {"тыс": 1000, "к": 1000, "млн": 10**6, "млрд": 10**9},
}
_MORE_ENGLISH = {"zero": Decimal(0), "half a": Decimal("0.5"), "a half": Decimal("0.5")}
# Numbers in one language and everyday words in another, or articles. Alone they count for nothing.
_LOOK_ALIKES = ENGLISH_STOP_WORDS | set(
    "bin cent due fire sei sex tres nove en et ett un una une uno um uma o ein eine einen einer "
    "eines einem een bir ba nam tam sau chin hai tri ni pet ti otto sept mil k m к elf tie to "
    "nul null nulla khong ragu 이 일 사 오 구 한 네 세 열 만 조 공 영".split()
)
_FIGURE = (
    r"\d{1,3}(?:[ ']\d{3})+(?:[.,]\d+)?(?!\d)|\d{1,18}"
    r"(?:[.,]\d{1,18}){0,6}|(?<![\w.])\.\d{1,9}"
)
_JOINT = r"[ -]?(?:(?:and|und|y|e|et|en|og|si) )?"
_POINT_GROUPS = re.compile(r"€|r\$|\b(?:euros?|eur|kr|tl|zl|rp|reais|pesos)\b")
_ENDS_IN_A_FIGURE = re.compile(rf"\d{_JOINT}\Z")
_MONEY = re.compile(r"[$€£¥₹]|\b(?:usd|eur|gbp)\b")


class Number(NamedTuple):
    start: int
    end: int
    value: Decimal | None  # None when it can be read in two ways


class _Words(NamedTuple):
    values: dict[str, int | Decimal]
    scales: dict[str, int]
    part: re.Pattern[str]
    run: re.Pattern[str]


def number_in(text: str) -> int | float | None:
    """The text's one number; None when it has none, or several as a range does."""
    found = _numbers(text)
    if len(found) > 1:  # "one" and the like beside a figure are only words
        found = [it for it in found if re.search(r"\d", text[it.start : it.end])]
    if len(found) != 1 or (value := found[0].value) is None:
        return None
    if re.search(r"(?<!\w)(?:[-−]|minus )[$€£]?\Z", text[: found[0].start]):
        value = -value
    return int(value) if value == int(value) else float(value)


def numbers_in(text: str) -> set[float]:
    return {float(it.value) for it in _numbers(text) if it.value is not None}


@cache
def spelled(language: str, most: int) -> dict[str, int]:
    """Every flattened form of the numbers from 1 to `most`."""
    engine = RbnfEngine.for_language(language)
    return {form: number for number in range(1, most + 1) for form in _forms(engine, number)}


def _numbers(text: str) -> list[Number]:
    """Where languages read the same place differently, the one that reads most of it wins."""
    flat = flattened(text)
    languages = [
        it
        for script, names in _LANGUAGES.items()
        if re.search(script, flat)
        for it in names.split()
    ]
    readings = [it for language in languages or ["en"] for it in _read(text, flat, language)]
    found: list[Number] = []
    for number in sorted(readings, key=lambda it: (it.start, -it.end)):
        if not found or number.start >= found[-1].end:
            found.append(number)
    return found


def _read(text: str, flat: str, language: str) -> Iterator[Number]:
    words = _words(language)
    for run in words.run.finditer(flat):
        if run[0] in _LOOK_ALIKES and (language == "en" or run[0].isascii() or run[0] != flat):
            continue
        start, end = run.start(), run.start()
        terms: list[Decimal] = []
        for part in words.part.finditer(flat, *run.span()):
            scale = words.scales.get(part[0])
            if scale and _is_a_unit(text, part, scale):
                break
            if scale:
                smaller = [term for term in terms if term < scale]
                terms = [*terms[: len(terms) - len(smaller)], (sum(smaller) or Decimal(1)) * scale]
            else:
                value = words.values[part[0]] if part[0] in words.values else _figure(part, flat)
                if value is None:
                    yield Number(*part.span(), None)
                    break
                if terms and not _adds_to(terms[-1], Decimal(value), part):
                    yield Number(start, end, Decimal(sum(terms)))
                    start, terms = part.start(), []
                terms.append(Decimal(value))
            end = part.end()
        if terms:
            yield Number(start, end, Decimal(sum(terms)))


def _is_a_unit(text: str, scale_word: re.Match[str], scale: int) -> bool:
    """As in "2 m", "50 cent" and "3 grand kids"."""
    start = scale_word.start()
    if scale_word[0] == "grand":
        return bool(re.match(r"[ -](?!a |an |per |for |or )\w", text[scale_word.end() :][:6]))
    if scale_word[0] == "m":
        return text[start] != "M" and not _MONEY.search(
            scale_word.string, max(0, start - 20), start + 6
        )
    return scale == 100 and scale_word[0].isascii() and _follows_a_figure(scale_word)


def _adds_to(last: Decimal, value: Decimal, part: re.Match[str]) -> bool:
    """Tell "forty five" and "3万5000" from "four five" and "10-5"."""
    before = part.string[part.start() - 1]
    if part[0][0].isdigit() and (before.isascii() or before.isdigit()):
        return False
    if not part[0][0].isdigit() and _follows_a_figure(part):
        return False
    return value < 1 or (value < last and last % 10 ** len(str(int(value))) == 0)


def _follows_a_figure(part: re.Match[str]) -> bool:
    return bool(_ENDS_IN_A_FIGURE.search(part.string, max(0, part.start() - 8), part.start()))


def _figure(part: re.Match[str], flat: str) -> Decimal | None:
    figure = re.sub("[ ']", "", part[0])
    if re.fullmatch(r"[1-9]\d{0,2}\.\d{3}", figure):  # 1.200 is large in Berlin and small in Boston
        nearby = max(0, part.start() - 6), part.end() + 8
        return Decimal(figure.replace(".", "")) if _POINT_GROUPS.search(flat, *nearby) else None
    for group, point in (",.", ".,"):
        grouped = rf"[1-9]\d{{0,2}}(?:[{group}]\d{{2,3}})*[{group}]\d{{3}}(?:[{point}]\d+)?"
        if re.fullmatch(grouped, figure):
            return Decimal(figure.replace(group, "").replace(point, "."))
    return Decimal(figure.replace(",", ".")) if re.fullmatch(r"\d*[.,]?\d+", figure) else None


@cache
def _words(language: str) -> _Words:
    engine = RbnfEngine.for_language(language)
    scales = dict(_INFORMAL_SCALES.get(language, {}))
    counts = spelled(language, 99)
    for scale, count in product(_SCALES, (3, 5)):
        # What is left of "three thousand" without the count, unless it is "ten" and "thousand".
        for form, name in product(_forms(engine, count * scale), _forms(engine, count)):
            rest = form.removeprefix(name).strip()
            smaller = tuple(it for it in scales if len(it) > 1 or not it.isascii())
            is_a_word = rest != form and " " not in rest and not rest.endswith(smaller)
            if is_a_word and (scale > 10 or len(rest) == 1):
                scales.setdefault(rest, scale)
    rounds = (*range(100, 1000, 100), 1000, 2000, 10**6)
    values: dict[str, int | Decimal] = {
        form: number for number in rounds for form in _forms(engine, number) if " " not in form
    }
    values |= counts | (_MORE_ENGLISH if language == "en" else {})
    names = "|".join(map(re.escape, sorted({*values, *scales}, key=len, reverse=True)))
    part = f"(?:{_FIGURE}|{names})"
    run = re.compile(rf"{EDGE}(?<![a-z\d]){part}(?:{_JOINT}{part}){{0,12}}{EDGE}", re.A)
    return _Words(values, scales, re.compile(part, re.A), run)


def _forms(engine: RbnfEngine, number: int) -> set[str]:
    forms = engine.format_number(number).text_by_ruleset.values()
    flat = {flattened(re.sub("[\u00ad\u200b]", "", form)) for form in forms}
    return flat | {form.replace("-", " ") for form in flat}
