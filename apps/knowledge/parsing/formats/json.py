"""JSON and JSON Lines, written out as `key: value` lines with each record kept together."""

import json
import re
from collections.abc import Iterator
from typing import Any

from ..blocks import Gap, Paragraph, Part, label
from ..failures import ParseError, Reason
from ..results import Location
from . import text as plain_text

RECORD_CHARACTERS = 1000
DEEPEST = 100
ESCAPES = re.compile(r"(?<!\\)(?:\\u[0-9a-fA-F]{4})+")
SPACE = re.compile(r"\s*")


class Members(list[tuple[str, Any]]):
    """An object. Unlike a dictionary, it keeps a key that occurs twice."""


# Numbers stay as they are written, so that 1.10 and long ids lose nothing.
DECODER = json.JSONDecoder(
    object_pairs_hook=Members, parse_float=str, parse_int=str, parse_constant=str, strict=False
)


def kind_of(text: str) -> str | None:
    """For text that its name does not call JSON."""
    try:
        values = list(_values(text))
    except (ValueError, RecursionError):
        return None
    if not all(isinstance(value, list) for value in values):
        return None
    return "json" if len(values) == 1 else "jsonl"


def read(text: str) -> Iterator[Part]:
    try:
        values = list(_values(text))
    except json.JSONDecodeError as error:
        yield from _read_invalid(text, error)
    else:
        for value in values:
            yield from _records(value, ())


def _values(text: str) -> Iterator[Any]:
    position = 0
    while (position := _after_space(text, position)) < len(text):
        value, position = DECODER.raw_decode(text, position)
        yield value


def _after_space(text: str, position: int) -> int:
    found = SPACE.match(text, position)
    return found.end() if found else position


def _read_invalid(text: str, error: json.JSONDecodeError) -> Iterator[Part]:
    """A bad line among good ones, a comment or a stray comma loses nothing."""
    what = "What is not valid JSON was read as plain text"
    lines = [(count, line) for count, line in enumerate(text.split("\n"), 1) if line.strip()]
    is_valid = [line[0] in "{[" and kind_of(line) is not None for _, line in lines]
    if 2 * sum(is_valid) >= len(lines):
        for (count, line), valid in zip(lines, is_valid, strict=True):
            yield from read(line) if valid else [Gap(what, f"line {count}"), *_as_text(line)]
    elif error.pos >= len(text.rstrip()) or error.msg.startswith("Unterminated"):
        raise ParseError(Reason.DAMAGED)
    else:
        yield Gap(what, f"line {error.lineno}")
        yield from _as_text(text)


def _as_text(text: str) -> Iterator[Part]:
    return plain_text.read(ESCAPES.sub(lambda found: json.loads(f'"{found[0]}"'), text))


def _records(value: Any, path: tuple[str, ...]) -> Iterator[Paragraph]:
    """What is too long for a passage is taken apart, and cited by the keys that lead to it."""
    location = Location(heading=label(" > ".join(path)))
    text = "\n".join(_lines(value, 0))
    if len(text) <= RECORD_CHARACTERS or not isinstance(value, list):
        yield Paragraph(text, location)
    elif isinstance(value, Members):
        long = [pair for pair in value if _is_long_list(pair[1])]
        short = Members(pair for pair in value if not _is_long_list(pair[1]))
        yield Paragraph("\n".join(_lines(short, 0)), location)
        for key, member in long:
            yield from _records(member, (*path, key))
    else:
        for item in value:
            yield from _records(item, path)


def _is_long_list(value: Any) -> bool:
    return isinstance(value, list) and sum(map(len, _lines(value, 0))) > RECORD_CHARACTERS / 2


def _lines(value: Any, depth: int) -> Iterator[str]:
    if depth > DEEPEST:
        raise RecursionError
    if isinstance(value, Members):
        for key, member in value:
            inner = list(_lines(member, depth + 1))
            if _is_nested(member) or isinstance(member, Members):
                yield from (f"{key}:", *(f"  {line}" for line in inner))
            else:
                yield f"{key}: {''.join(inner)}".rstrip()
    elif _is_nested(value):
        for item in value:
            for index, line in enumerate(_lines(item, depth + 1)):
                yield ("  " if index else "- ") + line
    elif isinstance(value, list):
        yield ", ".join(map(_scalar, value))
    else:
        yield _scalar(value)


def _is_nested(value: Any) -> bool:
    """A list that needs a line for each item."""
    return isinstance(value, list) and any(
        isinstance(item, list) or "," in str(item) for item in value
    )


def _scalar(value: Any) -> str:
    return value if isinstance(value, str) else json.dumps(value)
