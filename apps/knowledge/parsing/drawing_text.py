"""The text of a shape on a slide or a sheet, which Office writes as DrawingML."""

import re
from collections.abc import Iterator

from . import equations
from .archives import Element, attribute, number, tag
from .lettering import PLAIN, PRIVATE, Look, Run, in_font, shown
from .lists import bullet, marked, numeral

NUMERALS = {"alphaLc": "a", "alphaUc": "A", "romanLc": "i", "romanUc": "I"}
PUNCTUATION = {"ParenBoth": "({})", "ParenR": "{})", "Plain": "{}"}
SCHEME = re.compile("(alphaLc|alphaUc|romanLc|romanUc|arabic)?(.*)")
BULLETS = ("buAutoNum", "buChar", "buBlip", "buNone")


def text_of(body: Element, inherited: Element | None = None) -> str:
    lines = []
    counts: dict[int, int] = {}
    started: dict[int, tuple[str, int]] = {}  # how each level is being counted
    for paragraph in body.iter("{*}p"):
        text = shown(_runs(paragraph))
        own = paragraph.find("{*}pPr")
        level = number(attribute(own, "lvl"), 0, 8)
        path = f"{{*}}lstStyle/{{*}}lvl{level + 1}pPr"
        styles = [own, body.find(path), None if inherited is None else inherited.find(path)]
        signs = [it for style in styles if style is not None for it in style if tag(it) in BULLETS]
        if not paragraph.findall("{*}r"):
            pass  # An empty line has no number.
        elif signs and tag(signs[0]) == "buAutoNum":
            scheme, start = signs[0].get("type", ""), number(signs[0].get("startAt"), 1)
            if started.get(level) != (scheme, start):
                counts.pop(level, None)
            started = {at: how for at, how in started.items() if at < level}
            started[level] = scheme, start
            counts[level] = counts.get(level, start - 1) + 1
            text = marked(_marker(scheme, counts[level]), text)
        else:
            started = {at: how for at, how in started.items() if at < level}
            if signs:
                font = attribute(signs[0].getparent().find("{*}buFont"), "typeface")
                text = marked(bullet(signs[0].get("char", ""), font), text)
        lines.append(text)
    return "\n".join(lines)


def _marker(scheme: str, count: int) -> str:
    kind, punctuation = SCHEME.findall(scheme)[0]
    return PUNCTUATION.get(punctuation, "{}.").format(numeral(count, NUMERALS.get(kind, "1")))


def _runs(paragraph: Element) -> Iterator[Run]:
    for element in paragraph:
        if tag(element) == "br":
            yield "\n", PLAIN
        elif tag(element) in ("r", "fld"):
            yield _run(element.findtext("{*}t") or "", element.find("{*}rPr"))
        else:
            yield from ((equations.linear(each), PLAIN) for each in element.iter("{*}oMath"))


def _run(text: str, style: Element | None) -> Run:
    if style is None:
        return text, PLAIN
    symbols = attribute(style.find("{*}sym"), "typeface")
    baseline = style.get("baseline", "0")
    is_clear = attribute(style.find("{*}solidFill/*/{*}alpha"), "val") == "0"
    return PRIVATE.sub(lambda found: in_font(found[0], symbols), text), Look(
        hidden=is_clear or (style.find("{*}noFill") is not None and style.find("{*}ln") is None),
        struck=style.get("strike", "noStrike") != "noStrike",
        shift=0 if baseline in ("0", "0%") else -1 if baseline.startswith("-") else 1,
        font=attribute(style.find("{*}latin"), "typeface"),
    )
