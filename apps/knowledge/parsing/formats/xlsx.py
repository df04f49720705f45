from collections.abc import Iterator
from datetime import datetime, time
from io import BytesIO
from zipfile import ZipFile

from python_calamine import (
    CalamineError,
    CalamineSheet,
    CalamineWorkbook,
    SheetTypeEnum,
    SheetVisibleEnum,
)

from ..blocks import Block, label
from ..failures import ParseError, Reason
from ..number_formats import NumberFormat, NumberFormats
from ..results import Location
from ..tables import read_grid


def read(data: bytes) -> Iterator[Block]:
    """Hidden sheets are left out: whoever uploads the workbook may not know they are there."""
    workbook = CalamineWorkbook.from_filelike(BytesIO(data))
    formats = NumberFormats(ZipFile(BytesIO(data)))
    for sheet in workbook.sheets_metadata:
        if sheet.typ == SheetTypeEnum.WorkSheet and sheet.visible == SheetVisibleEnum.Visible:
            grid = _grid(_open(workbook, sheet.name), formats.of_sheet(sheet.name))
            yield from read_grid(grid, Location(sheet=label(sheet.name)))


def _open(workbook: CalamineWorkbook, name: str) -> CalamineSheet:
    try:
        return workbook.get_sheet_by_name(name)
    except CalamineError as error:
        if str(error).startswith("Cell limit"):
            raise ParseError(Reason.TOO_LARGE, "a sheet spans over 100 million cells") from None
        raise


def _grid(sheet: CalamineSheet, formats: dict[tuple[int, int], NumberFormat]) -> list[list[str]]:
    first_row, first_column = sheet.start or (0, 0)
    rows = [
        [_text(value, formats.get((y, x))) for x, value in enumerate(row, first_column)]
        for y, row in enumerate(sheet.to_python(), first_row)
    ]
    # A cell merged downwards is repeated in each row, so that every row stands on its own.
    for (top, left), (bottom, right) in sheet.merged_cell_ranges or []:
        column = left - first_column
        if left == right and top >= first_row and rows and 0 <= column < len(rows[0]):
            for row in rows[top - first_row + 1 : bottom - first_row + 1]:
                row[column] = rows[top - first_row][column]
    return rows


def _text(value: object, number_format: NumberFormat | None) -> str:
    if isinstance(value, bool):
        return str(value).upper()
    if number_format and isinstance(value, int | float):
        return number_format.show(value)
    if isinstance(value, float):
        return f"{value:.15g}"  # Excel's own precision: 0.1 + 0.2 shows as 0.3, and 4.0 as 4.
    if isinstance(value, datetime) and value.time() == time.min:
        return str(value.date())
    return str(value)
