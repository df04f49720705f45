"""Each process's copy of the scopes it has lately searched, checked on every use."""

import threading
import time
from collections import OrderedDict
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass, field
from operator import attrgetter
from uuid import UUID

import numpy as np
from django.conf import settings

from apps.core import statements
from apps.index import loading
from apps.index.embedding.base import Embedder
from apps.index.ranking.shelf import Shelf

# Another process cannot tell this one of an erasure, so idle copies are not kept for long.
IDLE_SECONDS = 900
_OVERHEAD_BYTES = 16_384
_TOLERATED_DEAD_ROWS = 2000

_CHANGES = """
    SELECT version, stamp, removed FROM index_change
    WHERE scope_id = %s AND version >= %s ORDER BY version
"""
_HEAD = "SELECT version, stamp FROM index_scope WHERE id = %s"


@dataclass(slots=True)
class _Copy:
    only_kind: str  # empty for all
    lock: threading.Lock = field(default_factory=threading.Lock)
    shelves: dict[str, Shelf] = field(default_factory=dict)
    version: int = 0
    stamp: UUID | None = None
    model: int | None = None
    dimensions: int = 0
    counted_bytes: int = 0
    used_at: float = 0.0


_copies: OrderedDict[UUID, _Copy] = OrderedDict()  # least recently used first
_lock = threading.Lock()
_total_bytes = 0


@contextmanager
def opened(
    scope_id: UUID, stamp: UUID, model: Embedder | None, only_kind: str = ""
) -> Iterator[Mapping[str, Shelf]]:
    """A scope's shelves by kind, locked, and at least as new as the `stamp` just read.

    Pass no model to search by keywords alone. With `only_kind`, the others need not be read: a
    worker that compares notes has no use for all of a person's messages.
    """
    with _lock:
        if (copy := _copies.get(scope_id)) is None:
            copy = _copies[scope_id] = _Copy(only_kind)
        _copies.move_to_end(scope_id)
        copy.used_at = time.monotonic()
    with copy.lock:
        if model and model.tag != copy.model:
            copy.stamp, copy.model, copy.dimensions = None, model.tag, model.dimensions
        if copy.only_kind not in ("", only_kind):
            copy.stamp, copy.only_kind = None, ""
        if copy.stamp != stamp:
            _refresh(scope_id, copy)
            _make_room()
        drop_idle()
        yield copy.shelves


def discard(scope_id: UUID) -> None:
    with _lock:
        _evict(scope_id)


def size_in_bytes() -> int:
    return _total_bytes


def _refresh(scope_id: UUID, copy: _Copy) -> None:
    known, copy.stamp = copy.stamp, None  # if this fails halfway, the next use starts afresh
    changes = []
    if known and not any(map(_is_wasteful, copy.shelves.values())):
        changes = statements.run(_CHANGES, [scope_id, copy.version])
    if changes and changes[0][1] == known:
        removed = np.array([key for *_, keys in changes[1:] for key in keys], np.int64)
        for shelf in copy.shelves.values():
            shelf.remove(removed)
        version, stamp, _ = changes[-1]
    else:
        copy.shelves, copy.version = {}, 0
        if not (head := statements.run(_HEAD, [scope_id])):
            return
        version, stamp = head[0]
    if version > copy.version:
        # This may read writes newer than `version`. Reading them again next time does no harm.
        batches = loading.entries_since(
            scope_id, copy.version, copy.model, copy.dimensions, copy.only_kind
        )
        for kind, batch in batches:
            if kind not in copy.shelves:
                copy.shelves[kind] = Shelf(copy.dimensions)
            copy.shelves[kind].add(batch)
    copy.version, copy.stamp = version, stamp
    _resize(scope_id, copy)


def _is_wasteful(shelf: Shelf) -> bool:
    return shelf.dead > max(_TOLERATED_DEAD_ROWS, 0.6 * shelf.size)


def _resize(scope_id: UUID, copy: _Copy) -> None:
    global _total_bytes
    size = _OVERHEAD_BYTES + sum(shelf.nbytes for shelf in copy.shelves.values())
    with _lock:
        if _copies.get(scope_id) is copy:
            _total_bytes += size - copy.counted_bytes
            copy.counted_bytes = size


def drop_idle() -> None:
    idle_since = time.monotonic() - IDLE_SECONDS
    with _lock:
        while _copies and next(iter(_copies.values())).used_at <= idle_since:
            _evict(next(iter(_copies)))


def _make_room() -> None:
    """Drop the least recently used copies until the rest fit.

    The last two always stay, however large: one request reads a subject and a knowledge base.
    The largest stays on top of the limit, or every few requests would spend seconds reading it.
    """
    limit = settings.INDEX_CACHE_MB * 2**20
    with _lock:
        if _total_bytes <= limit:
            return
        largest = max(_copies.values(), key=attrgetter("counted_bytes"))
        allowed = limit + largest.counted_bytes
        for scope_id in list(_copies)[:-2]:
            if _total_bytes <= allowed:
                return
            if _copies[scope_id] is not largest:
                _evict(scope_id)


def _evict(scope_id: UUID) -> None:
    global _total_bytes
    if copy := _copies.pop(scope_id, None):
        _total_bytes -= copy.counted_bytes
