"""Python's `re` tries a long list of words at every character, which takes seconds for megabytes.

RE2 passes over text a hundred times faster, but knows no lookarounds. So a looser form of the
pattern, made for RE2, finds where a match may begin, and the pattern itself decides there. The
matches are exactly the pattern's own.
"""

import re
from collections.abc import Iterable, Iterator
from functools import cache
from re import _parser  # type: ignore[attr-defined]
from typing import Any

import re2

SHORTEST = 400  # characters; for fewer, it is not worth it
_CHARACTERS_PER_MISS = 100  # if places that turn out not to match are denser, `re` goes on alone
_LONGEST_REPEAT = 32
_OTHER = ord("?")  # stands for every character outside ASCII
_ANY = set(range(128))
_CLASSES = {
    f"CATEGORY_{name}": {code for code in _ANY if re.match(pattern, chr(code))}
    for name, pattern in {"DIGIT": r"\d", "SPACE": r"\s", "WORD": r"\w"}.items()
}


class Skim:
    """One pattern over one text."""

    def __init__(self, pattern: re.Pattern[str], text: str) -> None:
        self._pattern, self._text = pattern, text
        self._misses_left = len(text) // _CHARACTERS_PER_MISS if len(text) >= SHORTEST else 0
        self._plain = text.encode("ascii", "replace").lower() if self._misses_left else b""

    def search(self, position: int) -> re.Match[str] | None:
        while self._misses_left and position < len(self._text):
            if not (place := _looser(self._pattern).search(self._plain, position)):
                return None
            if found := self._pattern.match(self._text, place.start()):
                return found
            position, self._misses_left = place.start() + 1, self._misses_left - 1
        return self._pattern.search(self._text, position)


def matches(pattern: re.Pattern[str], text: str) -> Iterator[re.Match[str]]:
    """As ``finditer``, for a pattern that never matches the empty string."""
    skim, position = Skim(pattern, text), 0
    while found := skim.search(position):
        yield found
        position = found.end()


@cache
def _looser(pattern: re.Pattern[str]) -> Any:
    options = re2.Options()
    options.encoding, options.log_errors = re2.Options.Encoding.LATIN1, False
    written, _ = _sequence(_parser.parse(pattern.pattern, pattern.flags))
    return re2.compile(written.encode(), options)


def _sequence(nodes: Iterable[tuple[Any, Any]]) -> tuple[str, bool]:
    """A pattern that matches the start of whatever these do, and whether it stops short."""
    written = ""
    for kind, value in nodes:
        part, stops_short = _node(str(kind), value)
        written += part
        if stops_short:
            return written, True
    return written, False


def _node(kind: str, value: Any) -> tuple[str, bool]:
    match kind:
        case "AT" | "ASSERT" | "ASSERT_NOT":
            return "", False
        case "SUBPATTERN":
            return _sequence(value[-1])
        case "ATOMIC_GROUP":
            return _sequence(value)
        case "BRANCH":
            parts, short = zip(*map(_sequence, value[1]), strict=True)
            return f"(?:{'|'.join(parts)})", any(short)
        case "MAX_REPEAT" | "MIN_REPEAT" | "POSSESSIVE_REPEAT":
            least, most, (part, stops_short) = value[0], value[1], _sequence(value[2])
            if stops_short:
                return part if least else "", True
            if most > _LONGEST_REPEAT:
                return f"(?:{part}){{{min(least, _LONGEST_REPEAT)}}}", True
            return f"(?:{part}){{{least},{most}}}", False
        case "LITERAL" | "IN" | "ANY" | "NOT_LITERAL":
            codes = {ord(chr(code).lower()) for code in _codes(kind, value)}
            return "[" + "".join(f"\\x{code:02x}" for code in sorted(codes)) + "]", False
    return "", True


def _codes(kind: str, value: Any) -> set[int]:
    match kind:
        case "LITERAL" if value < 128:  # but for its case, a Kelvin sign is a "k"
            return {value, _OTHER} if chr(value) in "iksIKS" else {value}
        case "LITERAL":
            return {_OTHER, *map(ord, "iks" if chr(value) in "İıſ\u212a" else "")}
        case "RANGE":
            return {_OTHER, *range(value[0], min(value[1] + 1, 128)), *(b"iks" * (value[1] > 127))}
        case "CATEGORY" if str(value) in _CLASSES:
            return {_OTHER, *_CLASSES[str(value)]}
        case "IN":
            return set().union(*(_codes(str(each), its) for each, its in value))
    return _ANY
