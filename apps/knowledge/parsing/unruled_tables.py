"""Tells whether rows of phrases line up as a table, and sorts them into its cells."""

from itertools import pairwise
from statistics import median

from .phrases import Phrase, Row, Span, gap_between, overlaps
from .tables import AS_LEFT, FIGURE, YEAR


def is_table(rows: list[Row]) -> bool:
    full = [row for row in rows if len(row) > 1]
    if len(full) < 2 or len(columns := columns_of(full)) < 2:
        return False
    # The wide spaces of justified text do not line up.
    astride = sum(any(len(covered(it, columns)) > 1 for it in row) for row in full[1:])
    if astride > len(full) / 4:
        return False
    gaps = [(b.left - a.right) / (a.height or 1) for row in full for a, b in pairwise(row)]
    is_regular = len(full[0]) == len(full[1]) > 2 and len(columns) == len(full[0])
    return len(full) > 2 or is_regular or min(gaps) > 2


def cells_of(rows: list[Row], columns: list[Span]) -> list[list[str]]:
    fullest = max(map(len, rows))
    usual_gap = median([gap_between(a, b) for a, b in pairwise(rows) if len(b) == fullest] or [0])
    grid: list[list[str]] = []
    for y, row in enumerate(rows):
        cells = [""] * len(columns)
        for phrase in row:
            first, *others = covered(phrase, columns)
            cells[first] = f"{cells[first]} {phrase.text}".strip()
            for x in others:
                cells[x] = cells[x] or AS_LEFT
        if grid and _is_wrapped(
            cells, grid[-1], gap_between(rows[y - 1], row), usual_gap, row[0].height
        ):
            grid[-1] = [f"{a} {b}" if b else a for a, b in zip(grid[-1], cells, strict=True)]
        else:
            grid.append(cells)
    has_two_headers = len(grid) > 2 and len(rows[0]) < len(rows[1])
    if has_two_headers and not any(FIGURE.match(it) and not YEAR.fullmatch(it) for it in grid[1]):
        _widen_centred(grid[0], rows[0], columns)
    return grid


def columns_of(rows: list[Row]) -> list[Span]:
    """From the fullest rows first, so that a name over two columns does not join them."""
    columns: list[Span] = []
    for row in sorted([*rows[1:], *rows[:1]], key=len, reverse=True):
        known = list(columns)
        for phrase in row:
            under = [column for column in columns if overlaps(phrase, column)]
            is_between = known and known[0][1] < phrase.left and phrase.right < known[-1][0]
            if len(under) == 1:
                columns.remove(under[0])
                columns.append((min(under[0][0], phrase.left), max(under[0][1], phrase.right)))
            elif not under and not (is_between and row is rows[0]):
                columns.append((phrase.left, phrase.right))
        columns.sort()
    return columns


def covered(phrase: Phrase, columns: list[Span]) -> list[int]:
    """The columns that a phrase stands over, or else the two that it stands between."""
    after = sum(right <= phrase.left for _, right in columns)
    under = [x for x, column in enumerate(columns) if overlaps(phrase, column)]
    return under or [max(after - 1, 0), min(after, len(columns) - 1)]


def _widen_centred(cells: list[str], row: Row, columns: list[Span]) -> None:
    """A name over a group of columns stands above the middle ones, and is put over them all."""
    names = [phrase for phrase in row if phrase.left > columns[0][1]]
    if len(names) < 2 or cells[1]:
        return
    last = None
    for x, span in enumerate(columns[1:], 1):
        distances = [abs(name.left + name.right - sum(span)) for name in names]
        nearest = names[distances.index(min(distances))]
        cells[x], last = AS_LEFT if nearest is last else nearest.text, nearest


def _is_wrapped(
    cells: list[str], above: list[str], gap: float, usual_gap: float, height: float
) -> bool:
    """Whether a line only carries on the cells above it."""
    pairs = [(upper, cell) for upper, cell in zip(above, cells, strict=True) if cell]
    if any(not upper or (FIGURE.match(upper) and FIGURE.match(cell)) for upper, cell in pairs):
        return False
    is_close = gap < usual_gap - 0.15 * height
    return is_close or (not cells[0] and len(pairs) == 1 and gap < 0.5 * height)
