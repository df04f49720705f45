"""Vectors at one byte a dimension, compared exactly."""

import numpy as np
import simsimd
from numpy.typing import NDArray

Floats = NDArray[np.float32]
Codes = NDArray[np.int8]

# The full amends would be √2, but chance likeness across languages grows with it.
HALVED_GAIN = 1.2


def quantise(vectors: Floats) -> Codes:
    """Each row is stretched to fill the byte range. A cosine does not mind the scale."""
    peak = np.maximum(np.abs(vectors).max(axis=-1, keepdims=True), 1e-12)
    return np.rint(vectors * (127 / peak)).astype(np.int8)


def inverse_lengths(codes: Codes) -> Floats:
    """What turns each row into a unit vector; 0 for a row of zeros, which stands for no vector."""
    lengths = np.sqrt(np.einsum("ij,ij->i", codes, codes, dtype=np.int32), dtype=np.float32)
    return np.divide(1, lengths, out=np.zeros_like(lengths), where=lengths > 0)


def cosines(codes: Codes, scales: Floats, vector: Floats) -> Floats:
    """The cosine of `vector` with each row, given the rows' `inverse_lengths`."""
    if not len(codes):
        return np.zeros(0, np.float32)
    probe = quantise(vector[None])
    # NumPy has no fast product of bytes, and floats would take four times the memory.
    dots = np.asarray(simsimd.cdist(probe, codes, metric="dot"), np.float32)[0]
    return dots * scales * inverse_lengths(probe)


def is_halved(vectors: Floats | Codes) -> NDArray[np.bool_]:
    """Whether only the first of a pair of models has read the text, so that the rest is zeros."""
    return np.asarray(~vectors[..., vectors.shape[-1] // 2 :].any(axis=-1))


def evened(cosine: Floats, only_one_is_halved: NDArray[np.bool_]) -> Floats:
    """A halved vector and a whole one share only a half, which would count against them."""
    return np.where(only_one_is_halved, cosine * np.float32(HALVED_GAIN), cosine)


def likeness(left: Floats, right: Floats) -> Floats:
    """The evened cosine of each unit vector on the left with each on the right."""
    return evened(left @ right.T, is_halved(left)[:, None] != is_halved(right))
