"""The looks and list numbers that a Word file's styles give its text."""

import re
from collections import defaultdict

from ...archives import Element, attribute, number, tag
from ...lettering import Look
from ...lists import Counters, bullet, numeral

Properties = dict[str, Element]

HEADING_STYLE = re.compile(r"heading ([1-9])", re.IGNORECASE)
NUMERALS = {
    "lowerLetter": "a",
    "upperLetter": "A",
    "lowerRoman": "i",
    "upperRoman": "I",
    "decimalZero": "01",
}
MOST_INHERITANCE = 20
DEEPEST_LEVEL = 8
RAISED_HALF_POINTS = 4  # A smaller nudge only lines text up.


def value(element: Element | None, path: str = "") -> str:
    return attribute(element.find(path) if path and element is not None else element, "val")


def is_on(switch: Element | None) -> bool:
    return switch is not None and value(switch) not in ("0", "false", "off")


class Styles:
    def __init__(self, root: Element) -> None:
        self._styles = {attribute(each, "styleId"): each for each in root.iterfind("{*}style")}
        self._inherited: dict[tuple[str, str], Properties] = {}

    def of_paragraph(self, paragraph: Element) -> Properties:
        own = _properties(paragraph.find("{*}pPr"))
        return self._of_style(value(own.get("pStyle")), "pPr") | own

    def heading_level(self, paragraph: Properties) -> int:
        """Zero for body text. Style names are English in every language's Word."""
        name = value(self._styles.get(value(paragraph.get("pStyle"))), "{*}name")
        if found := HEADING_STYLE.fullmatch(name):
            return int(found[1])
        return (number(value(paragraph.get("outlineLvl")), 9, most=9) + 1) % 10

    def look(self, run: Element | None, paragraph: Properties, *, on_white: bool) -> Look:
        """`run` holds a run's own properties."""
        own = _properties(run)
        found = self._of_style(value(paragraph.get("pStyle")), "rPr")
        found = found | self._of_style(value(own.get("rStyle")), "rPr") | own
        if not found:
            return Look()
        is_shaded = "highlight" in found or any(
            attribute(each.get("shd"), "fill", "auto").upper() not in ("AUTO", "FFFFFF")
            for each in (found, paragraph)
        )
        is_blank = on_white and value(found.get("color")).upper() == "FFFFFF" and not is_shaded
        position = value(found.get("position"))
        nudge = number(position.lstrip("-"), 0) >= RAISED_HALF_POINTS and "sz" in own
        shifts = {"superscript": 1, "subscript": -1}
        return Look(
            hidden=is_on(found.get("vanish")) or is_blank or value(found.get("sz")) in ("1", "2"),
            struck=is_on(found.get("strike")) or is_on(found.get("dstrike")),
            shift=shifts.get(value(found.get("vertAlign")), nudge * (-1 if "-" in position else 1)),
            font=attribute(found.get("rFonts"), "ascii"),
        )

    def _of_style(self, name: str, kind: str, depth: int = 0) -> Properties:
        if name not in self._styles or depth > MOST_INHERITANCE:
            return {}
        if (name, kind) not in self._inherited:
            style = self._styles[name]
            parent = self._of_style(value(style, "{*}basedOn"), kind, depth + 1)
            self._inherited[name, kind] = parent | _properties(style.find(f"{{*}}{kind}"))
        return self._inherited[name, kind]


class Numbering:
    """Lists that share a definition count on from one another, unless one restarts."""

    def __init__(self, root: Element) -> None:
        definitions = root.findall("{*}abstractNum")
        self._definitions = {attribute(each, "abstractNumId"): each for each in definitions}
        self._of_style = {value(each, "{*}styleLink"): each for each in definitions}
        self._lists = {attribute(each, "numId"): each for each in root.iterfind("{*}num")}
        self._counters: dict[Element, Counters] = defaultdict(Counters)
        self._restarted: set[Element] = set()

    def next_marker(self, paragraph: Properties) -> str:
        found = self._lists.get(value(paragraph.get("numId")))
        definition = self._definitions.get(value(found, "{*}abstractNumId"))
        if found is None or definition is None:
            return ""
        if linked := value(definition, "{*}numStyleLink"):
            definition = self._of_style.get(linked, definition)
        levels = {
            _depth(each): each for each in [*definition.iter("{*}lvl"), *found.iter("{*}lvl")]
        }
        depth = number(value(paragraph.get("ilvl")), 0, DEEPEST_LEVEL)
        starts = {at: number(value(level, "{*}start"), 1) for at, level in levels.items()}
        counters = self._counters[definition]
        for restart in found.iterfind("{*}lvlOverride/{*}startOverride"):
            at = _depth(restart.getparent())
            starts[at] = number(value(restart), 1)
            if at == depth and restart not in self._restarted:
                self._restarted.add(restart)
                counters.counts.pop(at, None)
        counters.advance(depth, lambda at: starts.get(at, 1))
        return _marker(levels, depth, counters.counts) if depth in levels else ""


def _marker(levels: dict[int, Element], depth: int, counts: dict[int, int]) -> str:
    level = levels[depth]
    pattern = value(level, "{*}lvlText")
    if value(level, "{*}numFmt") == "bullet":
        return bullet(pattern, attribute(level.find("{*}rPr/{*}rFonts"), "ascii"))

    def count_at(found: re.Match[str]) -> str:
        at = int(found[1]) - 1
        kind = "" if is_on(level.find("{*}isLgl")) else value(levels.get(at), "{*}numFmt")
        return "" if kind == "none" else numeral(counts.get(at, 1), NUMERALS.get(kind, "1"))

    return re.sub("%([1-9])", count_at, pattern[:100])


def _depth(level: Element) -> int:
    return number(attribute(level, "ilvl"), 0)


def _properties(element: Element | None) -> Properties:
    if element is None:
        return {}
    return {tag(each): each for each in [*element, *element.iterfind("{*}numPr/*")]}
