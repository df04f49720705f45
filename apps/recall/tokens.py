"""Sizes in tokens. The reader's tokenizer is unknown, so this leans towards counting too many."""

import re

from apps.core.text.sentences import sentence_spans
from apps.core.text.terms import terms

ELLIPSIS = "…"
# How far into a long text to look for the part that matches the query.
SEARCHED_CHARACTERS = 20_000

_PIECE = re.compile(r"[A-Za-z]{1,8}|\d{1,3}|[\u0080-\u07ff]{1,2}|\S|\n")


def count_tokens(text: str) -> int:
    return max(_PIECE.subn("", text)[1], -(-len(text) // 4))


def excerpt(text: str, tokens: int, query: str) -> str:
    """At most `tokens` of the text, from its sentence most like the query, with the cuts marked."""
    wanted = set(terms(query))
    spans = sentence_spans(text[:SEARCHED_CHARACTERS]) if wanted else []
    start, _ = max(spans, key=lambda s: len(wanted & {*terms(text[s[0] : s[1]])}), default=(0, 0))
    opening = ELLIPSIS if text[:start].strip() else ""
    room = max(tokens - 2, 1)
    kept = text[start : start + 4 * room]
    while (size := count_tokens(kept)) > room:
        kept = kept[: len(kept) * room // size]
    if start + len(kept) == len(text):
        return opening + kept
    whole_words = kept.rpartition(" ")[0]
    return opening + (whole_words if len(whole_words) > len(kept) / 2 else kept) + ELLIPSIS
