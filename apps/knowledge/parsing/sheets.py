"""What the readers of workbooks share: a sheet's cells, less those that nobody sees."""

from collections.abc import Iterator
from dataclasses import dataclass, field

from .blocks import Gap, Part, label
from .results import Location
from .tables import AS_ABOVE, AS_LEFT, read_grid

# Whoever uploads a workbook may not know that these are there.
HIDDEN_SHEETS = Gap("Hidden sheets were left out")


@dataclass
class Sheet:
    """Rows and columns count from zero."""

    name: str
    grid: list[list[str]] = field(default_factory=list)
    hidden_rows: set[int] = field(default_factory=set)
    hidden_columns: set[int] = field(default_factory=set)
    gaps: list[Gap] = field(default_factory=list)

    @property
    def location(self) -> Location:
        return Location(sheet=label(self.name))

    def put(self, y: int, x: int, text: str) -> None:
        if not text and (y >= len(self.grid) or x >= len(self.grid[y])):
            return
        self.grid += [[] for _ in range(y + 1 - len(self.grid))]
        self.grid[y] += [""] * (x + 1 - len(self.grid[y]))
        self.grid[y][x] = text

    def put_error(self, y: int, x: int, error: str) -> None:
        self.put(y, x, error)
        self.name_cell("Cells show an error in place of a value", y, x)

    def put_formula(self, y: int, x: int, formula: str) -> None:
        self.put(y, x, f"={formula} (not calculated)" if formula else "(not calculated)")
        what = "Formulas have no stored value until the file is saved by a spreadsheet program"
        self.name_cell(what, y, x)

    def merge(self, top: int, left: int, bottom: int, right: int) -> None:
        """Mark the cells from one corner to the other, both included, as one."""
        for y, row in enumerate(self.grid[top : bottom + 1], top):
            row += [""] * (min(right, left + 100) + 1 - len(row))
            for x in range(left, min(right + 1, len(row))):
                if (y, x) != (top, left):
                    row[x] = AS_LEFT if x > left else AS_ABOVE

    def parts(self) -> Iterator[Part]:
        yield from self.gaps
        rows = [row for y, row in enumerate(self.grid) if y not in self.hidden_rows]
        if self.hidden_columns:
            rows = [
                [it for x, it in enumerate(row) if x not in self.hidden_columns] for row in rows
            ]
        if (self.hidden_rows or self.hidden_columns) and _filled(rows) < _filled(self.grid):
            yield Gap("Hidden rows or columns were left out", self.location)
        yield from read_grid(rows, self.location)

    def name_cell(self, what: str, y: int, x: int) -> None:
        if y not in self.hidden_rows and x not in self.hidden_columns:
            self.gaps.append(Gap(what, f"{self.location}, cell {_letters(x)}{y + 1}"))


def _filled(rows: list[list[str]]) -> int:
    return sum(sum(map(bool, row)) for row in rows)


def _letters(column: int) -> str:
    return (_letters(column // 26 - 1) if column >= 26 else "") + chr(ord("A") + column % 26)
