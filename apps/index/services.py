"""Writes to the index. Each joins the caller's transaction; the stores audit their own changes."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from datetime import datetime, timedelta
from itertools import compress
from typing import Any
from uuid import UUID

from django.db import connection, transaction

from apps.core import statements, writes
from apps.index import cache, embedding
from apps.index.models import NO_MODEL, Change, Entry, Scope
from apps.index.ranking import sentences
from apps.index.ranking.analysis import Analysis, analyse, gist
from apps.index.ranking.vectors import quantise
from apps.language.outline import Outline

_PUT_AT_ONCE = 500
_CREATE_OR_ADVANCE = """
    INSERT INTO index_scope AS scope (id, version, stamp) VALUES (%s, 1, gen_random_uuid())
    ON CONFLICT (id) DO UPDATE SET version = scope.version + 1, stamp = excluded.stamp RETURNING *
"""
_ADVANCE = """
    UPDATE index_scope SET version = version + 1, stamp = gen_random_uuid() WHERE id = %s
    RETURNING *
"""
_LOG = """
    INSERT INTO index_change (scope_id, version, stamp, removed, created_at)
    SELECT id, version, stamp, ARRAY[]::bigint[], now() FROM {before} RETURNING version
"""
NEXT_VERSION = f"head AS ({_ADVANCE}), logged AS ({_LOG.format(before='head')})"
_GIVEN = [f'"{it.column}"' for it in Entry._meta.fields if it.name not in {"id", "version"}]
_PUT = f"""
    INSERT INTO index_entry (version, {", ".join(_GIVEN)})
    SELECT logged.version, {", ".join(_GIVEN)} FROM {{before}} logged, {writes.rows_of(Entry)}
    ON CONFLICT (scope_id, item_id) DO UPDATE
    SET version = excluded.version, {", ".join(f"{it} = excluded.{it}" for it in _GIVEN)}
"""
_AMEND = """
    UPDATE index_entry SET version = logged.version,
        historical = coalesce(%s, historical), at = coalesce(%s, at)
    FROM {before} logged WHERE scope_id = %s AND item_id = ANY(%s::uuid[])
"""


@dataclass(frozen=True, slots=True)
class Indexable:
    id: UUID
    kind: str
    text: str
    at: datetime  # in the offset of whoever said it
    group: UUID | None = None  # the thread or document
    position: int = 0  # order within the group
    speaker: str = ""
    role: str = ""  # of a message
    metadata: Mapping[str, Any] = field(default_factory=dict)
    confined: bool = False  # found only from its own thread
    historical: bool = False  # superseded: found only when asking about a past date


@dataclass(frozen=True, slots=True)
class Prepared:
    item: Indexable
    analysis: Analysis
    vector: bytes = b""
    model: int = NO_MODEL
    outline: bytes = b""


def prepare(items: Iterable[Indexable], *, embed: bool) -> list[Prepared]:
    """Analyse and embed. This is the slow part: call it before taking locks."""
    items = list(items)
    made = None
    if embed and items:
        made = make_vectors(
            [gist(it.text, it.role) for it in items], [bool(it.role) for it in items]
        )
    vectors, model = made or ([b""] * len(items), NO_MODEL)
    return [
        Prepared(
            item,
            analyse(item.text, item.at, item.speaker, item.role, item.metadata),
            vector,
            model,
            bytes(Outline.of(item.text)) if item.role else b"",
        )
        for item, vector in zip(items, vectors, strict=True)
    ]


def make_vectors(
    texts: Sequence[str], spoken: Sequence[bool] = ()
) -> tuple[list[bytes], int] | None:
    """Vectors as they are stored, and the tag of their model; None when no model is at hand.

    `spoken` tells which of the texts are messages, whose sentences' vectors are kept too.
    """
    model, made = embedding.model(), embedding.embed_by_sentence(texts)
    if model is None or made is None:
        return None
    stored = [row.tobytes() for row in quantise(made[0])]
    for at in compress(range(len(texts)), spoken):
        stored[at] += sentences.pack(made[1][at])
    return stored, model.tag


def put(scope_id: UUID, prepared: Iterable[Prepared]) -> None:
    """Add items, or replace those that are already there."""
    latest = {each.item.id: each for each in prepared}
    entries = [_entry(scope_id, each) for each in latest.values()]
    with writes.together(savepoint=False):
        for start in range(0, len(entries), _PUT_AT_ONCE):
            rows = writes.as_json(entries[start : start + _PUT_AT_ONCE])
            writes.write(_CREATE_OR_ADVANCE, _LOG, _PUT, params=[scope_id, rows])


def amend(
    scope_id: UUID,
    ids: Iterable[UUID],
    *,
    historical: bool | None = None,
    at: datetime | None = None,
) -> None:
    """Change what is known about items whose text is the same."""
    if ids := list(ids):
        writes.write(_ADVANCE, _LOG, _AMEND, params=[scope_id, historical, at, scope_id, ids])


_REPLACE_OUTLINE = """
    UPDATE index_entry SET outline = %(new)s WHERE id = (
        SELECT id FROM index_entry
        WHERE scope_id = %(scope)s AND item_id = %(item)s AND outline = %(old)s
        FOR NO KEY UPDATE SKIP LOCKED
    )
