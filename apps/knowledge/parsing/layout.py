"""Puts the phrases of a page in reading order: its columns of prose, and its tables."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from itertools import pairwise
from operator import attrgetter

from .blocks import Block, Paragraph
from .phrases import Phrase, Row, gap_between, is_prose, merged, number, overlaps, rows_of
from .results import Location
from .tables import FIGURE, read_grid
from .unruled_tables import cells_of, columns_of, covered, is_table

# What labels the phrase after it, however wide the gap: "Name:", a box, a bullet, a list's number.
LABEL = re.compile(r".*[:：]|[^\w\s]|\(?(\d{1,3}|[a-zA-Z]|[ivx]{1,4})[.)]")
JUMP_IN_LINES = 4
MOST_CELL_LINES = 8
MOST_PHRASES = 5000


@dataclass(frozen=True)
class Grid:
    cells: list[list[str]]
    order: float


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


def _text_of(phrases: list[Phrase]) -> str:
    return "".join(first.text for first in phrases[:1]) + "".join(
        (" " if phrase.is_level_with(last) else "\n") + phrase.text
        for last, phrase in pairwise(phrases)
    )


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
        if any(side and is_prose(side) for side in (before, after)):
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
    wholes = [merged(stack, "\n", len(stack)) for stack in stacks]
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


def _interlocked(rows: list[Row]) -> list[Row]:
    """A cell that is centred between two lines beside it counts with the upper one."""
    joined: list[Row] = []
    for row in rows:
        above = joined[-1] if joined else []
        is_beside = not any(overlaps(a, (b.left, b.right)) for a in above for b in row)
        if above and is_beside and gap_between(above, row) < 0:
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
        if is_table(labelled):
            order = min(phrase.order for row in region for phrase in row)
            yield Grid(cells_of(region, columns_of(region)), order)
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
    gap, height = gap_between(region[-1], row), row[0].height
    if gap > 2.5 * height or len(row) > 1:
        return gap <= 2.5 * height
    is_set_off = len(region) > 1 and gap > gap_between(*region[-2:]) + 0.5 * height
    if is_set_off and not (len(below) > 1 and any(FIGURE.match(it.text) for it in below)):
        return False  # It names no further rows of figures.
    widest = max(region[-20:], key=len)
    return sum(overlaps(row[0], (it.left, it.right)) for it in widest) <= 1


def _without_loose_end(region: list[Row]) -> Iterator[list[Row]]:
    """A line at the left edge under the last row starts the text after the table."""
    end = len(region)
    while end and len(region[end - 1]) == 1 and region[end - 1][0].left < region[0][0].right:
        end -= 1
    if 1 < end < len(region):
        last, rest = region[end - 1], region[end]
        end += (
            gap_between(last, rest)
            < min(gap_between(region[end - 2], last), 0.5 * rest[0].height) - 0.3 * rest[0].height
        )
    if end >= 5 and is_prose([row[0] for row in region]):  # the longer of a page's columns
        end = len(region)
    yield from filter(None, [region[:end], *([row] for row in region[end:])])


def _prose_columns(rows: list[Row]) -> list[list[Phrase]]:
    """The phrases of each column of the page, where its lines were written or read across."""
    if len(rows) < 3:
        return []
    lines = [[phrase for phrase in row if is_prose([phrase])] for row in rows]
    phrases = sorted((phrase for row in rows for phrase in row), key=attrgetter("order"))
    columns = columns_of(lines)
    if len(columns) < 2 or sum(map(len, lines)) < 0.6 * len(phrases):
        return []
    flows: list[list[Phrase]] = [[] for _ in columns]
    for phrase in phrases:
        flows[covered(phrase, columns)[0]].append(phrase)
    is_beside_labels = sum(phrase.right < columns[0][0] for phrase in phrases) > 1
    if is_beside_labels or not all(len(flow) > 2 and _runs_on(flow) for flow in flows):
        return []
    orders = [phrase.order for phrase in phrases]
    for phrase, order in zip((it for flow in flows for it in flow), orders, strict=True):
        phrase.order = order
    return flows


def _runs_on(lines: list[Phrase]) -> bool:
    """Whether sentences run from line to line, as they do not from cell to cell."""
    return sum(not line.text[:1].isupper() for line in lines) > len(lines) / 3


def _with_labels_joined(row: Row) -> Row:
    joined = row[:1]
    for phrase in row[1:]:
        last = joined[-1]
        if LABEL.fullmatch(last.text) and (len(joined) == 1 or len(last.text) > 1):
            joined[-1] = merged([last, phrase], " ", max(last.lines, phrase.lines))
        else:
            joined.append(phrase)
    return joined
