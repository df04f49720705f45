import csv
import re
from collections import Counter
from collections.abc import Iterator
from io import StringIO
from itertools import islice

from ..blocks import Block
from ..results import Location
from ..tables import read_grid

# In order of preference: a comma is the likeliest to stand inside a value, as in "1,5".
DELIMITERS = "\t;|,"
EXCEL_HINT = re.compile(r'"?sep=(.)"?[\r\n]', re.IGNORECASE)
SAMPLE_LENGTH = 65_536
SAMPLE_ROWS = 100


def read(text: str) -> Iterator[Block]:
    if hint := EXCEL_HINT.match(text):
        delimiter, text = hint[1], text[hint.end() :]
    else:
        delimiter = max(DELIMITERS, key=lambda candidate: _regularity(text, candidate))
    return read_grid(_rows(text, delimiter), Location())


def is_table(text: str) -> bool:
    """Whether text not named as CSV is one all the same. Prose with commas is not."""
    lines = text[:SAMPLE_LENGTH].splitlines()
    return len(lines) > 2 and any(
        delimiter + " " not in lines[0]
        and lines[0][:1].strip()
        and _regularity(text, delimiter) == 1
        for delimiter in DELIMITERS
        if delimiter in lines[0].rstrip(delimiter)
    )


def _regularity(text: str, delimiter: str) -> float:
    """The share of rows that this delimiter cuts into the same number of cells.

    `csv.Sniffer` gives up on title rows, and takes quadratic time on some input.
    """
    rows = islice(_rows(text[:SAMPLE_LENGTH], delimiter), SAMPLE_ROWS)
    widths = [len(row) for row in rows if row]
    counts = Counter(width for width in widths if width > 1)
    return max(counts.values()) / len(widths) if counts else 0


def _rows(text: str, delimiter: str) -> Iterator[list[str]]:
    csv.field_size_limit(max(len(text), csv.field_size_limit()))
    return csv.reader(StringIO(text, newline=None), delimiter=delimiter, skipinitialspace=True)
