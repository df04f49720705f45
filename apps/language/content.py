"""Tells the words that say something from those that only hold a sentence together."""

import re
from functools import cache

import stopwordsiso

from apps.language.lexicon import ENGLISH_STOP_WORDS, VAGUE_WORDS
from apps.language.terms import fold, stem, words

# Scripts without spaces are matched by pairs of characters, so their particles are characters.
_PARTICLE = re.compile(
    "[\u3041-\u309f我你他她们的了是在有对和也很不吗呢吧个这那私僕은는이가을를에서요다저나의고]"
)
_IDEOGRAPH = re.compile("[\u3400-\u9fff]")


def content_terms(text: str) -> list[str]:
    """Stems in order, without the function words of the language that the text seems to be in."""
    found = words(text)
    function_words = max(_by_language(), key=lambda known: len(known.intersection(found)))
    pairs = [it for it in found if len(it) == 2 and _IDEOGRAPH.search(it)]
    paired = "".join(it for it in pairs if it in function_words or not _PARTICLE.search(it))
    return [
        stem(word)
        for word in found
        if not (word in function_words or stem(word) in function_words or _PARTICLE.search(word))
        if not (len(word) == 1 and word in paired)
    ]


@cache
def _by_language() -> list[frozenset[str]]:
    """English comes first, to win a tie. Its published list has words such as "home" and "work"."""
    english = ENGLISH_STOP_WORDS | VAGUE_WORDS | {"always", "never", "usually", "remember", "call"}
    others = (stopwordsiso.stopwords(code) for code in sorted(stopwordsiso.langs() - {"en"}))
    # A single ideograph is too often part of a name.
    folded = ({fold(it) for it in each if not _IDEOGRAPH.fullmatch(it)} for each in others)
    return [english, *map(frozenset, folded)]
