"""The default: a multilingual model and an English one, side by side in one vector.

The multilingual model alone ranks English worse, and the English one knows no other language.
"""

import re
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from functools import cached_property
from pathlib import Path

import numpy as np

from apps.index.embedding import pooling
from apps.index.embedding.base import NO_VECTORS, Vectors, model_tag, unit, well_formed
from apps.index.embedding.landmarks import Landmarks
from apps.index.embedding.local import MAX_CHARACTERS, MAX_TOKENS, LocalEmbedder
from apps.index.embedding.recipe import Recipe
from apps.index.ranking.analysis import is_foreign
from apps.language import encoder, terms

ENGLISH_MODEL = "Xenova/all-MiniLM-L6-v2"
ENGLISH_SHARE = 0.6  # of a text's words, that the English model must know whole
JARGON_SHARE = 0.3  # enough beside a word that only English has
FEWEST_WORDS = 3  # with fewer there is no telling, so both models read it
_OPENING_CHARACTERS = 300
_SCRIPT = re.compile(r"[^\W\x00-\x7f]")
_WORD = re.compile(r"[^\W\d_]{3,}")
_DRAWN_OUT = re.compile(r"([a-z])\1{2,}", re.IGNORECASE)  # "yesss"
_ONLY_ENGLISH = re.compile(
    r"""\b(?:the|and|with|from|that|this|what|how|are|have|had|does|did|you|your|it['’]?s
        |i['’](?:m|ve|ll|d)|using|about|just|been|they|when|ever|again|thats|dont)\b""",
    re.IGNORECASE | re.VERBOSE,
)

# The multilingual model's vectors all lean one way, which gives any two texts a cosine near 0.55.
# The mean of these shows that direction, so that it can be taken out.
_ASSORTED_TEXTS = (
    *("thanks, that helped", "what time is it in Lima", "can you make it shorter", "so tired"),
    *("the upload keeps failing", "write a limerick about rain", "what's 15% of 80", "one sec"),
    *("wie spät ist es", "tu peux reformuler ?", "no entiendo nada", "valeu, até mais"),
    *("а можно подробнее", "帮我看看这个", "なるほど、ありがとう", "ما معنى هذه الكلمة"),
    "The treaty was signed in 1648 and ended thirty years of war.",
    "Enzymes lower the activation energy of a reaction.",
    "The river drains a basin of 80,000 square kilometres.",
    "The court ruled that the tax was unconstitutional.",
    "Her second symphony was first performed in Vienna.",
    "Packets are routed independently of one another.",
    "Die Brücke wurde 1894 für den Verkehr freigegeben.",
    "Der Verein stieg nach drei Jahren wieder ab.",
    "La population de la ville a doublé en un siècle.",
    "El volcán entró en erupción por última vez en 1971.",
    "A empresa foi vendida a um grupo estrangeiro.",
    "Теорема была доказана в девятнадцатом веке.",
    "该大学设有十二个学院。",
    "这种鸟主要以昆虫为食。",
    "この寺は八世紀に建立された。",
    "يعتمد الاقتصاد على الزراعة والسياحة.",
)


class _English(LocalEmbedder):
    def __init__(self, cache_dir: Path | None) -> None:
        super().__init__(ENGLISH_MODEL, cache_dir, Recipe())

    def with_sentences(self, text: str) -> Vectors:
        return unit(self._read(text))

    @cached_property
    def _full_stops(self) -> set[int | None]:
        return {self._tokenizer.token_to_id(mark) for mark in ".!?"}

    def _pool(self, states: Vectors, tokens: Sequence[int]) -> Vectors:
        of_sentences = pooling.by_sentence(states, [it in self._full_stops for it in tokens])
        return np.vstack([super()._pool(states, tokens), of_sentences])


class BuiltinEmbedder:
    """A text that is not English has zeros for the English half; see `vectors.Halves`."""

    english_only = False

    def __init__(self, cache_dir: Path | None) -> None:
        self._english = _English(cache_dir)
        self._base = encoder.open_base()
        self._lean = unit(self._as_pretrained(_ASSORTED_TEXTS).mean(axis=0, keepdims=True))
        self.dimensions = self._lean.shape[1] + self._english.dimensions
        self.landmarks = Landmarks.of(self.embed)
        self.tag = model_tag(encoder.REPOSITORY, self._english.tag, _ASSORTED_TEXTS)

    def embed(self, texts: Sequence[str], *, as_query: bool = False) -> Vectors:
        return self.embed_by_sentence(texts)[0]

    def embed_by_sentence(self, texts: Sequence[str]) -> tuple[Vectors, list[Vectors]]:
        texts = [well_formed(text, MAX_CHARACTERS) for text in texts]
        with ThreadPoolExecutor(1) as beside:  # a reply may be waiting
            english = beside.submit(self._in_english, texts)
            vectors = self._as_pretrained(texts)
            upright = unit(vectors - (vectors * self._lean).sum(axis=1, keepdims=True) * self._lean)
            wholes, of_sentences = english.result()
        return unit(np.hstack([upright, wholes])), of_sentences

    def embed_query(self, text: str, *, all_english: bool) -> Vectors:
        """Where all is English, the English model does about as well alone, in half the time."""
        if all_english and self._is_english(text):
            return np.hstack([np.zeros_like(self._lean), self._english.embed([text])])
        return self.embed([text])

    def _as_pretrained(self, texts: Sequence[str]) -> Vectors:
        return unit(np.stack([self._base.embed(text, MAX_TOKENS) for text in texts]))

    def _in_english(self, texts: Sequence[str]) -> tuple[Vectors, list[Vectors]]:
        wholes = np.zeros((len(texts), self._english.dimensions), np.float32)
        of_sentences = [NO_VECTORS] * len(texts)
        for row, text in enumerate(texts):
            if self._may_be_english(text):
                vectors = self._english.with_sentences(text)
                wholes[row], of_sentences[row] = vectors[0], vectors[1:]
        return wholes, of_sentences

    def _may_be_english(self, text: str) -> bool:
        is_short = len(_WORD.findall(text)) < FEWEST_WORDS and not _SCRIPT.search(text)
        return is_short or self._is_english(text)

    def _is_english(self, text: str) -> bool:
        opening = _DRAWN_OUT.sub(r"\1", text[:_OPENING_CHARACTERS])
        words = _WORD.findall(opening)
        known = sum(word.isascii() and self._english.knows(word) for word in words)
        if known >= ENGLISH_SHARE * len(words) > 0:
            return True
        # Jargon, names and slang are unknown to the model, but the little words around them tell.
        if not _ONLY_ENGLISH.search(opening) or _SCRIPT.search(opening):
            return False
        return known >= JARGON_SHARE * len(words) and not is_foreign(terms.words(opening))
