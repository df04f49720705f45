"""Call these in the transaction of the operation they record.

An event is a fixed name such as ``note.write``. Everything else is an id or a number.
"""

from collections.abc import Iterable, Sequence
from functools import partial
from typing import Any
from uuid import UUID

from apps.audit.actors import Actor
from apps.audit.models import Entry
from apps.core import idempotency


def _record(
    action: int,
    actor: Actor,
    event: str,
    object_ids: Iterable[UUID] = (),
    *,
    agent_id: UUID | None = None,
    subject_id: UUID | None = None,
    counts: dict[str, int] | None = None,
) -> None:
    ids = list(object_ids)
    touched = [*ids, subject_id] if subject_id else ids
    # Every write passes through here, so no store can leave content behind in a stored answer.
    if action == Entry.Action.DELETE:
        idempotency.scrub(touched)
    else:
        idempotency.mention([*touched, agent_id] if agent_id else touched)
    Entry.objects.create(
        workspace_id=actor.workspace_id,
        agent_id=agent_id,
        subject_id=subject_id,
        actor_kind=actor.kind,
        actor_id=actor.id,
        action=action,
        event=event,
        object_ids=ids,
        counts=counts or {},
    )


stored = partial(_record, Entry.Action.CREATE)
changed = partial(_record, Entry.Action.UPDATE)
deleted = partial(_record, Entry.Action.DELETE)
retrieved = partial(_record, Entry.Action.ACCESS)


def retrieved_rows(
    actor: Actor, event: str, rows: Sequence[Any], *, agent_id: UUID | None = None
) -> None:
    """Record a read of rows that have a ``subject_id``, under their subject if they share one."""
    subjects = {row.subject_id for row in rows}
    retrieved(
        actor,
        event,
        [row.id for row in rows],
        agent_id=agent_id,
        subject_id=subjects.pop() if len(subjects) == 1 else None,
        counts={"rows": len(rows)},
    )
