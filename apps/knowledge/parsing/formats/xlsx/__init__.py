"""Calamine reads a workbook's values. How each cell is shown comes from the XML."""

from collections.abc import Iterator
from io import BytesIO

from python_calamine import CalamineError, CalamineWorkbook, SheetTypeEnum, SheetVisibleEnum

from ...archives import Archive
from ...blocks import UNREAD_OBJECTS, Gap, Part
from ...failures import ParseError, Reason
from ...number_formats import plain
from ...sheets import HIDDEN_SHEETS, Sheet
from .appearance import Appearance


def read(data: bytes) -> Iterator[Part]:
    workbook = CalamineWorkbook.from_filelike(BytesIO(data))
    appearance = Appearance(Archive(data))
    for each in workbook.sheets_metadata:
        sheet = Sheet(each.name)
        if each.visible != SheetVisibleEnum.Visible:
            yield HIDDEN_SHEETS
        elif each.typ != SheetTypeEnum.WorkSheet:
            yield Gap(UNREAD_OBJECTS, sheet.location)
        else:
            try:
                stored = workbook.get_sheet_by_name(each.name)
            except CalamineError as error:
                if str(error).startswith("Cell limit"):
                    limit = "a sheet spans over 100 million cells"
                    raise ParseError(Reason.TOO_LARGE, limit) from None
                raise
            values = stored.to_python(skip_empty_area=False)
            sheet.grid = [list(map(plain, row)) for row in values]
            drawn = appearance.apply(sheet, values)
            for first, last in stored.merged_cell_ranges or []:
                sheet.merge(*first, *last)
            yield from sheet.parts()
            yield from drawn
