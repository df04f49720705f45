"""Splits a document into passages. One never crosses a page, slide, sheet or heading."""

import re
from collections.abc import Iterator
from itertools import groupby
from zlib import crc32

from semantic_text_splitter import TextSplitter

from .blocks import Block, Paragraph, Table
from .results import Passage

# About what the embedding model reads of a text. In UTF-8 bytes, since scripts that need more
# bytes for a character also say more with one.
PASSAGE_BYTES = 1200
BYTES_BETWEEN_ANCHORS = 6 * PASSAGE_BYTES
SENTENCE_END = re.compile(r"(?<=[.!?] )|(?<=[。\n])")


def split(blocks: list[Block]) -> list[Passage]:
    return [
        Passage(text, section[-1].location)
        for section in _sections(blocks)
        for text in _pack(list(_pieces(section)))
    ]


def _sections(blocks: list[Block]) -> Iterator[list[Block]]:
    """Blocks of one location. A heading with nothing under it opens the next section."""
    section: list[Block] = []
    for location, group in groupby(blocks, key=lambda block: block.location):
        found = list(group)
        section += found
        if location.slide or location.sheet or not all(map(_is_heading, found)):
            yield section
            section = []
    if section:
        yield section


def _is_heading(block: Block) -> bool:
    return isinstance(block, Paragraph) and block.is_heading


def _pieces(section: list[Block]) -> Iterator[tuple[str, bool]]:
    """Texts that each fit a passage, and whether each must stay with the text after it."""
    for block in section:
        texts = _split_table(block) if isinstance(block, Table) else _split_prose(block.text)
        for text in texts:
            yield text, _is_heading(block)


def _pack(pieces: list[tuple[str, bool]]) -> Iterator[str]:
    is_long = sum(_size(text) for text, _ in pieces) > BYTES_BETWEEN_ANCHORS
    held: list[str] = []
    size = 0
    only_headings = True
    for text, is_heading in pieces:
        opens_this = only_headings and size < PASSAGE_BYTES / 4
        is_full = size + _size(text) > PASSAGE_BYTES or (is_long and _is_anchor(text))
        if held and is_full and not opens_this:
            yield "\n\n".join(held)
            held, size, only_headings = [], 0, True
        held.append(text)
        size += _size(text) + 2
        only_headings &= is_heading
    if held:
        yield "\n\n".join(held)


def _is_anchor(text: str) -> bool:
    """Whether a passage starts here whatever stands before it.

    Anchors depend on their own words alone, so an edit moves no cut beyond the next one, and the
    passages after it keep their vectors.
    """
    return crc32(text.encode()) % BYTES_BETWEEN_ANCHORS < _size(text)


def _split_prose(text: str) -> list[str]:
    if _size(text) <= BYTES_BETWEEN_ANCHORS:
        return _split_stretch(text)
    stretches: list[list[str]] = [[]]
    for sentence in SENTENCE_END.split(text):
        if stretches[-1] and _is_anchor(sentence):
            stretches.append([])
        stretches[-1].append(sentence)
    return [piece for each in stretches for piece in _split_stretch("".join(each).strip()) if piece]


def _split_stretch(text: str) -> list[str]:
    size = _size(text)
    if size <= PASSAGE_BYTES:
        return [text]
    capacity = PASSAGE_BYTES * len(text) // size
    return TextSplitter(capacity, overlap=capacity // 6).chunks(text)


def _split_table(table: Table) -> Iterator[str]:
    """Whole rows, with the column names above them in every piece."""
    if not table.rows or _size(table.header) > 2 * PASSAGE_BYTES:
        yield from _split_prose(table.text)
        return
    room = max(PASSAGE_BYTES - _size(table.header), PASSAGE_BYTES // 2)
    is_long = sum(map(_size, table.rows)) > BYTES_BETWEEN_ANCHORS
    held: list[str] = []
    size = 0
    for row in table.rows:
        for part in _split_prose(row):
            if held and (size + _size(part) > room or (is_long and _is_anchor(part))):
                yield "\n".join([table.header, *held])
                held, size = [], 0
            held.append(part)
            size += _size(part) + 1
    yield "\n".join([table.header, *held])


def _size(text: str) -> int:
    return len(text.encode())
