import zlib
from collections.abc import Sequence
from typing import Protocol

import numpy as np
from numpy.typing import NDArray

Vectors = NDArray[np.float32]

# Embedded when a model loads, to learn its size and its `noise`.
UNRELATED_TEXTS = (
    "The invoice is due at the end of the month.",
    "Which birds migrate across the Sahara?",
    "She plays the cello in a quartet.",
    "Restart the router and try again.",
    "Simmer the lentils until soft.",
    "Who won the match?",
)


class Embedder(Protocol):
    dimensions: int
    tag: int  # stored beside each vector, so that those of two models are never compared
    english_only: bool
    noise: float  # the cosine that it gives unrelated texts

    def embed(self, texts: Sequence[str]) -> Vectors: ...


def model_tag(*identity: object) -> int:
    """A positive 31-bit number for a model. Zero is kept for "no vector"."""
    return zlib.crc32(repr(identity).encode()) >> 1 or 1


def noise_of(unrelated: Vectors) -> float:
    """The mean cosine among unit vectors, kept far enough from 1 to divide by the gap."""
    pairs = (unrelated @ unrelated.T)[np.triu_indices(len(unrelated), 1)]
    return float(np.clip(pairs.mean(), 0, 0.9))


def unit(vectors: Vectors) -> Vectors:
    lengths = np.linalg.norm(vectors, axis=1, keepdims=True)
    return (vectors / np.maximum(lengths, 1e-12)).astype(np.float32)


def well_formed(text: str, limit: int) -> str:
    """The start of `text`, without the lone surrogates that tokenizers and JSON refuse."""
    return text[:limit].encode(errors="replace").decode()
