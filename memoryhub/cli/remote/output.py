"""Whatever came from a server or a file name is printed through here, as inert text."""

import json
import re
from collections.abc import Iterable, Sequence
from datetime import UTC, datetime

import click

# Control characters, line separators, direction overrides and halves of surrogate pairs.
_ACTIVE = re.compile(r"[\x00-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069\ud800-\udfff]")


def printable(text: str) -> str:
    """One line, in which an escape character reads `\\x1b`."""
    return _ACTIVE.sub(lambda found: found[0].encode("unicode_escape").decode(), text)


def print_json(data: object) -> None:
    click.echo(json.dumps(data, indent=2))


def print_table(headings: Sequence[str], rows: Iterable[Sequence[object]], *, empty: str) -> None:
    """Nothing is cut or wrapped, so a key can be copied and a line can be piped."""
    from rich.cells import cell_len

    lines = [[printable(str(cell)) for cell in row] for row in rows]
    if not lines:
        click.echo(empty)
        return
    lines.insert(0, list(headings))
    widths = [max(map(cell_len, column)) for column in zip(*lines, strict=True)]
    for *cells, last in lines:
        padded = (cell + " " * (widths[n] - cell_len(cell)) for n, cell in enumerate(cells))
        click.echo("  ".join([*padded, last]))


def moment(at: datetime) -> str:
    return at.astimezone(UTC).strftime("%Y-%m-%dT%H:%M:%SZ")
