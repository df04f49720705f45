"""The items of one kind in one scope, as columns. Not thread-safe: its holder locks it."""

from collections.abc import Collection, Iterable
from dataclasses import dataclass
from functools import cached_property
from typing import Any
from uuid import UUID

import numpy as np
from numpy.typing import NDArray

from apps.index.ranking import sentences, speakers
from apps.index.ranking.postings import Hashes, Postings, Rows
from apps.index.ranking.vectors import Codes, Halves, Packed, halves_of, inverse_lengths
from apps.language.terms import term_hash

# In network byte order and unpadded, so that a database can send rows in exactly this form.
RECORD = np.dtype(
    [
        ("key", ">i8"),
        ("id", "V16"),
        ("group", "V16"),  # zeros for none
        ("position", ">i4"),
        ("utc_offset", ">i2"),
        ("day", ">i4"),  # as `date.toordinal` counts
        ("first_day", ">i4"),
        ("last_day", ">i4"),
        ("length", ">i4"),
        ("term_count", ">i4"),
        ("sentence_count", ">i2"),  # of those with a vector of their own
        ("traits", ">i4"),
        ("speaker", ">u4"),
        ("confined", "?"),
        ("historical", "?"),
        ("has_vector", "?"),
    ]
)
NO_GROUP = bytes(16)
_COPIED = [name for name in RECORD.names or () if name not in {"group", "term_count"}]
_GROWTH = 1.5
_CENTRE_SAMPLE = 1000


@dataclass(frozen=True, slots=True)
class Batch:
    records: NDArray[np.void]
    terms: Hashes  # of each record in turn
    vectors: Codes  # of the records that have one
    signatures: Iterable[bytes]  # of the speakers
    sentences: bytes  # of each record in turn, packed


