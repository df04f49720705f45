"""Puts a line of Arabic or Hebrew from a PDF in reading order.

A PDF stores glyphs as they are drawn. PDFium's guess at their order reverses some words, the
letters of ligatures, and runs of Latin words, so the order is rebuilt from where glyphs stand.
"""

import re
import unicodedata
from bisect import bisect
from itertools import groupby
from statistics import median
from typing import NamedTuple

LETTER = re.compile("[\u0590-\u065f\u066e-\u06ef\u06fa-\u08ff\ufb1d-\ufdff\ufe70-\ufefc]")
# Over one letter a glyph: R and L for the two directions, N for a digit, S for a number's
# sign or separator, and a space for what takes the direction of its surroundings.
LEFT_TO_RIGHT_RUN = re.compile("N*L(?:[^R]*[LN])?|N(?:S?N)*")
RIGHT_TO_LEFT_RUN = re.compile("R(?:[^L]*R)?")
# Letters of one word stand closer than this share of a space, or failing that of the line's height.
SHARE_OF_SPACE = 0.8
SHARE_OF_HEIGHT = 0.17
# Ligatures that PDFium spells forwards when the font names them by their own code point.
SPELT_FORWARDS = {"لا", "لأ", "لإ", "لآ", "الله"}
MIRRORED = str.maketrans("()[]{}", ")(][}{")


class Glyph(NamedTuple):
    text: str
    left: float
    bottom: float
    right: float
    top: float

    @property
    def centre(self) -> float:
        return (self.left + self.right) / 2


def in_reading_order(line: list[Glyph]) -> str:
    as_given = "".join(glyph.text for glyph in line)
    drawn = [glyph for glyph in line if not glyph.text.isspace() or glyph.right - glyph.left > 0.5]
    if not LETTER.search(as_given) or not _is_level(drawn):
        return as_given
    gap = _word_gap(drawn)
    shown = _left_to_right(_join_latin_words(_join_ligatures(drawn), gap), gap)
    kinds = "".join(map(_kind, shown))
    if kinds.count("R") * 2 >= sum(len(text) for text in shown if _kind(text) == "L"):
        return _mend_brackets(" ".join("".join(_read_leftwards(shown)).split()))
    for run in RIGHT_TO_LEFT_RUN.finditer(kinds):
        shown[run.start() : run.end()] = _read_leftwards(shown[run.start() : run.end()])
    return " ".join("".join(shown).split())


def _is_level(glyphs: list[Glyph]) -> bool:
    """False for rotated text, where left and right say nothing about the order."""
    tallest = max(glyph.top - glyph.bottom for glyph in glyphs)
    return max(glyph.top for glyph in glyphs) - min(glyph.bottom for glyph in glyphs) <= 2 * tallest


def _join_ligatures(glyphs: list[Glyph]) -> list[Glyph]:
    """The letters of a ligature share one box, and come backwards."""
    joined = []
    for (_box, is_leftward), group in groupby(glyphs, lambda g: (g[1:], _kind(g.text) == "R")):
        parts = list(group)
        text = "".join(part.text for part in parts)
        if is_leftward and text not in SPELT_FORWARDS:
            text = text[::-1]
        joined.append(parts[0]._replace(text=text))
    return joined


def _join_latin_words(glyphs: list[Glyph], gap: float) -> list[Glyph]:
    """Their letters come in the right order, and nothing may be sorted in between them."""
    joined = glyphs[:1]
    for glyph in glyphs[1:]:
        last = joined[-1]
        follows = last.left <= glyph.left <= last.right + gap
        if follows and _kind(last.text) == _kind(glyph.text) == "L":
            joined[-1] = last._replace(text=last.text + glyph.text, right=glyph.right)
        else:
            joined.append(glyph)
    return joined


def _left_to_right(glyphs: list[Glyph], gap: float) -> list[str]:
    """Each letter with its vowel marks, and a space at each gap or change of script."""
    glyphs = sorted(glyphs, key=lambda glyph: glyph.centre)
    shown: list[str] = []
    rights: list[float] = []
    edge = glyphs[0].left
    for glyph in glyphs:
        if not _is_mark(glyph):
            changes_script = shown and {_kind(shown[-1]), _kind(glyph.text)} == {"L", "R"}
            if changes_script or (shown and glyph.left - edge > gap):
                shown.append(" ")
                rights.append(rights[-1])
            shown.append(glyph.text)
            rights.append(glyph.right)
        edge = max(edge, glyph.right)
    for mark in filter(_is_mark, glyphs if shown else []):
        place = bisect(rights, mark.centre)
        place += place < len(shown) and shown[place].isspace()
        shown[min(place, len(shown) - 1)] += mark.text
    return shown


def _word_gap(glyphs: list[Glyph]) -> float:
    if spaces := [glyph.right - glyph.left for glyph in glyphs if glyph.text.isspace()]:
        return SHARE_OF_SPACE * median(spaces)
    return SHARE_OF_HEIGHT * median(glyph.top - glyph.bottom for glyph in glyphs)


def _is_mark(glyph: Glyph) -> bool:
    return all(map(unicodedata.combining, glyph.text))


def _kind(text: str) -> str:
    first = text[0]
    if LETTER.match(first):
        return "R"
    if first.isdigit() or first == "%":
        return "N"
    if first.isalpha():
        return "L"
    return "S" if first in ".,:/-+٫٬" else " "


def _read_leftwards(shown: list[str]) -> list[str]:
    """From right to left, except within numbers and runs of Latin words."""
    pieces: list[str] = []
    position = 0
    for run in LEFT_TO_RIGHT_RUN.finditer("".join(map(_kind, shown))):
        pieces += shown[position : run.start()]
        pieces += ["".join(shown[run.start() : run.end()])] + [""] * (len(run[0]) - 1)
        position = run.end()
    return [*pieces, *shown[position:]][::-1]


def _mend_brackets(text: str) -> str:
    """PDF writers disagree on whether a bracket is named by its shape or by its meaning."""
    brackets = [char for char in text if char in "()[]{}"]
    is_inside_out = brackets and brackets[0] in ")]}" and brackets[-1] in "([{"
    return text.translate(MIRRORED) if is_inside_out else text
