"""Reads a file in this process, with no cap on time or memory. Callers use `parse`."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator
from dataclasses import replace

from apps.language import secrets

from . import detect, masking, passages
from .blocks import Block, Gap, Paragraph, Part, Picture, Scan, clean
from .failures import ParseError, Reason
from .results import Limits, Parsed

MOST_PLACES_NAMED = 20


def read(
    data: bytes,
    name: str,
    limits: Limits,
    *,
    mask_secrets: bool = False,
    encoding: str = "",
    on_scan: Callable[[int, int], None] = lambda done, total: None,
) -> Parsed:
    format_name, found = detect.open_file(data, name, limits, encoding)
    parts = list(_with_text(found, limits))
    has_pictures, unread_scans = any(isinstance(part, Scan | Picture) for part in parts), 0
    if has_pictures:
        from . import pictures

        parts = list(pictures.pick_scans(parts))
        unread_scans = max(sum(isinstance(part, Scan) for part in parts) - limits.ocr_pages, 0)
        parts = list(_with_text(pictures.read_scans(parts, limits, on_scan), limits))
    blocks = [part for part in parts if isinstance(part, Block)]
    if not (blocks or (unread_scans and not limits.ocr_pages)):
        raise ParseError(Reason.NO_TEXT if has_pictures else Reason.EMPTY)
    as_read, warning = _text(blocks), _warning(parts)
    if mask_secrets:
        blocks, warning = list(masking.without_secrets(blocks)), secrets.mask_secrets(warning)
    text = _text(blocks)
    return Parsed(format_name, text, passages.split(blocks), text != as_read, warning, unread_scans)


def _with_text(parts: Iterable[Part], limits: Limits) -> Iterator[Part]:
    """Without the blocks that are empty."""
    characters = 0
    for part in parts:
        if isinstance(part, Paragraph):
            part = replace(part, text=clean(part.text))
        if isinstance(part, Block):
            characters += len(part.text)
        if characters > limits.characters:
            limit = f"it holds more than the limit of {limits.characters:,} characters"
            raise ParseError(Reason.TOO_LARGE, limit)
        if not isinstance(part, Block) or part.text:
            yield part


def _warning(parts: list[Part]) -> str:
    places: dict[str, dict[str, None]] = defaultdict(dict)
    for part in parts:
        if isinstance(part, Block) and "\ufffd" in part.text:
            part = Gap("Characters that could not be read are shown as \ufffd", part.location)
        if isinstance(part, Gap):
            places[part.what][clean(str(part.where))] = None
    return " ".join(_sentence(what, list(filter(None, where))) for what, where in places.items())


def _sentence(what: str, places: list[str]) -> str:
    more = len(places) - MOST_PLACES_NAMED
    named = "; ".join(places[:MOST_PLACES_NAMED]) + (f" and {more:,} more" if more > 0 else "")
    return f"{what}: {named}." if named else f"{what}."


def _text(blocks: list[Block]) -> str:
    return "\n\n".join(block.text for block in blocks)
