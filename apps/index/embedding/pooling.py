"""Vectors for a text's sentences, from the same run of the model as the text's own."""

from collections.abc import Sequence
from itertools import pairwise

import numpy as np

from apps.index.embedding.base import Vectors

MOST_SENTENCES = 4
FEWEST_TOKENS = 3
SHARED = 0.5  # so much of the whole text is taken out of each, since every token has seen it all


def by_sentence(states: Vectors, ends_sentence: Sequence[bool]) -> Vectors:
    """No rows for a text of one sentence. Both arguments include the start and end marks."""
    last = len(states) - 1
    edges = [1]
    for at in range(1, last - FEWEST_TOKENS):
        if ends_sentence[at] and at + 1 - edges[-1] >= FEWEST_TOKENS:
            edges.append(at + 1)
    if len(edges) == 1:
        return states[:0]
    edges.append(last)
    while len(edges) > MOST_SENTENCES + 1:  # join the shortest pair of neighbours
        del edges[min(range(1, len(edges) - 1), key=lambda it: edges[it + 1] - edges[it - 1])]
    means = np.stack([states[start:end].mean(axis=0) for start, end in pairwise(edges)])
    return means - SHARED * states.mean(axis=0)
