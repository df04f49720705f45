"""Finds the tables in a grid of cells, which may have titles above and gaps between."""

from collections.abc import Iterable, Iterator
from itertools import groupby

from .blocks import Block, Paragraph, Table, one_line
from .results import Location

Row = list[str]
SEPARATOR = " | "
MAX_TITLE_ROWS = 10


def read_grid(grid: Iterable[Iterable[str]], location: Location) -> Iterator[Block]:
    rows = ([one_line(cell) for cell in row] for row in grid)
    runs = [list(run) for has_text, run in groupby(rows, key=any) if has_text]
    for table in _join_continuations(runs):
        start = _header_index(table)
        for title in table[:start]:
            yield Paragraph(" ".join(filter(None, title)), location, is_heading=True)
        header, *body = _lines(table[start:])
        yield Table(header, body, location)


def _join_continuations(runs: list[list[Row]]) -> list[list[Row]]:
    """An empty row is only a gap, unless figures end above it and column names follow."""
    tables: list[list[Row]] = []
    for run in runs:
        if tables and not _starts_table(run, after=tables[-1]):
            tables[-1].extend(run)
        else:
            tables.append(run)
    return tables


def _starts_table(run: list[Row], after: list[Row]) -> bool:
    header = run[_header_index(run)]
    return _filled(header) > 1 and not _has_figures(header) and _has_figures(after[-1])


def _header_index(rows: list[Row]) -> int:
    """The first row that names every column, or else is about as wide as the table."""
    top = rows[: 2 * MAX_TITLE_ROWS]
    widest = max(map(_filled, top))
    for index, row in enumerate(top):
        has_empty_corner = not row[0] and _filled(row) == widest - 1 and row[1] and index == 0
        if has_empty_corner or (_filled(row) == widest and not _has_figures(row)):
            return index
        if _filled(row) == widest:
            break
    return next(index for index, row in enumerate(top) if _filled(row) > widest / 2)


def _filled(row: Row) -> int:
    return sum(map(bool, row))


def _has_figures(row: Row) -> bool:
    return any(char.isdigit() for cell in row for char in cell[:2])


def _lines(rows: list[Row]) -> list[str]:
    """Empty cells keep their place, so that a value stays under its column's name."""
    used = sorted({column for row in rows for column, cell in enumerate(row) if cell})
    return [
        SEPARATOR.join(
            row[column].replace("|", "\\|") for column in used if column < len(row)
        ).strip()
        for row in rows
    ]
