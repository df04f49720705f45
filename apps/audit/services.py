"""Call these in the transaction of the operation they record.

An event is a fixed name such as ``note.write``. Everything else is an id or a number.
"""

from collections.abc import Iterable, Sequence
from functools import partial
from typing import Any
from uuid import UUID

from django.dispatch import Signal
from django.utils import timezone
from psycopg.types.json import Jsonb

from apps.audit.actors import Actor
from apps.audit.models import Entry
from apps.core import idempotency, writes
from apps.core.ids import uuid7

recorded = Signal()  # sent in the same transaction, for every entry but a read

_INSERT = """
    INSERT INTO audit_entry (
        id, timestamp, action, event, object_ids, counts,
        workspace_id, actor_kind, actor_id, agent_id, subject_id, subject_ids, thread_id
    ) VALUES (%s, %s, %s, %s, %s::uuid[], %s, %s, %s, %s, %s, %s, %s::uuid[], %s)
"""


def _record(
    action: int,
    actor: Actor,
    event: str,
    object_ids: Iterable[UUID] = (),
    *,
    agent_id: UUID | None = None,
    subject_id: UUID | None = None,
    subject_ids: Iterable[UUID | None] = (),
    thread_id: UUID | None = None,
    counts: dict[str, int] | None = None,
) -> None:
    ids, people = list(object_ids), list({subject_id, *subject_ids} - {None})
    subject_id, several = (people[0], None) if len(people) == 1 else (None, people or None)
    touched = [*ids, subject_id] if subject_id else ids
    # Every write passes through here, so no store can leave content behind in a stored answer.
    if action == Entry.Action.DELETE:
        idempotency.scrub(touched)
    else:
        idempotency.mention([*touched, agent_id] if agent_id else touched)
    what = [uuid7(), timezone.now(), int(action), event, ids, Jsonb(counts or {})]
    who = [actor.workspace_id, actor.kind, actor.id, agent_id, subject_id, several]
    writes.write(_INSERT, params=[*what, *who, thread_id], only_inserts=True)
    if action != Entry.Action.ACCESS:
        about = {"workspace_id": actor.workspace_id, "agent_id": agent_id, "subject_id": subject_id}
        recorded.send(Entry, event=event, ids=ids, **about)


stored = partial(_record, Entry.Action.CREATE)
changed = partial(_record, Entry.Action.UPDATE)
deleted = partial(_record, Entry.Action.DELETE)
retrieved = partial(_record, Entry.Action.ACCESS)


def retrieved_rows(
    actor: Actor, event: str, rows: Sequence[Any], *, agent_id: UUID | None = None
) -> None:
    """Record a read of rows that have a ``subject_id``, under each of their subjects."""
    retrieved(
        actor,
        event,
        [row.id for row in rows],
        agent_id=agent_id,
        subject_ids=[row.subject_id for row in rows],
        counts={"rows": len(rows)},
    )
