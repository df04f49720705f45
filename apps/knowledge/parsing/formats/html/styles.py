"""The part of CSS that changes what a page says: what is hidden, struck out, raised or numbered."""

import re
from collections import defaultdict
from collections.abc import Iterator
from typing import Any

import cssselect
import tinycss2
from lxml import etree

from ...archives import Element
from ...lettering import Look

Style = dict[str, str]

PROPERTIES = set(
    "display visibility opacity font-size font-family text-decoration text-decoration-line "
    "vertical-align list-style list-style-type max-height overflow position left color "
    "background background-color".split()
)
ZERO = re.compile(r"0*\.?0+[a-z%]*")
STRUCK = ("s", "strike", "del")
SHIFTS = {"sup": 1, "super": 1, "sub": -1}
MOST_RULES = 2000


class Styles:
    def __init__(self, root: Element, linked: list[str]) -> None:
        sheets = [*linked, *(each.text or "" for each in root.iter("style") if _is_shown(each))]
        rules = [rule for sheet in sheets for rule in _rules(tinycss2.parse_stylesheet(sheet))]
        self._styles: dict[Element, Style] = defaultdict(dict)
        names = {*" ".join(root.xpath("//@class | //@id")).split()}
        rules = [rule for rule in rules if _may_match(rule[0], names)][:MOST_RULES]
        for selector, style in sorted(rules, key=lambda rule: rule[0].specificity()):
            for element in _matches(root, selector):
                self._styles[element] |= style
        self._openable = {*" ".join(root.xpath("//@aria-controls")).split()}

    def of(self, element: Element) -> Style:
        own = element.get("style")
        return self._styles.get(element, {}) | (_declarations(own) if own else {})

    def is_hidden(self, element: Element, style: Style) -> bool:
        """A tab or a fold that a click opens is part of what the page says."""
        if element.tag in ("html", "body") or element.get("id") in self._openable:
            return False
        if element.get("role") == "tabpanel":
            return False
        background = style.get("background-color") or style.get("background")
        return bool(
            element.get("hidden") not in (None, "until-found")
            or style.get("display") == "none"
            or ZERO.fullmatch(style.get("opacity", ""))
            or (ZERO.fullmatch(style.get("max-height", "")) and style.get("overflow") == "hidden")
            or ("position" in style and re.match(r"-\d{4}", style.get("left", "")))
            or (background not in (None, "inherit", "initial") and background == style.get("color"))
        )


def look_of(element: Element, style: Style, outer: Look) -> Look:
    if not style and element.tag not in (*STRUCK, *SHIFTS, "font"):
        return outer
    hidden = outer.hidden
    if "font-size" in style:
        hidden = bool(ZERO.fullmatch(style["font-size"]))
    if "visibility" in style and element.tag not in ("html", "body"):
        hidden = style["visibility"] in ("hidden", "collapse")
    lines = style.get("text-decoration", "") + style.get("text-decoration-line", "")
    return Look(
        hidden,
        outer.struck or element.tag in STRUCK or "line-through" in lines,
        SHIFTS.get(style.get("vertical-align", ""), SHIFTS.get(element.tag, outer.shift)),
        (style.get("font-family") or element.get("face") or outer.font).partition(",")[0],
    )


def _is_shown(sheet: Element) -> bool:
    return sheet.get("media", "all").strip().lower() in ("", "all", "screen")


def _rules(nodes: list[Any]) -> Iterator[tuple[Any, Style]]:
    """Rules for print, or for screens of some sizes, say nothing of what everyone sees."""
    for node in nodes:
        if node.type == "qualified-rule" and (style := _declarations(node.content)):
            try:
                selectors = cssselect.parse(tinycss2.serialize(node.prelude))
            except cssselect.SelectorError:
                continue
            yield from ((each, style) for each in selectors if not each.pseudo_element)
        elif node.type == "at-rule" and node.lower_at_keyword == "media" and node.content:
            inner = list(_rules(tinycss2.parse_rule_list(node.content)))
            medium = tinycss2.serialize(node.prelude).strip().lower()
            if medium in ("all", "screen"):
                yield from inner
            elif "print" not in medium:  # What some screens show is not hidden.
                shown = (rule for rule in inner if rule[1].get("display", "none") != "none")
                yield from ((each, {"display": "block"}) for each, _ in shown)


def _declarations(source: Any) -> Style:
    return {
        each.lower_name: tinycss2.serialize(each.value).strip().lower()
        for each in tinycss2.parse_declaration_list(source)
        if each.type == "declaration" and each.lower_name in PROPERTIES
    }


def _may_match(selector: Any, names: set[str]) -> bool:
    """`names` are the page's classes and ids, which rule out most selectors at no cost."""
    written = selector.canonical()
    is_simple = not set(written) & set("([\\")
    return not is_simple or names.issuperset(re.findall(r"[.#]([\w-]+)", written))


def _matches(root: Element, selector: Any) -> list[Element]:
    try:
        return list(root.xpath(cssselect.HTMLTranslator().selector_to_xpath(selector)))
    except (cssselect.SelectorError, etree.XPathError):
        return []
