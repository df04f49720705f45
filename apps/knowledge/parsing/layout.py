"""Finds the tables and columns among phrases of which only the place on a page is known."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from itertools import pairwise
from operator import attrgetter
from statistics import median

from .blocks import Block, Paragraph
from .results import Location
from .tables import AS_LEFT, FIGURE, YEAR, read_grid

# What labels the phrase after it, however wide the gap: "Name:", a box, a bullet, a list's number.
LABEL = re.compile(r".*[:：]|[^\w\s]|\(?(\d{1,3}|[a-zA-Z]|[ivx]{1,4})[.)]")
PROSE_WORDS = 5
PROSE_CHARACTERS = 14  # in scripts with no spaces
JUMP_IN_LINES = 4
MOST_CELL_LINES = 8
MOST_PHRASES = 5000


@dataclass(eq=False, slots=True)
class Phrase:
    """Words of one line with no wide gap between them. Heights count upwards."""

    text: str
    left: float
    bottom: float
    right: float
    top: float
    order: float = 0
    lines: int = 1  # more for a table's cell that wraps

    @property
    def height(self) -> float:
        """Of one line."""
        return (self.top - self.bottom) / self.lines

    @property
    def middle(self) -> float:
        return (self.top + self.bottom) / 2

    def is_level_with(self, other: "Phrase") -> bool:
        shared = min(self.top, other.top) - max(self.bottom, other.bottom)
        return shared > 0.5 * min(self.height, other.height)


@dataclass(frozen=True)
class Grid:
    cells: list[list[str]]
    order: float


Row = list[Phrase]
Span = tuple[float, float]


def read(phrases: list[Phrase], location: Location, grids: Iterable[Grid] = ()) -> Iterator[Block]:
    """`phrases` come in the order in which they were written, which prose keeps."""
    if not any(phrase.order for phrase in phrases):
        number(phrases)
    found: Iterable[Phrase | Grid] = phrases
    if len(phrases) <= MOST_PHRASES:
        found = (piece for flow in _written_columns(phrases) for piece in _arrange(_stacked(flow)))
    pieces = sorted([*grids, *found], key=attrgetter("order"))
    prose: list[Phrase] = []
    for piece in pieces:
        if isinstance(piece, Phrase):
            prose.append(piece)
        else:
            yield Paragraph(_text_of(prose), location)
            yield from read_grid(piece.cells, location)
            prose = []
    yield Paragraph(_text_of(prose), location)


def number(phrases: list[Phrase]) -> None:
    for order, phrase in enumerate(phrases, 1):
        phrase.order = order


def _text_of(phrases: list[Phrase]) -> str:
    return "".join(first.text for first in phrases[:1]) + "".join(
        (" " if phrase.is_level_with(last) else "\n") + phrase.text
        for last, phrase in pairwise(phrases)
    )


def rows_of(phrases: Iterable[Phrase]) -> list[Row]:
    rows: list[Row] = []
    for phrase in sorted(phrases, key=lambda phrase: -phrase.middle):
        if rows and phrase.is_level_with(rows[-1][0]):
            rows[-1].append(phrase)
        else:
            rows.append([phrase])
    return [sorted(row, key=attrgetter("left")) for row in rows]


def _written_columns(phrases: list[Phrase]) -> Iterator[list[Phrase]]:
    """Cuts where the writing goes back up the page, to start a column beside one of prose."""
    jumps = [
        index
        for index, (last, phrase) in enumerate(pairwise(phrases), 1)
        if phrase.bottom - last.bottom > JUMP_IN_LINES * last.height
    ]
    start = 0
    for jump, end in pairwise([*jumps, len(phrases)]):
        before = [it for it in phrases[start:jump] if it.bottom < phrases[jump].top]
        after = [it for it in phrases[jump:end] if it.top > phrases[jump - 1].bottom]
        if any(side and _is_prose(side) for side in (before, after)):
            yield phrases[start:jump]
            start = jump
    yield phrases[start:]


def _stacked(phrases: list[Phrase]) -> list[Phrase]:
    """The lines of a cell that wraps are written one after another, and become one phrase."""
    stacks: list[list[Phrase]] = []
    for phrase in phrases:
        if stacks and _is_next_line(stacks[-1][-1], phrase):
            stacks[-1].append(phrase)
        else:
            stacks.append([phrase])
    wholes = [_joined(stack, "\n", len(stack)) for stack in stacks]
    found = []
    for index, (stack, whole) in enumerate(zip(stacks, wholes, strict=True)):
        near = wholes[max(index - 12, 0) : index + 13] if 1 < len(stack) <= MOST_CELL_LINES else []
        row = sorted((it for it in near if it.is_level_with(whole)), key=attrgetter("left"))
        is_cell = any(it.lines == 1 for it in row) and all(
            a.right < b.left for a, b in pairwise(row)
        )
        found += [whole] if is_cell else stack
    return found


def _is_next_line(last: Phrase, phrase: Phrase) -> bool:
    lefts, rights = phrase.left - last.left, phrase.right - last.right
    is_aligned = min(abs(lefts), abs(rights), abs(lefts + rights)) < 0.3 * last.height
    is_close = -0.3 < (last.bottom - phrase.top) / (last.height or 1) < 0.5
    return is_aligned and is_close and not (FIGURE.match(last.text) and FIGURE.match(phrase.text))


def _joined(phrases: list[Phrase], joint: str, lines: int) -> Phrase:
    return Phrase(
        joint.join(it.text for it in phrases),
        min(it.left for it in phrases),
        min(it.bottom for it in phrases),
        max(it.right for it in phrases),
        max(it.top for it in phrases),
        phrases[0].order,
        lines,
    )


def _interlocked(rows: list[Row]) -> list[Row]:
    """A cell that is centred between two lines beside it counts with the upper one."""
    joined: list[Row] = []
    for row in rows:
        above = joined[-1] if joined else []
        is_beside = not any(_overlap(a, (b.left, b.right)) for a in above for b in row)
        if above and is_beside and _gap(above, row) < 0:
            joined[-1] = sorted(above + row, key=attrgetter("left"))
        else:
            joined.append(row)
    return joined


def _arrange(phrases: list[Phrase]) -> Iterator[Phrase | Grid]:
    for region in _regions(_interlocked(rows_of(phrases))):
        if flows := _prose_columns(region):
            for flow in flows:
                yield from _arrange(flow)
            continue
        labelled = [_with_labels_joined(row) for row in region]
        if _is_table(labelled):
            order = min(phrase.order for row in region for phrase in row)
            yield Grid(_cells(region, _columns(region)), order)
        else:
            yield from (phrase for row in labelled for phrase in row)


def _regions(rows: list[Row]) -> Iterator[list[Row]]:
    """Runs of rows that lie close together and leave the same gaps open; other rows alone."""
    region: list[Row] = []
    for row, below in pairwise([*rows, []]):
        if region and not _continues(region, row, below):
            yield from _without_loose_end(region)
            region = []
        if region or len(row) > 1:
            region.append(row)
        else:
            yield [row]
    yield from _without_loose_end(region)


def _continues(region: list[Row], row: Row, below: Row) -> bool:
    gap, height = _gap(region[-1], row), row[0].height
    if gap > 2.5 * height or len(row) > 1:
        return gap <= 2.5 * height
    is_set_off = len(region) > 1 and gap > _gap(*region[-2:]) + 0.5 * height
    if is_set_off and not (len(below) > 1 and any(FIGURE.match(it.text) for it in below)):
        return False  # It names no further rows of figures.
    widest = max(region[-20:], key=len)
    return sum(_overlap(row[0], (it.left, it.right)) for it in widest) <= 1


def _without_loose_end(region: list[Row]) -> Iterator[list[Row]]:
    """A line at the left edge under the last row starts the text after the table."""
    end = len(region)
    while end and len(region[end - 1]) == 1 and region[end - 1][0].left < region[0][0].right:
        end -= 1
    if 1 < end < len(region):
        last, rest = region[end - 1], region[end]
        end += (
            _gap(last, rest)
            < min(_gap(region[end - 2], last), 0.5 * rest[0].height) - 0.3 * rest[0].height
        )
    if end >= 5 and _is_prose([row[0] for row in region]):  # the longer of a page's columns
        end = len(region)
    yield from filter(None, [region[:end], *([row] for row in region[end:])])


def _columns(rows: list[Row]) -> list[Span]:
    """From the fullest rows first, so that a name over two columns does not join them."""
    columns: list[Span] = []
    for row in sorted([*rows[1:], *rows[:1]], key=len, reverse=True):
        known = list(columns)
        for phrase in row:
            under = [column for column in columns if _overlap(phrase, column)]
            is_between = known and known[0][1] < phrase.left and phrase.right < known[-1][0]
            if len(under) == 1:
                columns.remove(under[0])
                columns.append((min(under[0][0], phrase.left), max(under[0][1], phrase.right)))
            elif not under and not (is_between and row is rows[0]):
                columns.append((phrase.left, phrase.right))
        columns.sort()
    return columns


def _covered(phrase: Phrase, columns: list[Span]) -> list[int]:
    """The columns that a phrase stands over, or else the two that it stands between."""
    after = sum(right <= phrase.left for _, right in columns)
    under = [x for x, column in enumerate(columns) if _overlap(phrase, column)]
    return under or [max(after - 1, 0), min(after, len(columns) - 1)]


def _prose_columns(rows: list[Row]) -> list[list[Phrase]]:
    """The phrases of each column of the page, where its lines were written or read across."""
    if len(rows) < 3:
        return []
    lines = [[phrase for phrase in row if _is_prose([phrase])] for row in rows]
    phrases = sorted((phrase for row in rows for phrase in row), key=attrgetter("order"))
    columns = _columns(lines)
    if len(columns) < 2 or sum(map(len, lines)) < 0.6 * len(phrases):
        return []
    flows: list[list[Phrase]] = [[] for _ in columns]
    for phrase in phrases:
        flows[_covered(phrase, columns)[0]].append(phrase)
    is_beside_labels = sum(phrase.right < columns[0][0] for phrase in phrases) > 1
    if is_beside_labels or not all(len(flow) > 2 and _runs_on(flow) for flow in flows):
        return []
    orders = [phrase.order for phrase in phrases]
    for phrase, order in zip((it for flow in flows for it in flow), orders, strict=True):
        phrase.order = order
    return flows


def _is_prose(phrases: list[Phrase]) -> bool:
    texts = [phrase.text for phrase in phrases]
    unspaced = median(sum(char >= "\u2e80" for char in text) for text in texts)
    return median(len(text.split()) for text in texts) >= PROSE_WORDS or unspaced > PROSE_CHARACTERS


def _runs_on(lines: list[Phrase]) -> bool:
    """Whether sentences run from line to line, as they do not from cell to cell."""
    return sum(not line.text[:1].isupper() for line in lines) > len(lines) / 3


def _with_labels_joined(row: Row) -> Row:
    joined = row[:1]
    for phrase in row[1:]:
        last = joined[-1]
        if LABEL.fullmatch(last.text) and (len(joined) == 1 or len(last.text) > 1):
            joined[-1] = _joined([last, phrase], " ", max(last.lines, phrase.lines))
        else:
            joined.append(phrase)
    return joined


def _is_table(rows: list[Row]) -> bool:
    full = [row for row in rows if len(row) > 1]
    if len(full) < 2 or len(columns := _columns(full)) < 2:
        return False
    # The wide spaces of justified text do not line up.
    astride = sum(any(len(_covered(it, columns)) > 1 for it in row) for row in full[1:])
    if astride > len(full) / 4:
        return False
    gaps = [(b.left - a.right) / (a.height or 1) for row in full for a, b in pairwise(row)]
    is_regular = len(full[0]) == len(full[1]) > 2 and len(columns) == len(full[0])
    return len(full) > 2 or is_regular or min(gaps) > 2


def _cells(rows: list[Row], columns: list[Span]) -> list[list[str]]:
    fullest = max(map(len, rows))
    usual_gap = median([_gap(a, b) for a, b in pairwise(rows) if len(b) == fullest] or [0])
    grid: list[list[str]] = []
    for y, row in enumerate(rows):
        cells = [""] * len(columns)
        for phrase in row:
            first, *others = _covered(phrase, columns)
            cells[first] = f"{cells[first]} {phrase.text}".strip()
            for x in others:
                cells[x] = cells[x] or AS_LEFT
        if grid and _is_wrapped(cells, grid[-1], _gap(rows[y - 1], row), usual_gap, row[0].height):
            grid[-1] = [f"{a} {b}" if b else a for a, b in zip(grid[-1], cells, strict=True)]
        else:
            grid.append(cells)
    has_two_headers = len(grid) > 2 and len(rows[0]) < len(rows[1])
    if has_two_headers and not any(FIGURE.match(it) and not YEAR.fullmatch(it) for it in grid[1]):
        _widen_centred(grid[0], rows[0], columns)
    return grid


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


def _gap(upper: Row, lower: Row) -> float:
    return min(it.bottom for it in upper) - max(it.top for it in lower)


def _overlap(phrase: Phrase, span: Span) -> bool:
    return phrase.left < span[1] and span[0] < phrase.right
