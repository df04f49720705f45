import re
from collections.abc import Iterator

from ..blocks import LINE_BREAK, Block, Paragraph
from ..results import Location

BLANK_LINE = re.compile(r"\n[ \t]*\n")


def read(text: str) -> Iterator[Block]:
    for paragraph in BLANK_LINE.split(LINE_BREAK.sub("\n", text)):
        yield Paragraph(paragraph, Location())
