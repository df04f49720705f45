"""Vectors at one byte a dimension, compared exactly."""

from enum import IntEnum
from typing import NamedTuple

import numpy as np
import simsimd
from numpy.typing import NDArray

Floats = NDArray[np.float32]
Codes = NDArray[np.int8]


class Halves(IntEnum):
    """The default embedder is two models, and leaves zeros for one that has not read the text."""

    BOTH = 0
    MULTILINGUAL = 1
    ENGLISH = 2


# Two vectors that share only one half would seem less alike than they are. The full amends is √2,
# but chance likeness across languages grows with it.
AMENDS = np.array([[1, 1.2, 2**0.5], [1.2, 1, 0], [2**0.5, 0, 1]], np.float32)


def quantise(vectors: Floats) -> Codes:
    """Each row is stretched to fill the byte range. A cosine does not mind the scale."""
    peak = np.maximum(np.abs(vectors).max(axis=-1, keepdims=True), 1e-12)
    return np.rint(vectors * (127 / peak)).astype(np.int8)


def inverse_lengths(codes: Codes) -> Floats:
    """What turns each row into a unit vector; 0 for a row of zeros, which stands for no vector."""
    lengths = np.sqrt(np.einsum("ij,ij->i", codes, codes, dtype=np.int32), dtype=np.float32)
    return np.divide(1, lengths, out=np.zeros_like(lengths), where=lengths > 0)


def halves_of(vectors: Floats | Codes) -> NDArray[np.int8]:
    middle = vectors.shape[-1] // 2
    first, second = vectors[..., :middle].any(axis=-1), vectors[..., middle:].any(axis=-1)
    return np.asarray((first & ~second) + 2 * (second & ~first), np.int8)


class Packed(NamedTuple):
    """Vectors in the form that a shelf keeps them."""

    codes: Codes
    scales: Floats
    halves: NDArray[np.int8]

    @classmethod
    def of(cls, vectors: Floats) -> "Packed":
        codes = quantise(vectors)
        return cls(codes, inverse_lengths(codes), halves_of(codes))

    def english(self) -> "Packed":
        """Without the multilingual half."""
        codes = self.codes.copy()
        codes[:, : codes.shape[1] // 2] = 0
        return Packed(codes, inverse_lengths(codes), halves_of(codes))

    def cosines(self, others: "Packed") -> Floats:
        """Of each of these, as a line, with each of the others."""
        if not (self.codes.size and others.codes.size):
            return np.zeros((len(self.codes), len(others.codes)), np.float32)
        # NumPy has no fast product of bytes, and floats would take four times the memory.
        ours, theirs = self.codes, others.codes
        if len(ours) == 1 and self.halves[0] == Halves.ENGLISH:  # as most queries are
            middle = ours.shape[1] // 2
            ours, theirs = ours[:, middle:], theirs[:, middle:]
        dots = np.asarray(simsimd.cdist(ours, theirs, metric="dot"), np.float32)
        dots *= others.scales * AMENDS[self.halves].take(others.halves, axis=1)
        return dots * self.scales[:, None]
