import zlib
from collections.abc import Sequence
from typing import Protocol

import numpy as np
from numpy.typing import NDArray

from apps.index.embedding.landmarks import Landmarks

Vectors = NDArray[np.float32]

NO_VECTORS: Vectors = np.empty((0, 0), np.float32)


class Embedder(Protocol):
    dimensions: int
    tag: int  # stored beside each vector, so that those of two models are never compared
    english_only: bool

    @property
    def landmarks(self) -> Landmarks: ...

    def embed(self, texts: Sequence[str], *, as_query: bool = False) -> Vectors: ...

    def embed_by_sentence(self, texts: Sequence[str]) -> tuple[Vectors, list[Vectors]]:
        """What `embed` gives, and vectors for each text's sentences if the model has them."""

    def embed_query(self, text: str, *, all_english: bool) -> Vectors:
        """`all_english` tells of the texts that it will be compared with."""


def model_tag(*identity: object) -> int:
    """A positive 31-bit number for a model. Zero is kept for "no vector"."""
    return zlib.crc32(repr(identity).encode()) >> 1 or 1


def unit(vectors: Vectors) -> Vectors:
    lengths = np.linalg.norm(vectors, axis=1, keepdims=True)
    return (vectors / np.maximum(lengths, 1e-12)).astype(np.float32)


def well_formed(text: str, limit: int) -> str:
    """The start of `text`, without the lone surrogates that tokenizers and JSON refuse."""
    return text[:limit].encode(errors="replace").decode()
