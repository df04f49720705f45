"""Vectors for the sentences of a message, at two bits a dimension.

A greeting, some news and a question back blur into one vector. Apart, the news can be found.
"""

import numpy as np
import simsimd
from numpy.typing import NDArray

from apps.index.ranking.postings import Rows
from apps.index.ranking.vectors import Codes, Floats

DIMENSIONS = 384  # those of the default embedder's English half
BYTES = DIMENSIONS // 4
_SHIFTS = np.arange(0, 8, 2, dtype=np.uint8)
# For each byte, its four levels (-3, -1, 1 or 3) as the bytes of one number.
_LEVELS = (2 * (np.arange(256)[:, None] >> _SHIFTS & 3) - 3).astype(np.int8).view(np.int32).ravel()
_GROWTH = 1.5

Bits = NDArray[np.uint8]


def pack(vectors: Floats) -> bytes:
    """`vectors` are of unit length."""
    levels = (np.clip(np.floor(vectors * DIMENSIONS**0.5), -2, 1) + 2).astype(np.uint8)
    return (levels.reshape(-1, 4) << _SHIFTS).sum(axis=1, dtype=np.uint8).tobytes()


def cosines(query: Codes, codes: Codes) -> Floats:
    return 1 - np.asarray(simsimd.cdist(query[None], codes, metric="cosine"), np.float32)[0]


class Sentences:
    """Those of a whole shelf, in the order of its rows."""

    def __init__(self) -> None:
        self.size = 0
        self._bits: Bits = np.empty((0, BYTES), np.uint8)

    def add(self, packed: bytes) -> None:
        bits = np.frombuffer(packed, np.uint8).reshape(-1, BYTES)
        needed = self.size + len(bits)
        if needed > len(self._bits):
            grown = np.empty((int(needed * _GROWTH), BYTES), np.uint8)
            grown[: self.size] = self._bits[: self.size]
            self._bits = grown
        self._bits[self.size : needed] = bits
        self.size = needed

    def nearest(self, query: Codes, firsts: Rows, counts: Rows) -> Floats:
        """The highest cosine with `query` in each run of sentences. No run may be empty."""
        starts = counts.cumsum() - counts
        places = np.repeat(firsts - starts, counts) + np.arange(counts.sum())
        levels = _LEVELS.take(self._bits.take(places, axis=0)).view(np.int8)
        return np.maximum.reduceat(cosines(query, levels), starts)
