"""Check a merged note against the notes that it came from. In doubt, the originals stay."""

import unicodedata
from collections import Counter
from collections.abc import Sequence

from .alignment import FILLER, FRAMING, Word, counterparts, has_numbers_of, numbers_in, words_in

_LEAST_KEPT_BY_COMPRESSION = 0.5
_SYNONYM = 0.88  # a cosine; the model has also said that the notes mean the same
_EAST_ASIAN = ("CJK", "HIRAGANA", "KATAKANA", "KATAKANA-HIRAGANA")


def infidelity(text: str, sources: Sequence[str], *, compressed: bool = False) -> str | None:
    """Why a merged text cannot stand for its sources, or None when it can.

    The reason is "empty", "language_changed", "fact_invented" or "fact_lost". A compressed text
    may drop more words than a merged one, but no name, number or negation.
    """
    whole = "; ".join(sources)
    if not (written := _telling(text, whole)):
        return "empty"
    if any(_main_script(source) != _main_script(text) for source in sources):
        return "language_changed"
    original = words_in(whole)
    is_new = (not counterparts(word, original) for word in written)
    adds_denial = any(it.is_denied for it in written) and not any(it.is_denied for it in original)
    if any(is_new) or adds_denial or not has_numbers_of(text, whole):
        return "fact_invented"
    keeps_all = all(_keeps(text, written, source, compressed) for source in sources)
    return None if keeps_all else "fact_lost"


def _keeps(text: str, written: list[Word], source: str, compressed: bool) -> bool:
    said, missing = _telling(source, text), []
    for word in said:
        found = counterparts(word, written)
        if found and all(it.is_denied != word.is_denied for it in found):
            return False
        missing += [] if found else [word]
    if any(word.is_name for word in missing) or not has_numbers_of(source, text):
        return False
    if compressed:
        return len(missing) <= len(said) * (1 - _LEAST_KEPT_BY_COMPRESSION)
    spare = [word for word in written if not counterparts(word, said)]
    return all(any(word.likeness(it) >= _SYNONYM for it in spare) for word in missing)


def _telling(text: str, other: str) -> list[Word]:
    """Its words, less those that only frame a note or spell a number which the other has."""
    numbers = numbers_in(other)
    words = (it for it in words_in(text) if it.root not in FRAMING and it.root not in FILLER)
    return [word for word in words if not numbers & numbers_in(word.written)]


def _main_script(text: str) -> str:
    """Latin counts for little, since names in it appear in any language."""
    counts = Counter(map(_script, filter(str.isalpha, text[:2000])))
    counts["LATIN"] //= 6
    return max(counts, key=lambda script: (counts[script], script == "LATIN"))


def _script(letter: str) -> str:
    script = "LATIN" if letter.isascii() else unicodedata.name(letter, "?").split()[0]
    return "CJK" if script in _EAST_ASIAN else script
