"""PDF files. A page only says where glyphs and lines are drawn; the rest is worked out here."""

import re
from collections.abc import Iterator
from contextlib import closing
from functools import partial
from typing import Any

import pypdfium2 as pdfium
from pypdfium2 import raw

from ... import layout
from ...blocks import UNREAD_PICTURES, Gap, Part, Scan
from ...failures import ParseError, Reason
from ...phrases import Phrase, number
from ...results import Location
from . import annotations, ruled_tables
from .drawing import Drawing
from .words import read_words

LOCKED = (raw.FPDF_ERR_PASSWORD, raw.FPDF_ERR_SECURITY)
# What a font that does not name its characters gives.
GARBLED = re.compile("[\x00\x01\x03-\x08\x0e-\x1f\x80-\x9f\ue000-\uf8ff\ufffd]")
STAMP_CHARACTERS = 200  # A scan may carry a page number, a stamp or a caption as text.
NOTABLE_PICTURE = 0.1  # of the page
OUTLINED_LETTERS = 150  # So many strokes on a page with no text may be letters drawn as shapes.
SCAN_PIXELS = 4_000_000
SCAN_DOTS_A_POINT = 200 / 72


def read(data: bytes) -> Iterator[Part]:
    try:
        document = pdfium.PdfDocument(data)
    except pdfium.PdfiumError as error:
        is_locked = error.err_code in LOCKED
        raise ParseError(Reason.PASSWORD_PROTECTED if is_locked else Reason.DAMAGED) from None
    document.init_forms()
    if document.get_formtype() == raw.FORMTYPE_XFA_FULL:
        yield Gap("The fields of this XFA form were not read. Print it to a PDF to include them")
    if document.count_attachments():
        yield Gap("Files attached to the PDF were not read")
    for index in range(len(document)):
        try:
            page = document[index]
        except pdfium.PdfiumError:
            yield Gap("Damaged pages were not read", Location(page=index + 1))
            continue
        with closing(page):
            yield from _page(document, page, index)


def _page(document: Any, page: Any, index: int) -> Iterator[Part]:
    location, drawing = Location(page=index + 1), Drawing(page)
    words = read_words(page, drawing, annotations.strikes(page))
    text = "".join(word.text for word in words)
    if len(GARBLED.findall(text)) > len(text) / 5 and len(text) > 10:
        yield Scan(partial(_draw, document, index, with_text=True), location)
        return
    is_scan = drawing.pictured > (NOTABLE_PICTURE if text else 0) and len(text) < STAMP_CHARACTERS
    if (is_scan and not drawing.has_ocr_layer) or (not text and drawing.strokes > OUTLINED_LETTERS):
        yield Scan(partial(_draw, document, index, with_text=False), location)
    elif drawing.has_ocr_layer:
        location = Location(page=index + 1, ocr=True)
    elif drawing.pictured > NOTABLE_PICTURE:
        yield Gap(UNREAD_PICTURES, location)
    yield from annotations.fill_in(words, document, page, location)
    annotations.add_drawn_boxes(words, drawing)
    number(words)
    grids = []
    for frame in ruled_tables.frames(drawing.level, drawing.upright):
        inside = list(filter(frame.holds, words))
        if cells := frame.cells(inside):
            grids.append(layout.Grid(cells, inside[0].order))
            words = [word for word in words if not frame.holds(word)]
    yield from layout.read(_phrases(words), location, grids)


def _phrases(words: list[Phrase]) -> list[Phrase]:
    phrases = words[:1]
    for word in words[1:]:
        last = phrases[-1]
        height = word.top - word.bottom
        # In a typewriter's font, a space is as wide as a letter.
        widest_space = min(
            max(0.62 * height, 1.1 * (word.right - word.left) / (len(word.text) or 1)), height
        )
        if -height < word.left - last.right < widest_space and (
            word.bottom == last.bottom or word.is_level_with(last)
        ):
            last.text, last.right = f"{last.text} {word.text}", word.right
        else:
            phrases.append(word)
    return phrases


def _draw(document: Any, index: int, *, with_text: bool) -> Any:
    with closing(document[index]) as page:
        if not with_text:  # It has been read already.
            for text in page.get_objects([raw.FPDF_PAGEOBJ_TEXT]):
                raw.FPDFPageObj_SetIsActive(text, False)
        width, height = page.get_size()
        scale = min(SCAN_DOTS_A_POINT, (SCAN_PIXELS / (width * height)) ** 0.5)
        return page.render(scale, may_draw_forms=False, draw_annots=False).to_pil().copy()
