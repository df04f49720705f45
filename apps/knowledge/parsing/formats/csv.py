import csv
import re
from collections import Counter
from collections.abc import Iterator
from io import StringIO
from itertools import islice

from ..blocks import Gap, Part
from ..results import Location
from ..tables import read_grid

# In order of preference: a comma is the likeliest to stand inside a value, as in "1,5".
DELIMITERS = "\t;|,"
EXCEL_HINT = re.compile(r'"?sep=(.)"?[\r\n]', re.IGNORECASE)
SAMPLE_LENGTH = 65_536
SAMPLE_ROWS = 100


def read(text: str) -> Iterator[Part]:
    if hint := EXCEL_HINT.match(text):
        delimiter, text = hint[1], text[hint.end() :]
    else:
        delimiter = max(DELIMITERS, key=lambda candidate: _regularity(text, candidate))
    unclosed: list[int] = []
    yield from read_grid(_rows(text, delimiter, unclosed), Location())
    for line in unclosed:
        what = "A quotation mark is not closed, and was read as part of its cell"
        yield Gap(what, f"line {line + bool(hint)}")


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
    rows = islice(_rows(text[:SAMPLE_LENGTH], delimiter, []), SAMPLE_ROWS)
    widths = [len(row) for row in rows if row]
    counts = Counter(width for width in widths if width > 1)
    return max(counts.values()) / len(widths) if counts else 0


def _rows(text: str, delimiter: str, unclosed: list[int]) -> Iterator[list[str]]:
    """A quote that is left open would swallow the rows after it. Its line goes into `unclosed`."""
    csv.field_size_limit(max(len(text), csv.field_size_limit()))
    lines = StringIO(text, newline=None).readlines()
    start = width = 0
    while start < len(lines):
        rest = (lines[index] for index in range(start, len(lines)))
        reader = csv.reader(rest, delimiter=delimiter, skipinitialspace=True)
        row = next(reader)
        taken = lines[start : start + reader.line_num]
        if (len(taken) > 1 or "".join(row[-1:]).endswith("\n")) and _swallows(
            taken, delimiter, width
        ):
            unclosed.append(start + 1)
            row, taken = [_unquoted(cell) for cell in _cells(taken[0], delimiter)], taken[:1]
        start, width = start + len(taken), len(row) or width
        yield row


def _swallows(lines: list[str], delimiter: str, width: int) -> bool:
    """Whether a row's quotes do not pair up, or pair up only across what are whole rows."""
    padded = re.compile(f'" +(?={re.escape(delimiter)}|$)')
    tidy = (padded.sub('"', line) for line in lines)
    try:
        next(csv.reader(tidy, delimiter=delimiter, skipinitialspace=True, strict=True))
    except csv.Error:
        return True
    is_row = [
        line.count(delimiter) == width - 1 > 0 and f"{delimiter} " not in line for line in lines
    ]
    return len(lines) > 2 and all(is_row)


def _cells(line: str, delimiter: str) -> list[str]:
    """Of one line, in which only quotes that close at the end of a cell count."""
    other = f"[^{re.escape(delimiter)}]"
    cell = f'{re.escape(delimiter)}( *"(?:[^"]|"")*"(?!{other})|{other}*)'
    return re.findall(cell, delimiter + line.strip("\n"))


def _unquoted(cell: str) -> str:
    cell = cell.strip()
    return cell[1:-1].replace('""', '"') if len(cell) > 1 and cell[0] == cell[-1] == '"' else cell