"""


def replace_outline(scope_id: UUID, item_id: UUID, old: bytes, new: bytes) -> None:
    """Unless the entry has changed or is changing. Caches hold no outline, so none is told."""
    statements.run(_REPLACE_OUTLINE, {"scope": scope_id, "item": item_id, "old": old, "new": new})


_REMOVE = """
    WITH gone AS (
        DELETE FROM index_entry WHERE scope_id = %(scope)s AND item_id = ANY(%(ids)s::uuid[])
        RETURNING id
    )
    UPDATE index_change SET removed = ARRAY(SELECT id FROM gone)
    WHERE scope_id = %(scope)s AND version = %(version)s
"""


def remove(scope_id: UUID, ids: Iterable[UUID]) -> None:
    if not (ids := list(ids)):
        return
    with transaction.atomic(savepoint=False), connection.cursor() as cursor:
        if version := next_version(scope_id):
            cursor.execute(_REMOVE, {"scope": scope_id, "ids": ids, "version": version})


def move(source_id: UUID, target_id: UUID, ids: Sequence[UUID]) -> None:
    """Give items to another scope, with their vectors."""
    for start in range(0, len(ids), 1000):
        batch = ids[start : start + 1000]
        entries = list(Entry.objects.filter(scope_id=source_id, item_id__in=batch).order_by("id"))
        remove(source_id, batch)
        version = next_version(target_id, create=True)
        for entry in entries:
            entry.pk, entry.scope_id, entry.version = None, target_id, version
        Entry.objects.bulk_create(entries, batch_size=500)


def drop_scope(scope_id: UUID) -> int:
    """Erase a scope, and return how many entries it had."""
    with transaction.atomic(savepoint=False):
        Scope.objects.filter(id=scope_id).delete()
        Change.objects.filter(scope_id=scope_id).delete()
        count, _ = Entry.objects.filter(scope_id=scope_id).delete()
    cache.discard(scope_id)
    return count


def next_version(scope_id: UUID, *, create: bool = False) -> int:
    """Lock a scope for the caller's transaction and number its write; 0 if there is no scope."""
    advance = _CREATE_OR_ADVANCE if create else _ADVANCE
    rows = statements.run(f"WITH head AS ({advance}) {_LOG.format(before='head')}", [scope_id])
    return rows[0][0] if rows else 0


def _entry(scope_id: UUID, prepared: Prepared) -> Entry:
    item = prepared.item
    return Entry(
        scope_id=scope_id,
        item_id=item.id,
        kind=item.kind,
        at=item.at,
        utc_offset=(item.at.utcoffset() or timedelta()) // timedelta(minutes=1),
        outline=prepared.outline,
        group_id=item.group,
        position=item.position,
        confined=item.confined,
        historical=item.historical,
        vector=prepared.vector,
        model=prepared.model,
        **prepared.analysis._asdict(),
    )
