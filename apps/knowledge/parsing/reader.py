"""Reads a file in this process, with no cap on time or memory. Callers use `parse`."""

from collections.abc import Iterable
from dataclasses import replace
from importlib import import_module

from . import detect, masking, passages
from .blocks import Block, Paragraph, clean
from .failures import ParseError, Reason
from .formats import csv
from .results import Limits, Parsed

MOST_PAGES_NAMED = 20


def read(data: bytes, name: str, limits: Limits, *, mask_secrets: bool = False) -> Parsed:
    content: bytes | str = data
    format_name = detect.binary_format(data, limits)
    if format_name is None:
        content = detect.decode(data, name)
        format_name = detect.text_format(content, name)
        if format_name == "text" and csv.is_table(content):
            format_name = "csv"
    # By name, so that a file pays only for importing its own format's library.
    reader = import_module(f"{__package__}.formats.{format_name}")
    blocks, scanned_pages = _collect(reader.read(content), limits)
    if not blocks:
        raise ParseError(Reason.EMPTY)
    as_read = _text(blocks)
    if mask_secrets:
        blocks = list(masking.without_secrets(blocks))
    text = _text(blocks)
    return Parsed(
        format_name, text, passages.split(blocks), text != as_read, _warning(scanned_pages)
    )


def _warning(pages: list[str]) -> str:
    if not pages:
        return ""
    more = len(pages) - MOST_PAGES_NAMED
    named = ", ".join(pages[:MOST_PAGES_NAMED]) + (f" and {more} more" if more > 0 else "")
    return (
        f"Pages that hold only pictures, as a scan does, were not read: {named}. "
        "Run the file through text recognition (OCR) to include them."
    )


def _text(blocks: list[Block]) -> str:
    return "\n\n".join(block.text for block in blocks)


def _collect(blocks: Iterable[Block], limits: Limits) -> tuple[list[Block], list[str]]:
    """The blocks that have text, and the numbers of the pages that are scans."""
    kept, scanned_pages = [], []
    characters = 0
    for block in blocks:
        if isinstance(block, Paragraph):
            block = replace(block, text=clean(block.text))
            if block.is_scan:
                scanned_pages.append(str(block.location.page))
        characters += len(block.text)
        if characters > limits.characters:
            limit = f"it holds more than the limit of {limits.characters:,} characters"
            raise ParseError(Reason.TOO_LARGE, limit)
        if block.text:
            kept.append(block)
    return kept, scanned_pages
