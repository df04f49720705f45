"""Masks secrets before text is split, since half a private key no longer looks like one."""

from collections.abc import Iterator
from dataclasses import replace
from itertools import groupby

from apps.language.secrets import mask_secrets

from .blocks import Block, Paragraph, Table
from .tables import SEPARATOR


def without_secrets(blocks: list[Block]) -> Iterator[Block]:
    for (location, is_prose), group in groupby(blocks, lambda b: (b.location, _is_prose(b))):
        run = list(group)
        masked = replace(
            location, sheet=mask_secrets(location.sheet), heading=mask_secrets(location.heading)
        )
        if is_prose:
            text = "\n\n".join(block.text for block in run)
            run = [Paragraph(text, location)]
        for block in run:
            if isinstance(block, Table):
                rows = [_mask_row(block.header, row) for row in block.rows]
                yield Table(mask_secrets(block.header), rows, masked)
            else:
                yield Paragraph(mask_secrets(block.text), masked, block.is_heading)


def _is_prose(block: Block) -> bool:
    return isinstance(block, Paragraph) and not block.is_heading


def _mask_row(header: str, row: str) -> str:
    """What marks a cell as secret may be its column's name, or the cell to its left."""
    names, cells = header.split(SEPARATOR), row.split(SEPARATOR)
    for column, cell in enumerate(list(cells)):
        for name in names[column : column + 1] + cells[max(column - 1, 0) : column]:
            label = f"{name[:64]}: "
            if (masked := mask_secrets(label + cell)) != label + cell and masked.startswith(label):
                cells[column] = masked.removeprefix(label)
    return mask_secrets(SEPARATOR.join(cells))
