"""The default: a multilingual model and an English one, side by side in one vector.

The multilingual model alone ranks English worse, and the English one knows no other language.
"""

import re
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np

from apps.index.embedding.base import Vectors, model_tag, unit, well_formed
from apps.index.embedding.landmarks import Landmarks
from apps.index.embedding.local import MAX_CHARACTERS, MAX_TOKENS, LocalEmbedder
from apps.index.embedding.recipe import Recipe
from apps.language import encoder

ENGLISH_MODEL = "Xenova/all-MiniLM-L6-v2"
ENGLISH_SHARE = 0.6  # of a text's words, that the English model must know whole
FEWEST_WORDS = 3  # with fewer there is no telling, so both models read it
_OPENING_CHARACTERS = 300
_SCRIPT = re.compile(r"[^\W\x00-\x7f]")
_WORD = re.compile(r"[^\W\d_]{3,}")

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


class BuiltinEmbedder:
    """A text that is not English has zeros for the English half; see `vectors.Halves`."""

    english_only = False

    def __init__(self, cache_dir: Path | None) -> None:
        self._english = LocalEmbedder(ENGLISH_MODEL, cache_dir, Recipe())
        self._base = encoder.open_base()
        self._lean = unit(self._as_pretrained(_ASSORTED_TEXTS).mean(axis=0, keepdims=True))
        self.dimensions = self._lean.shape[1] + self._english.dimensions
        self.landmarks = Landmarks.of(self.embed)
        self.tag = model_tag(encoder.REPOSITORY, self._english.tag, _ASSORTED_TEXTS)

    def embed(self, texts: Sequence[str], *, as_query: bool = False) -> Vectors:
        texts = [well_formed(text, MAX_CHARACTERS) for text in texts]
        with ThreadPoolExecutor(1) as beside:  # a reply may be waiting
            english = beside.submit(self._in_english, texts)
            vectors = self._as_pretrained(texts)
            upright = unit(vectors - (vectors * self._lean).sum(axis=1, keepdims=True) * self._lean)
            return unit(np.hstack([upright, english.result()]))

    def embed_query(self, text: str, *, all_english: bool) -> Vectors:
        """Where all is English, the English model does about as well alone, in half the time."""
        if all_english and self._is_english(text):
            return np.hstack([np.zeros_like(self._lean), self._english.embed([text])])
        return self.embed([text])

    def _as_pretrained(self, texts: Sequence[str]) -> Vectors:
        return unit(np.stack([self._base.embed(text, MAX_TOKENS) for text in texts]))

    def _in_english(self, texts: Sequence[str]) -> Vectors:
        vectors = np.zeros((len(texts), self._english.dimensions), np.float32)
        if rows := [row for row, text in enumerate(texts) if self._may_be_english(text)]:
            vectors[rows] = self._english.embed([texts[row] for row in rows])
        return vectors

    def _may_be_english(self, text: str) -> bool:
        is_short = len(_WORD.findall(text)) < FEWEST_WORDS and not _SCRIPT.search(text)
        return is_short or self._is_english(text)

    def _is_english(self, text: str) -> bool:
        words = _WORD.findall(text[:_OPENING_CHARACTERS])
        known = sum(word.isascii() and self._english.knows(word) for word in words)
        return known >= ENGLISH_SHARE * len(words) > 0