class Shelf:
    """Rows are only ever appended. A changed item gets a new row, and its old one is dead."""

    def __init__(self, dimensions: int) -> None:
        self.size = 0
        self.dead = 0
        self.postings = Postings()
        self.sentences = sentences.Sentences()
        self.groups: dict[bytes, int] = {NO_GROUP: 0}
        self.speaker_forms: dict[int, set[int]] = {}
        self._columns: dict[str, NDArray[Any]] = {
            **{name: np.empty(0, RECORD[name].newbyteorder("=")) for name in _COPIED},
            "group": np.empty(0, np.int32),
            "first_sentence": np.empty(0, np.int32),
            "alive": np.empty(0, np.bool_),
            "scale": np.empty(0, np.float32),
            "halves": np.empty(0, np.int8),
            "vector": np.empty((0, dimensions), np.int8),
        }
        self._filled = dict(self._columns)  # without their spare rows
        self.is_all_english = True  # so that the English model alone can read a query
        self._highest_key = -1
        # The living rows in reading order, and the (group, position) that each is sorted by.
        self._order: Rows = np.empty(0, np.intp)
        self._places: NDArray[np.int64] = np.empty(0, np.int64)

    def __getitem__(self, column: str) -> NDArray[Any]:
        return self._filled[column]

    @property
    def nbytes(self) -> int:
        columns = sum(self[name].nbytes for name in self._columns)
        lookups = 150 * len(self.groups) + 300 * len(self.speaker_forms)
        columns += self.sentences.size * sentences.BYTES
        return columns + lookups + self.postings.nbytes + 16 * len(self._order)

    def ids(self, rows: Rows) -> list[UUID]:
        return [UUID(bytes=raw) for raw in self["id"][rows].tolist()]

    def vectors(self, rows: Rows | slice = slice(None)) -> Packed:
        return Packed(self["vector"][rows], self["scale"][rows], self["halves"][rows])

    @cached_property
    def centre(self) -> Packed:
        """The mean of the vectors: what is said here all the time."""
        rows = np.flatnonzero(self["alive"] & self["has_vector"] & ~self["confined"])
        sample = self.vectors(rows[:: len(rows) // _CENTRE_SAMPLE + 1])
        return Packed.of(sample.scales[None] @ sample.codes)

    def holding(self, term: str) -> NDArray[np.bool_]:
        found = np.zeros(self.size, np.bool_)
        found[self.postings.find(np.array([term_hash(term)], np.uint32))[1]] = True
        return found

    def among(self, ids: Collection[UUID]) -> NDArray[np.bool_]:
        found, column = np.zeros(self.size, np.bool_), self["id"].view(np.uint64).reshape(-1, 2)
        wanted = np.frombuffer(b"".join(each.bytes for each in ids), np.uint64).reshape(-1, 2)
        rows = np.flatnonzero(np.isin(column[:, 1], wanted[:, 1]))  # the random end of an id
        exact = {each.bytes for each in ids}
        found[rows] = [raw in exact for raw in self["id"][rows].tolist()]
        return found

    def in_group(self, group: UUID | None) -> NDArray[np.bool_]:
        return self["group"] == (self.groups.get(group.bytes, -1) if group else -1)

    def add(self, batch: Batch) -> None:
        vars(self).pop("centre", None)
        records = batch.records
        keys = records["key"].astype(np.int64)
        self.remove(keys[keys <= self._highest_key])
        self._highest_key = max(self._highest_key, int(keys.max()))
        start = self.size
        self._grow(len(records))
        for name in _COPIED:
            self[name][start:] = records[name]
        groups = self.groups
        self["group"][start:] = [
            groups.setdefault(g, len(groups)) for g in records["group"].tolist()
        ]
        self["alive"][start:] = True
        vectors = self["vector"][start:]
        vectors[:] = 0
        vectors[records["has_vector"]] = batch.vectors
        self["scale"][start:] = inverse_lengths(vectors)
        self["halves"][start:] = halves_of(vectors)
        is_foreign = self["halves"][start:] == Halves.MULTILINGUAL
        self.is_all_english &= not (is_foreign & (records["length"] > 0)).any()
        counts = self["sentence_count"][start:]
        self["first_sentence"][start:] = self.sentences.size + counts.cumsum() - counts
        self.sentences.add(batch.sentences)
        rows = np.arange(start, self.size)
        self.postings.add(batch.terms, np.repeat(rows, records["term_count"]))
        self._place(rows)
        for speaker, forms in map(speakers.read_signature, filter(None, batch.signatures)):
            for form in forms:
                self.speaker_forms.setdefault(form, set()).add(speaker)

    def remove(self, keys: NDArray[np.int64]) -> None:
        if not len(keys):
            return
        rows = np.flatnonzero(np.isin(self["key"], keys) & self["alive"])
        if len(rows):
            vars(self).pop("centre", None)
            self["alive"][rows] = False
            self["vector"][rows] = 0
            self.dead += len(rows)
            kept = self["alive"][self._order]
            self._order, self._places = self._order[kept], self._places[kept]

    def around(self, rows: Rows, offsets: Rows) -> Rows:
        """For each offset and each living row, the row that far from it in its group, or -1."""
        places = self._places.searchsorted(self._place_of(rows)) + offsets[:, None]
        found = self._order.take(places, mode="clip")
        group = self["group"][rows]
        inside = (places >= 0) & (places < len(self._order)) & (self["group"][found] == group)
        return np.where(offsets[:, None] == 0, rows, np.where(inside & (group > 0), found, -1))

    def _place_of(self, rows: Rows) -> NDArray[np.int64]:
        return (self["group"][rows].astype(np.int64) << 32) + self["position"][rows]

    def _place(self, rows: Rows) -> None:
        places = self._place_of(rows)
        order = places.argsort(kind="stable")
        at = self._places.searchsorted(places[order], side="right")
        self._places = np.insert(self._places, at, places[order])
        self._order = np.insert(self._order, at, rows[order])

    def _grow(self, count: int) -> None:
        needed = self.size + count
        if needed > len(self._columns["key"]):
            # Spare rows cost no memory until they are written to.
            for name, old in self._columns.items():
                new = np.empty((int(needed * _GROWTH), *old.shape[1:]), old.dtype)
                new[: self.size] = old[: self.size]
                self._columns[name] = new
        self.size = needed
        self._filled = {name: column[:needed] for name, column in self._columns.items()}
