"""An inverted index that grows by appending: sorted runs, merged when they are of like size."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

Hashes = NDArray[np.uint32]
Rows = NDArray[np.intp]

SMALL_RUN = 4096
LARGEST_MERGE = 1_000_000  # bounds the pause that one write can cause


@dataclass(frozen=True, slots=True)
class _Run:
    terms: Hashes  # distinct and sorted
    starts: NDArray[np.int32]  # where each term's rows begin, and where the last ends
    first_row: int
    offsets: NDArray[np.unsignedinteger]  # rows from `first_row`, mostly in two bytes
    counts: NDArray[np.uint8]

    @classmethod
    def of(cls, terms: Hashes, rows: NDArray[np.integer]) -> "_Run":
        pairs = terms.astype(np.uint64) << np.uint64(32) | rows.astype(np.uint64)
        pairs.sort()
        edges = _edges(pairs)
        pairs = pairs[edges[:-1]]
        terms = (pairs >> np.uint64(32)).astype(np.uint32)
        starts = _edges(terms)
        counts = np.minimum(np.diff(edges), 255).astype(np.uint8)
        first_row = int(rows.min())
        offsets = pairs.astype(np.uint32) - first_row
        offsets = offsets.astype(np.min_scalar_type(offsets.max()))
        return cls(terms[starts[:-1]], starts.astype(np.int32), first_row, offsets, counts)

    def occurrences(self) -> tuple[Hashes, Rows]:
        terms = np.repeat(self.terms, np.diff(self.starts))
        rows = np.add(self.offsets, self.first_row, dtype=np.intp)
        return np.repeat(terms, self.counts), np.repeat(rows, self.counts)


def _edges(ordered: NDArray[np.unsignedinteger]) -> Rows:
    """Where each stretch of equal values starts, and the end of the last."""
    return np.flatnonzero(np.concatenate(([True], ordered[1:] != ordered[:-1], [True])))


class Postings:
    def __init__(self) -> None:
        self._runs: list[_Run] = []

    @property
    def nbytes(self) -> int:
        return sum(8 * len(run.terms) + run.offsets.nbytes + len(run.counts) for run in self._runs)

    def add(self, terms: Hashes, rows: Rows) -> None:
        """Record that `terms[i]` occurs once in `rows[i]`."""
        if not len(terms):
            return
        run = _Run.of(terms, rows)
        while self._runs and len(self._runs[-1].counts) <= min(
            max(2 * len(run.counts), SMALL_RUN), LARGEST_MERGE - len(run.counts)
        ):
            old_terms, old_rows = self._runs.pop().occurrences()
            terms, rows = np.concatenate([old_terms, terms]), np.concatenate([old_rows, rows])
            run = _Run.of(terms, rows)
        self._runs.append(run)

    def find(self, terms: Hashes) -> tuple[Rows, Rows, NDArray[np.uint8]]:
        """Every match of `terms`, as (index into `terms`, row, times it occurs there)."""
        which, sizes = [0], [0]
        first_rows = [0]
        offsets: list[NDArray[np.unsignedinteger]] = [np.empty(0, np.uint8)]
        counts = [np.empty(0, np.uint8)]
        for run in self._runs:
            places = np.minimum(run.terms.searchsorted(terms), len(run.terms) - 1)
            present = np.flatnonzero(run.terms[places] == terms)
            places = places[present]
            which += present.tolist()
            bounds = zip(run.starts[places].tolist(), run.starts[places + 1].tolist(), strict=True)
            for start, end in bounds:
                sizes.append(end - start)
                first_rows.append(run.first_row)
                offsets.append(run.offsets[start:end])
                counts.append(run.counts[start:end])
        rows = np.repeat(first_rows, sizes) + np.concatenate(offsets)
        return np.repeat(which, sizes), rows, np.concatenate(counts)
