"""The workbooks of Excel 2003 and earlier."""

from collections.abc import Iterator
from io import StringIO
from itertools import pairwise
from typing import Any

import xlrd

from ..blocks import UNREAD_COMMENTS, Gap, Part
from ..failures import ParseError, Reason
from ..lettering import Look, shown
from ..number_formats import hides, plain, read_code
from ..sheets import HIDDEN_SHEETS, Sheet

SHIFTS = {1: 1, 2: -1}


def read(data: bytes) -> Iterator[Part]:
    book = _open(data)
    for stored in book.sheets():
        if stored.visibility:
            yield HIDDEN_SHEETS
            continue
        sheet = Sheet(stored.name)
        sheet.hidden_rows = {y for y, row in stored.rowinfo_map.items() if row.hidden}
        sheet.hidden_columns = {x for x, column in stored.colinfo_map.items() if column.hidden}
        for y in range(stored.nrows):
            for x, cell in enumerate(stored.row(y)):
                if cell.ctype == xlrd.XL_CELL_ERROR:
                    sheet.put_error(y, x, xlrd.error_text_from_code.get(cell.value, "#N/A"))
                elif cell.ctype == xlrd.XL_CELL_TEXT and not cell.value:
                    # The format does not tell these two apart.
                    sheet.name_cell("Formulas have an empty result, or none that is stored", y, x)
                elif cell.value != "":
                    runs = stored.rich_text_runlist_map.get((y, x), [])
                    sheet.put(y, x, _text(book, cell, runs))
        for top, below, left, beyond in stored.merged_cells:
            sheet.merge(top, left, below - 1, beyond - 1)
        yield from sheet.parts()
        if stored.cell_note_map:
            yield Gap(UNREAD_COMMENTS, sheet.location)


def _open(data: bytes) -> Any:
    try:
        return xlrd.open_workbook(
            file_contents=data, formatting_info=True, ragged_rows=True, logfile=StringIO()
        )
    except xlrd.XLRDError as error:
        if "encrypted" in str(error):
            raise ParseError(Reason.PASSWORD_PROTECTED) from None
        is_other = "Can't find workbook" in str(error)
        raise ParseError(Reason.UNSUPPORTED if is_other else Reason.DAMAGED) from None


def _text(book: Any, cell: Any, runs: list[tuple[int, int]]) -> str:
    """`runs` says where in the text each further font starts."""
    style = book.xf_list[cell.xf_index]
    code = getattr(book.format_map.get(style.format_key), "format_str", None) or ""
    value = bool(cell.value) if cell.ctype == xlrd.XL_CELL_BOOLEAN else cell.value
    if cell.ctype == xlrd.XL_CELL_DATE and 0 <= value < 2_958_466:  # the year 10000
        moment = xlrd.xldate_as_datetime(value, book.datemode)
        if "[h" in code.lower():
            value = f"{round(value * 1440) // 60}:{moment:%M:%S}"
        else:
            value = moment.time() if value < 1 else moment
    text = "" if hides(code) else plain(value, read_code(code))
    cuts = pairwise([(0, style.font_index), *runs, (len(text), 0)])
    return shown((text[start:end], _look(book.font_list[font])) for (start, font), (end, _) in cuts)


def _look(font: Any) -> Look:
    return Look(struck=bool(font.struck_out), shift=SHIFTS.get(font.escapement, 0), font=font.name)
