"""The cells of an OpenDocument table. Those that repeat are written once, with a count."""

import re
from collections.abc import Callable, Iterator

from ...archives import Element, attribute, number, tag
from ...failures import ParseError, Reason
from ...sheets import Sheet

MOST_CELLS = 5_000_000
LAST_COLUMN = 16_384


class Cells:
    def __init__(self, text_of: Callable[[Element, str], str]) -> None:
        """`text_of` reads a cell, given the name of its style."""
        self._text_of = text_of
        self._spent = 0

    def fill(self, sheet: Sheet, table: Element) -> None:
        styles: list[str] = []
        for column in _members(table, "table-column"):
            count = min(_count(column, "columns-repeated"), LAST_COLUMN - len(styles))
            if attribute(column, "visibility", "visible") != "visible":
                sheet.hidden_columns.update(range(len(styles), len(styles) + count))
            styles += [attribute(column, "default-cell-style-name")] * count
        merges: list[tuple[int, int, int, int]] = []
        y = 0
        for row in _members(table, "table-row"):
            if attribute(row, "visibility", "visible") != "visible":
                sheet.hidden_rows.add(y)
            merges += self._fill_row(sheet, y, row, styles)
            repeats = _count(row, "rows-repeated")
            if y < len(sheet.grid) and y not in sheet.hidden_rows:
                self._spend(len(sheet.grid[y]) * (repeats - 1))
                sheet.grid += [list(sheet.grid[y]) for _ in range(repeats - 1)]
            y += repeats
        for corners in merges:
            sheet.merge(*corners)

    def _fill_row(
        self, sheet: Sheet, y: int, row: Element, styles: list[str]
    ) -> Iterator[tuple[int, int, int, int]]:
        """Yields the corners of its merged cells."""
        x = width = 0
        for cell in row:
            found = {key.rpartition("}")[2]: value for key, value in cell.items()}
            repeats = number(found.get("number-columns-repeated"), 1)
            if tag(cell) == "table-cell" and (
                len(cell) or found.keys() & {"value-type", "formula"}
            ):
                self._spend(x + repeats - width + max(y - len(sheet.grid), 0))
                text = self._text_of(cell, found.get("style-name") or "".join(styles[x : x + 1]))
                width = x + repeats
                for column in range(x, width):
                    _put(sheet, y, column, text, found, is_bare=not "".join(cell.itertext()))
                down = number(found.get("number-rows-spanned"), 1)
                across = number(found.get("number-columns-spanned"), 1)
                if down * across > 1:
                    yield y, x, y + down - 1, x + across - 1
            x += repeats

    def _spend(self, cells: int) -> None:
        self._spent += cells
        if self._spent > MOST_CELLS:
            raise ParseError(Reason.TOO_LARGE, f"its tables span over {MOST_CELLS:,} cells")


def _put(sheet: Sheet, y: int, x: int, text: str, cell: dict[str, str], *, is_bare: bool) -> None:
    """`is_bare` says that the cell has a value or a formula, but no text made from it."""
    stored = next((cell[key] for key in cell if key == "value" or key.endswith("-value")), None)
    if cell.get("value-type") == "error" or ("formula" in cell and text.startswith(("#", "Err:"))):
        sheet.put_error(y, x, text or "#N/A")
    elif is_bare and "formula" in cell and stored is None and cell.get("value-type") != "string":
        sheet.put_formula(y, x, re.sub(r"^\w*:?=|[][]|(?<=[\[:])\.", "", cell["formula"]))
    elif "date-value" in cell and (text or is_bare):
        sheet.put(y, x, cell["date-value"].removesuffix("T00:00:00").replace("T", " "))
    else:
        sheet.put(y, x, (stored or "") if is_bare else text)


def _members(table: Element, name: str) -> Iterator[Element]:
    """A table's rows or columns, which may be in groups."""
    for child in table:
        if tag(child) == name:
            yield child
        elif tag(child).endswith(("-group", "-rows", "-columns")):
            yield from _members(child, name)


def _count(element: Element, what: str) -> int:
    return max(number(attribute(element, f"number-{what}"), 1), 1)
