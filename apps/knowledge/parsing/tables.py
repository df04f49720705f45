"""Finds the tables in a grid of cells, which may have titles above and gaps between."""

import re
from collections.abc import Iterable, Iterator
from itertools import groupby, pairwise, zip_longest

from .blocks import Block, Paragraph, Table, one_line
from .results import Location


class _Covered(str):
    """An empty cell that is part of a merged one."""


AS_LEFT, AS_ABOVE = _Covered(), _Covered()
Row = list[str]
SEPARATOR = " | "
MAX_TITLE_ROWS = 10
MAX_HEADER_ROWS = 4
FIGURE = re.compile(r"\W{0,2}\d")  # $5 and -$5, but not Q1
UNIT = re.compile(r"(?!n/?a$|null$|none$|nan$|tb[cd]$|[#?])\D{1,8}", re.IGNORECASE)
YEAR = re.compile(r"(19|20)\d\d")


def read_grid(grid: Iterable[Iterable[str]], location: Location) -> Iterator[Block]:
    runs = [list(run) for has_text, run in groupby(_rows(grid), key=any) if has_text]
    for table in _join_continuations(runs):
        start, end = _header_rows(table)
        for title in table[:start]:
            yield Paragraph(" ".join(filter(None, title)), location, is_heading=True)
        header, *body = _lines([_column_names(table[start:end]), *table[end:]])
        yield Table(header, body, location)


def _rows(grid: Iterable[Iterable[str]]) -> Iterator[Row]:
    """A cell merged downwards is repeated in each row, so that every row stands on its own."""
    above: Row = []
    for cells in grid:
        row = [cell and one_line(cell) for cell in cells]
        above = [
            above[x] if cell is AS_ABOVE and x < len(above) else cell for x, cell in enumerate(row)
        ]
        yield above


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


def _header_rows(rows: list[Row]) -> tuple[int, int]:
    """Where the column names start and end. Those above may each name a group of columns."""
    start = _header_index(rows)
    end = start + 1
    while start and end - start < MAX_HEADER_ROWS and _groups(rows[start - 1], rows[start]):
        start -= 1
    while end < min(len(rows) - 1, start + MAX_HEADER_ROWS) and _groups(rows[end - 1], rows[end]):
        end += 1
    return start, end + (end + 1 < len(rows) and _gives_units(rows[end], rows[end + 1]))


def _gives_units(row: Row, below: Row) -> bool:
    """Whether a row has only short signs, such as kg, and only over figures."""
    pairs = [pair for pair in zip_longest(row, below, fillvalue="") if pair[0].strip("-")]
    return bool(pairs) and all(
        UNIT.fullmatch(unit) and FIGURE.match(value) for unit, value in pairs
    )


def _header_index(rows: list[Row]) -> int:
    """The first row that names every column, or else is about as wide as the table."""
    top = [_across_merges(row) for row in rows[: 2 * MAX_TITLE_ROWS]]
    widest = max(map(_filled, top))
    for index, row in enumerate(top):
        has_empty_corner = not row[0] and _filled(row) == widest - 1 and row[1] and index == 0
        if has_empty_corner or (_filled(row) == widest and not _has_figures(row)):
            return index
        if _filled(row) == widest:
            break
        is_like_next = _filled(row) == _filled(top[index + 1]) > max(widest / 2, 2)
        if is_like_next and not _has_figures(row):  # The widest row has a stray cell.
            return index
    return next(index for index, row in enumerate(top) if _filled(row) > widest / 2)


def _groups(upper: Row, lower: Row) -> bool:
    """Whether the upper row names groups of the columns that the lower one names."""
    labels = _spread(upper, lower)
    spans = [list(span) for text, span in groupby(range(len(labels)), labels.__getitem__) if text]
    under = [
        [lower[x] for x in span if x < len(lower) and lower[x] not in ("", labels[x])]
        for span in spans
    ]
    wide = [names for names in under if len(set(names)) > 1]
    if not wide or _is_title(upper):
        return False
    repeats = len(wide) > 1 and wide[0][:2] == wide[1][:2]
    is_merged = any(cell is AS_LEFT for cell in upper)
    figures = [cell for cell in lower if _has_figures([cell]) and not YEAR.fullmatch(cell)]
    if repeats and all(any(map(str.isalpha, cell)) for cell in figures):
        return True
    # Under a name that heads one column, a second name would be the first value.
    has_values = any(len(span) == 1 and names for span, names in zip(spans, under, strict=True))
    are_names = not any(cell.endswith(":") or FIGURE.match(cell) for cell in upper)
    return not (figures or has_values) and (is_merged or (len(wide) > 1 and are_names))


def _is_title(row: Row) -> bool:
    """One name alone is a title, unless it is merged over some of the later columns."""
    labels = [x for x, cell in enumerate(row) if cell]
    return len(labels) == 1 and not (labels[0] and any(cell is AS_LEFT for cell in row))


def _across_merges(row: Row) -> Row:
    if _is_title(row):
        return row
    filled = row[:1]
    for cell in row[1:]:
        filled.append(filled[-1] if cell is AS_LEFT else cell)
    return filled


def _spread(upper: Row, lower: Row) -> Row:
    """Each name over all of its columns. With no merged cells, it reaches to the next name."""
    if any(cell is AS_LEFT for cell in upper):
        return _across_merges(upper)
    filled = upper[:1]
    for x in range(1, max(len(upper), len(lower))):
        cell = upper[x] if x < len(upper) else ""
        filled.append(cell or (filled[-1] if x < len(lower) and lower[x] else ""))
    return filled


def _column_names(rows: list[Row]) -> Row:
    """Such as "Budget / Spring"."""
    if len(rows) == 1:
        return _across_merges(rows[0])
    levels = [*(_spread(*pair) for pair in pairwise(rows)), _across_merges(rows[-1])]
    return [
        " / ".join(
            dict.fromkeys(level[x] for level in levels if x < len(level) and level[x].strip("-"))
        )
        for x in range(max(map(len, levels)))
    ]


def _filled(row: Row) -> int:
    return sum(map(bool, row))


def _has_figures(row: Row) -> bool:
    return any(map(FIGURE.match, row))


def _lines(rows: list[Row]) -> list[str]:
    """Empty cells keep their place, so that a value stays under its column's name."""
    used = sorted({column for row in rows for column, cell in enumerate(row) if cell})
    return [
        SEPARATOR.join(
            row[column].replace("|", "\\|") for column in used if column < len(row)
        ).strip()
        for row in rows
    ]
