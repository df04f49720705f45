"""BM25 over the rows that a search may see, with their own term statistics."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from apps.index.ranking.postings import Rows
from apps.index.ranking.shelf import Shelf
from apps.index.ranking.vectors import Floats
from apps.language.terms import term_hash

K1 = 1.2
B = 0.5

Mask = NDArray[np.bool_]


@dataclass(frozen=True, slots=True)
class Matches:
    """Where a query's terms occur: one element of `term`, `row` and `gain` for each match."""

    term: Rows
    row: Rows
    gain: Floats
    weights: Floats  # the rarity of each term
    frequencies: Rows  # in how many rows each term occurs
    size: int
    total: int  # how many rows were searched

    @property
    def shares(self) -> Floats:
        """Each term's part of the query, by rarity."""
        return self.weights / max(float(self.weights.sum()), 1e-6)

    def scores(self) -> Floats:
        return np.bincount(self.row, self.gain, self.size).astype(np.float32)

    def table(self, rows: Rows) -> Floats:
        """For each term and each of `rows`, 1 where the term occurs. Row -1 holds nothing."""
        wanted, slots = np.zeros(self.size + 1, np.bool_), np.empty(self.size + 1, np.int32)
        wanted[rows.ravel()], slots[rows.ravel()] = True, np.arange(rows.size)
        found = np.flatnonzero(wanted.take(self.row))
        held = np.zeros((len(self.weights), rows.size), np.float32)
        held[self.term[found], slots[self.row[found]]] = 1
        return held.take(slots[rows], axis=1)

    def coverage(self) -> Floats:
        """The share of the query, by rarity, that each row holds: 0 to 1."""
        return np.bincount(self.row, self.shares[self.term], self.size).astype(np.float32)


def rarity(frequencies: Rows | int, total: int) -> Floats:
    return np.log1p((total - frequencies + 0.5) / (frequencies + 0.5), dtype=np.float32)


def match(shelf: Shelf, terms: Sequence[str], visible: Mask) -> Matches:
    term, row, counts = shelf.postings.find(np.array([term_hash(t) for t in terms], np.uint32))
    total = int(np.count_nonzero(visible))
    if total < shelf.size:
        seen = visible[row]
        term, row, counts = term[seen], row[seen], counts[seen]
    frequencies = np.bincount(term, minlength=len(terms))
    weights = rarity(frequencies, total)
    lengths = shelf["length"]
    average = max(int(lengths.sum(where=visible)) / max(total, 1), 1.0)
    damping = lengths[row].astype(np.float32) * (K1 * B / average) + K1 * (1 - B)
    gain = np.divide(weights[term] * counts * (K1 + 1), counts + damping, dtype=np.float32)
    return Matches(term, row, gain, weights, frequencies, shelf.size, total)
