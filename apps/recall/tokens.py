"""Sizes in tokens. The reader's tokenizer is unknown, so this leans towards counting too many."""

import re
import string

from apps.language.sentences import sentence_spans
from apps.language.terms import PREFIX_LENGTH, fold, terms

ELLIPSIS = "…"
STRETCH_CHARACTERS = 4000


def _marking(characters: str) -> bytes:
    """A table that turns these characters into "x", and all others into spaces."""
    return bytes(ord("x" if chr(code) in characters else " ") for code in range(256))


_LETTERS, _DIGITS = _marking(string.ascii_letters), _marking(string.digits)
_NOT_SIGNS = f"{string.ascii_letters}{string.digits} \t\r".encode()
# Two letters of an alphabet, or one other sign. Opening with a single class makes the scan fast.
_FOREIGN_PIECE = re.compile(r"[^\x00-\x7f](?:(?<=[\x80-\u07ff])[\x80-\u07ff]?|(?<!\s))")


def count_tokens(text: str) -> int:
    """A token is up to eight ASCII letters, three digits or two letters of another alphabet, or
    any other sign. Bytes are counted many times faster than a pattern finds the pieces."""
    plain = text.encode(errors="ignore")
    pieces = _runs(plain.translate(_LETTERS), 8) + _runs(plain.translate(_DIGITS), 3)
    pieces += len(text.encode("ascii", "ignore").translate(None, _NOT_SIGNS))
    if not text.isascii():
        pieces += len(_FOREIGN_PIECE.findall(text))
    return max(pieces, -(-len(text) // 4))


def _runs(marked: bytes, longest: int) -> int:
    return (marked.replace(b"x" * longest, b"x ") + b" ").count(b"x ")


def excerpt(text: str, tokens: int, query: str) -> str:
    """At most `tokens` of the text, from its sentence most like the query, with the cuts marked."""
    start = _best_start(text, set(terms(query)))
    opening = ELLIPSIS if text[:start].strip() else ""
    room = max(tokens - 2, 1)
    kept = text[start : start + 4 * room]
    while (size := count_tokens(kept)) > room:
        kept = kept[: len(kept) * room // size]
    if start + len(kept) == len(text):
        return opening + kept
    whole_words = kept.rpartition(" ")[0]
    return opening + (whole_words if len(whole_words) > len(kept) / 2 else kept) + ELLIPSIS


def _best_start(text: str, wanted: set[str]) -> int:
    """A rough pass picks a stretch of the text, so that only its sentences are analysed."""
    if not wanted:
        return 0
    openings = {term[:PREFIX_LENGTH] for term in wanted}

    def rough_matches(start: int) -> int:
        return sum(map(fold(text[start : start + STRETCH_CHARACTERS]).__contains__, openings))

    offset = max(range(0, len(text), STRETCH_CHARACTERS), key=rough_matches, default=0)
    stretch = text[offset : offset + STRETCH_CHARACTERS]
    spans = sentence_spans(stretch) or [(0, 0)]
    return offset + max(spans, key=lambda s: len(wanted & {*terms(stretch[s[0] : s[1]])}))[0]
