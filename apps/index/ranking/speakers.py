"""Recognise a speaker's name in a query, misspelt or shortened, from hashes alone."""

import re
from collections.abc import Sequence

import numpy as np

from apps.language.lexicon import STOP_WORDS
from apps.language.terms import term_hash, words

MAX_NAME_WORDS = 4
MAX_NAME_LETTERS = 20
SHORTEST_NICKNAME = 3
SHORTEST_MISSPELLING = 4

_REPEATED = re.compile(r"(.)\1+")
_VOWELS = re.compile("[aeiouy]")


def signature(name: str) -> bytes:
    """A number for the speaker, then one for each way in which their name may be written."""
    parts = [w for w in words(name[:255]) if len(w) > 1 and not w.isdigit()][:MAX_NAME_WORDS]
    if not name.strip():
        return b""
    forms = {f"={part}" for part in parts}
    for part in parts:
        part = part[:MAX_NAME_LETTERS]
        forms |= _near_spellings(part)
        forms |= {f"<{part[:end]}" for end in range(SHORTEST_NICKNAME, len(part))}
    hashes = [term_hash(name.casefold()) or 1, *sorted(map(term_hash, forms))]
    return np.array(hashes, ">u4").tobytes()


def read_signature(packed: bytes) -> tuple[int, list[int]]:
    speaker, *forms = np.frombuffer(packed, ">u4").tolist()
    return speaker, forms


def exact_form(word: str) -> int:
    return term_hash(f"={word}")


def loose_forms(word: str) -> Sequence[int]:
    """Forms that `word` shares with a name that it misspells, shortens or lengthens."""
    if word in STOP_WORDS or len(word) > MAX_NAME_LETTERS:
        return []
    forms = _near_spellings(word) | {f"<{word}"}
    forms |= {f"={word[:end]}" for end in range(SHORTEST_NICKNAME, len(word))}
    return [term_hash(form) for form in forms]


def _near_spellings(word: str) -> set[str]:
    """Two words one edit apart share one of these, as do those that differ only in vowels."""
    if len(word) < SHORTEST_MISSPELLING:
        return set()
    forms = {f"~{word}"} | {f"~{word[:i]}{word[i + 1 :]}" for i in range(len(word))}
    consonants = word[0] + _VOWELS.sub("", _REPEATED.sub(r"\1", word)[1:])
    return forms | {f"#{consonants}"} if len(consonants) >= 3 else forms
