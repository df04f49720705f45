"""The words that a person sees on a page, each with its place.

Asking PDFium about every glyph would take most of the time, so a word is measured by its first and
last glyph unless something on its line calls for a closer look.
"""

import re
from collections.abc import Iterator
from ctypes import c_double, create_string_buffer
from itertools import groupby, pairwise
from typing import Any

from pypdfium2 import raw

from ...lettering import PRIVATE, in_font, shifted
from ...phrases import Phrase
from . import right_to_left
from .drawing import Box, Drawing, address
from .ruled_tables import Rule, joined

LINE = re.compile(r"[^\r\n\ufffe\x02]+[\ufffe\x02]?")  # The two stand for a hyphen at a line's end.
WORD = re.compile(r"\S+")
SMALLEST_LETTERS = 1.5  # points


def read_words(page: Any, drawing: Drawing, strikes: list[Rule]) -> list[Phrase]:
    text_page = page.get_textpage()
    return _Words(text_page, drawing, strikes).read()


class _Words:
    def __init__(self, text_page: Any, drawing: Drawing, strikes: list[Rule]) -> None:
        self.page, self.drawing = text_page.raw, drawing
        self.rules = joined(drawing.level) + strikes
        self.rectangle = raw.FS_RECTF()
        self.is_turned = drawing.turn.a < 0.5
        self.text = text_page.get_text_range()
        if len(self.text) != (count := text_page.count_chars()):  # Indexes must match.
            codes = (raw.FPDFText_GetUnicode(self.page, index) for index in range(count))
            self.text = "".join(chr(code) if code <= 0x10FFFF else "\ufffd" for code in codes)
        self.words: list[Phrase] = []
        self.last_end = -1  # the index after the last glyph that was added
        self.anchor = -1  # that of the last glyph that stood on the line, not above or below it
        self.shifting: tuple[int, str, str] = 0, "", ""  # the shift, and the text before and in it

    def read(self) -> list[Phrase]:
        for line in LINE.finditer(self.text):
            spans = [word.span() for word in WORD.finditer(self.text, *line.span())]
            if spans:
                self._add_line(spans)
        for word in self.words:  # PDFium gives a character beyond the basic plane in two halves.
            if not word.text.isascii():
                word.text = word.text.encode("utf-16", "surrogatepass").decode("utf-16", "replace")
        return _unhyphenated(self.words)

    def _add_line(self, spans: list[tuple[int, int]]) -> None:
        start, end = spans[0][0], spans[-1][1]
        line = self._measure(start, end)
        if right_to_left.LETTER.search(line.text):
            self.words += self._right_to_left(start, end, line)
            self.anchor = -1
        elif self._is_upended(start, end, line):
            if self._is_seen(line):
                self.words.append(line)
            self.anchor = -1
        elif (strikes := self._strikes(line)) or self._is_doubtful(line):
            for first, last in spans:
                seen = (it for it in range(first, last) if self._is_glyph_seen(it, strikes))
                for _, run in groupby(enumerate(seen), lambda pair: pair[1] - pair[0]):
                    indexes = [index for _, index in run]
                    self._add_word(indexes[0], indexes[-1] + 1)
        elif self._object(start) == self._object(end - 1) and not PRIVATE.search(line.text):
            if self._is_seen(line):
                self._add_piece(*spans[0])
                if len(spans) > 1:
                    self.words += [self._measure(*span) for span in spans[1:]]
                    self.last_end, self.anchor, self.shifting = end, end - 1, (0, "", "")
        else:
            for span in spans:
                if not self._add_plain_word(*span):
                    self._add_word(*span)

    def _add_plain_word(self, start: int, end: int) -> bool:
        """The quick way for most words: letters alone, on the line of the word before."""
        text = self.text[start:end]
        if not (text.isalpha() and self.words and self.text[self.last_end : start] == " "):
            return False
        first, last, before = self._box(start), self._box(end - 1), self.words[-1]
        if not (first[1] == last[1] == before.bottom and last[2] <= self.drawing.box[2]):
            return False
        self.words.append(Phrase(text, first[0], first[1], last[2], first[3]))
        self.last_end, self.anchor, self.shifting = end, end - 1, (0, "", "")
        return True

    def _add_word(self, start: int, end: int) -> None:
        """A word is cut where the way in which it is drawn changes."""
        if self._object(start) == self._object(end - 1):
            self._add_piece(start, end)
        else:
            for _, run in groupby(range(start, end), self._object):
                indexes = list(run)
                self._add_piece(indexes[0], indexes[-1] + 1)

    def _add_piece(self, start: int, end: int) -> None:
        piece = self._measure(start, end)
        if not self._is_seen(piece):
            return
        if PRIVATE.search(piece.text):
            piece.text = in_font(piece.text, self._font(start))
        last = self.words[-1] if self.words and self.anchor >= 0 else None
        gap = (piece.left - last.right) / (last.height or 1) if last else 1
        between = self.text[self.last_end : start]
        shift = self._shift(start, piece, last) if last and -0.7 < gap < 0.35 else 0
        touches = -0.7 < gap < (0.1 if between else 0.8) and between != " "
        if last and (shift or (touches and piece.is_level_with(last))):
            before, so_far = (
                self.shifting[1:] if shift == self.shifting[0] != 0 else (last.text, "")
            )
            self.shifting = shift, before, so_far + piece.text
            last.text, last.right = before + shifted(so_far + piece.text, shift), piece.right
        else:
            self.words.append(piece)
            self.shifting = 0, "", ""
        self.last_end = end
        if not shift:
            self.anchor = end - 1

    def _shift(self, index: int, piece: Phrase, last: Phrase) -> int:
        if piece.bottom == last.bottom or piece.height > 1.05 * last.height:
            return 0
        rise = (self._baseline(index) - self._baseline(self.anchor)) / (last.height or 1)
        if 0.18 < rise < 0.7:
            return 1
        return -1 if -0.5 < rise < -0.06 and piece.height < 0.9 * last.height else 0

    def _strikes(self, line: Phrase) -> list[Rule]:
        """Lines through the middle of letters. One that runs on past the text is no strike."""
        low, high = line.bottom + 0.3 * line.height, line.bottom + 0.7 * line.height
        left, right = line.left - line.height, line.right + line.height
        return [it for it in self.rules if low < it.at < high and left < it.start < it.end < right]

    def _is_doubtful(self, line: Phrase) -> bool:
        return any(
            box[1] < line.top and line.bottom < box[3] for box in self.drawing.doubtful.values()
        )

    def _is_glyph_seen(self, index: int, strikes: list[Rule]) -> bool:
        left, _, right, _ = self._box(index)
        if any(rule.start < (left + right) / 2 < rule.end for rule in strikes):
            return False
        if self._object(index) not in self.drawing.doubtful:
            return True
        left, bottom, right, top = self._box(index)
        inset = (top - bottom) * 0.1
        # A full stop or a thin letter alone may be too faint to tell from nothing.
        wider = 0 if right - left > 4 * inset else inset
        return not self.drawing.shows_nothing_in(
            (left - wider, bottom + inset, right + wider, top - inset)
        )

    def _is_seen(self, word: Phrase) -> bool:
        left, bottom, right, top = self.drawing.box
        is_on_page = word.right >= left and word.left <= right and bottom <= word.top
        # A font may give its glyphs no height, and then the size is unknown.
        is_speck = 0 < word.height < SMALLEST_LETTERS and word.right - word.left < len(word.text)
        return is_on_page and word.bottom <= top and not is_speck

    def _is_upended(self, start: int, end: int, line: Phrase) -> bool:
        """Whether a line does not run from left to right."""
        first, last = self._box(start), self._box(end - 1)
        return end - start > 1 and (last[0] < first[0] or abs(last[1] - first[1]) > 2 * line.height)

    def _right_to_left(self, start: int, end: int, line: Phrase) -> Iterator[Phrase]:
        strikes = self._strikes(line)
        glyphs = [
            right_to_left.Glyph(self.text[index], *self._box(index))
            for index in range(start, end)
            if self._is_glyph_seen(index, strikes)
        ]
        drawn = sorted((it for it in glyphs if not it.text.isspace()), key=lambda it: it.left)
        cuts = [b.left for a, b in pairwise(drawn) if b.left - a.right > 1.5 * line.height]
        for left, right in reversed(list(pairwise([-1e9, *cuts, 1e9]))):
            if inside := [glyph for glyph in drawn if left <= glyph.left < right]:
                text = right_to_left.in_reading_order(
                    [it for it in glyphs if left <= it.left < right]
                )
                yield Phrase(text, inside[0].left, line.bottom, inside[-1].right, line.top)

    def _measure(self, start: int, end: int) -> Phrase:
        left, bottom, _, top = self._box(start)
        return Phrase(self.text[start:end], left, bottom, self._box(end - 1)[2], top)

    def _box(self, index: int) -> Box:
        box = self.rectangle
        raw.FPDFText_GetLooseCharBox(self.page, index, box)
        edges = box.left, box.bottom, box.right, box.top
        return self.drawing.turn.on_rect(*edges) if self.is_turned else edges

    def _baseline(self, index: int) -> float:
        x, y = c_double(), c_double()
        raw.FPDFText_GetCharOrigin(self.page, index, x, y)
        return float(self.drawing.turn.on_point(x.value, y.value)[1])

    def _object(self, index: int) -> int:
        return address(raw.FPDFText_GetTextObject(self.page, index))

    def _font(self, index: int) -> str:
        name = create_string_buffer(128)
        raw.FPDFText_GetFontInfo(self.page, index, name, len(name), None)
        return name.value.decode("latin-1")


def _unhyphenated(words: list[Phrase]) -> list[Phrase]:
    """A word that is broken at the end of a line is made whole on that line."""
    whole: list[Phrase] = []
    for word in words:
        if whole and whole[-1].text.endswith(("\ufffe", "\x02")):
            whole[-1].text = whole[-1].text[:-1] + word.text
        else:
            whole.append(word)
    return whole
