"""Queues deliveries in the transaction of the change, so that none is lost or sent in vain."""

from typing import Any
from uuid import UUID

from django.utils import timezone
from psycopg.types.json import Jsonb

from apps.core import writes
from apps.core.ids import uuid7
from apps.jobs.models import Job

_OF_AUDIT_EVENT = {
    "note.store": "note.added",
    "note.edit": "note.updated",
    "note.supersede": "note.superseded",
    "note.retire": "note.retired",
    "note.reactivate": "note.reactivated",
    "note.forget": "note.forgotten",
    "contradiction.open": "contradiction.opened",
    "profile.set": "profile.changed",
    "profile.clear": "profile.changed",
    "profile.forget": "profile.changed",
    "field.forget": "field.forgotten",
    "words.forget": "words.forgotten",
    "thread.forget": "thread.forgotten",
    "user.forget": "user.forgotten",
    "subscriber.forget": "subscriber.forgotten",
    "agent.forget": "agent.forgotten",
    "erasure.undo": "erasure.undone",
}
JOB_FAILED = "job.failed"
EVENTS = [*dict.fromkeys(_OF_AUDIT_EVENT.values()), JOB_FAILED]

# Each delivery has a random end of its own on a time-ordered id.
_QUEUE = """
    INSERT INTO webhooks_delivery (
        id, created_at, due_at, event, data, webhook_id, status, attempts, outcome
    )
    SELECT (left(%s::text, 28) || right(gen_random_uuid()::text, 8))::uuid, %s, %s, %s, %s,
        id, 'queued', 0, ''
    FROM webhooks_webhook WHERE workspace_id = %s AND %s::varchar = ANY(events)
"""


def on_audit_entry(event: str, workspace_id: UUID, **about: Any) -> None:
    if name := _OF_AUDIT_EVENT.get(event):
        _queue(name, workspace_id, about["agent_id"], about["subject_id"], about["ids"])


def on_failed_job(job: Job, **_: Any) -> None:
    _queue(JOB_FAILED, job.workspace_id, job.agent_id, job.subject_id, [job.id])


def _queue(
    event: str, workspace_id: UUID, agent_id: UUID | None, user_id: UUID | None, ids: list[UUID]
) -> None:
    owners = {"workspace_id": workspace_id, "agent_id": agent_id, "user_id": user_id}
    data = {name: it and str(it) for name, it in owners.items()} | {"ids": list(map(str, ids))}
    now = timezone.now()
    params = [uuid7(), now, now, event, Jsonb(data), workspace_id, event]
    writes.write(_QUEUE, params=params, only_inserts=True)
