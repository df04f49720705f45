"""Generated text and vectors, made quickly from LoCoMo's sentences so that its questions match.

A text is a few random sentences and a rare word. Its terms are those of its parts, and its vector
is the sum of theirs, with noise.
"""

import random
from collections.abc import Iterator
from datetime import UTC, datetime
from functools import cache
from typing import Any, NamedTuple

import numpy as np

from apps.index.ranking.analysis import Analysis, analyse
from apps.index.ranking.vectors import quantise
from apps.index.services import make_vectors
from apps.language import reader
from apps.language.outline import Outline, Sentence
from apps.language.sentences import sentence_spans
from apps.language.terms import term_hash

SENTENCES = 4000
SHORTEST_SENTENCE = 30
NOISE = 0.3
AT_ONCE = 2000


class Text(NamedTuple):
    text: str
    analysis: Analysis
    vector: bytes
    parts: list[str]

    def outline(self) -> bytes:
        """As a message's job leaves it, or each read would run the model. Nothing is sensitive."""
        sentences, start = [], 0
        for part in self.parts:
            sentences.append(Sentence(start, start + len(part), False, False))
            start += len(part) + 1
        return bytes(Outline(self.text, sentences, is_examined=True))

    def sense(self) -> bytes:
        """As a note is stored, or a user's first turn would run the model on all their notes."""
        return _sense_of(self.parts[0])


@cache
def _sense_of(sentence: str) -> bytes:
    reader.warm_up()
    return bytes(reader.sense(sentence))


class Corpus:
    def __init__(self, conversations: list[Any]) -> None:
        said = [m["content"] for c in conversations for t in c["threads"] for m in t["messages"]]
        found = {text[start:end].strip() for text in said for start, end in sentence_spans(text)}
        usable = sorted(each for each in found if len(each) >= SHORTEST_SENTENCE)
        self._sentences = random.Random(0).sample(usable, min(SENTENCES, len(usable)))
        self._analyses = [analyse(each, datetime.now(UTC)) for each in self._sentences]
        if (made := make_vectors(self._sentences)) is None:
            raise RuntimeError("The embedding model did not load.")
        self.model = made[1]
        codes = np.array([np.frombuffer(each, np.int8) for each in made[0]], np.float32)
        self._vectors = codes / np.linalg.norm(codes, axis=1, keepdims=True)
        self._random = np.random.default_rng(0)

    def texts(self, count: int, *, sentences: int) -> Iterator[Text]:
        for start in range(0, count, AT_ONCE):
            shape = min(AT_ONCE, count - start), sentences
            picks = self._random.integers(len(self._sentences), size=shape)
            vectors = self._vectors[picks].sum(axis=1)
            noise = self._random.standard_normal(vectors.shape, np.float32)
            codes = quantise(vectors + noise * (NOISE * vectors.std()))
            numbers = self._random.integers(10**6, size=len(picks)).tolist()
            for parts, number, code in zip(picks.tolist(), numbers, codes, strict=True):
                yield self._join(parts, f"{number:06}", code.tobytes())

    def _join(self, parts: list[int], rare_word: str, vector: bytes) -> Text:
        analyses = [self._analyses[part] for part in parts]
        analysis = analyses[0]._replace(
            terms=b"".join([*(each.terms for each in analyses), term_hash(rare_word).to_bytes(4)]),
            length=sum(each.length for each in analyses) + 1,
        )
        said = [*(self._sentences[part] for part in parts), rare_word]
        return Text(" ".join(said), analysis, vector, said)
