from collections.abc import Iterator
from contextlib import closing

import pypdfium2 as pdfium

from .. import right_to_left
from ..blocks import Block, Paragraph, clean
from ..failures import ParseError, Reason
from ..results import Location

LOCKED = (pdfium.raw.FPDF_ERR_PASSWORD, pdfium.raw.FPDF_ERR_SECURITY)


def read(data: bytes) -> Iterator[Block]:
    try:
        document = pdfium.PdfDocument(data)
    except pdfium.PdfiumError as error:
        is_locked = error.err_code in LOCKED
        raise ParseError(Reason.PASSWORD_PROTECTED if is_locked else Reason.DAMAGED) from None
    has_text = has_pictures = False
    for number, page in enumerate(document, 1):
        with closing(page):
            text = clean(_text(page.get_textpage()))
            has_text = has_text or bool(text)
            has_pictures = has_pictures or pdfium.raw.FPDFPage_CountObjects(page) > 0
            is_scan = not text and any(page.get_objects([pdfium.raw.FPDF_PAGEOBJ_IMAGE]))
        yield Paragraph(text, Location(page=number), is_scan=is_scan)
    if has_pictures and not has_text:
        raise ParseError(Reason.NO_TEXT)


def _text(page: pdfium.PdfTextPage) -> str:
    text = page.get_text_range()
    if not right_to_left.LETTER.search(text):
        return str(text)
    return "\n".join(map(right_to_left.in_reading_order, _lines(page)))


def _lines(page: pdfium.PdfTextPage) -> Iterator[list[right_to_left.Glyph]]:
    line: list[right_to_left.Glyph] = []
    for index in range(page.count_chars()):
        code = pdfium.raw.FPDFText_GetUnicode(page, index)
        char = chr(code) if code <= 0x10FFFF else ""
        if char == "\n":
            yield line
            line = []
        elif char and char != "\r":
            line.append(right_to_left.Glyph(char, *page.get_charbox(index, loose=True)))
    yield line
