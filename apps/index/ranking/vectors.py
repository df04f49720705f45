"""Vectors at one byte a dimension, compared exactly."""

import numpy as np
import simsimd
from numpy.typing import NDArray

Floats = NDArray[np.float32]
Codes = NDArray[np.int8]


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
