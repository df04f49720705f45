"""The looks and list numbers that an OpenDocument file's styles give its text."""

import re

from ...archives import Element, attribute, number, tag
from ...lettering import Look
from ...lists import bullet, numeral

MOST_INHERITANCE = 20


class Styles:
    def __init__(self, *roots: Element) -> None:
        self._styles: dict[tuple[str, str], Element] = {}
        self._inherited: dict[tuple[str, str], dict[str, str]] = {}
        self._lists: dict[str, Element] = {}
        self._fonts: dict[str, str] = {}
        self.outline: Element | None = None
        for root in roots:
            for each in root.iter("{*}style", "{*}list-style", "{*}outline-style", "{*}font-face"):
                name = attribute(each, "name")
                if tag(each) == "style":
                    self._styles[attribute(each, "family"), name] = each
                elif tag(each) == "list-style":
                    self._lists[name] = each
                elif tag(each) == "font-face":
                    self._fonts[name] = attribute(each, "font-family", name)
                else:
                    self.outline = each

    def properties(self, family: str, name: str, depth: int = 0) -> dict[str, str]:
        style = self._styles.get((family, name))
        if style is None or depth > MOST_INHERITANCE:
            return {}
        if (family, name) not in self._inherited:
            own = {
                key.rpartition("}")[2]: it for each in [style, *style] for key, it in each.items()
            }
            parent = self.properties(family, own.get("parent-style-name", ""), depth + 1)
            self._inherited[family, name] = parent | own
        return self._inherited[family, name]

    def look(self, family: str, name: str, outer: Look) -> Look:
        found = self.properties(family, name)
        if "display" in found:
            outer = outer._replace(hidden=found["display"] == "none")
        if "text-line-through-style" in found:
            outer = outer._replace(struck=found["text-line-through-style"] != "none")
        if position := found.get("text-position"):
            is_level = re.match(r"-?0+(\.0*)?%", position)
            is_lowered = position.startswith(("sub", "-"))
            outer = outer._replace(shift=0 if is_level else -1 if is_lowered else 1)
        if font := found.get("font-name") or found.get("font-family"):
            outer = outer._replace(font=self._fonts.get(font, font))
        return outer

    def of_list(self, name: str) -> Element | None:
        return self._lists.get(name)


def level_of(style: Element | None, depth: int) -> Element | None:
    levels = () if style is None else style
    return next((each for each in levels if attribute(each, "level") == str(depth + 1)), None)


def start_of(style: Element | None, depth: int) -> int:
    return number(attribute(level_of(style, depth), "start-value"), 1)


def marker(style: Element | None, depth: int, counts: dict[int, int]) -> str:
    level = level_of(style, depth)
    if level is not None and (sign := attribute(level, "bullet-char")):
        font = level.find("{*}text-properties")
        return bullet(sign, attribute(font, "font-name") or attribute(font, "font-family"))
    if not attribute(level, "num-format"):
        return ""
    first = max(depth + 1 - number(attribute(level, "display-levels"), 1), 0)
    numerals = (
        numeral(counts[at], attribute(level_of(style, at), "num-format"))
        for at in range(first, depth + 1)
    )
    return attribute(level, "num-prefix") + ".".join(numerals) + attribute(level, "num-suffix")
