"""Tells each job of a thread what became of its messages, whichever job got to them."""

import json
from collections.abc import Sequence
from typing import Any
from uuid import UUID

from django.core.serializers.json import DjangoJSONEncoder
from django.db.models import Q, QuerySet

from apps.conversations.models import Message, Thread
from apps.core import statements, writes
from apps.jobs.models import Job
from apps.learning.passes.outcome import Outcome, Result

KIND = "learning.after_turn"

_CONCERNED = f"""
    SELECT id, payload, result FROM core_job
    WHERE subject_id = %(subject)s AND status IN ('queued', 'running', 'failed')
    AND kind = '{KIND}' AND payload ->> 'thread_id' = %(thread)s AND NOT coalesce(
        (payload #>> '{{positions,0}}')::integer > %(last)s
        OR (payload #>> '{{positions,1}}')::integer <= %(first)s, false
    )
    ORDER BY id
"""
_TELL = """
    UPDATE core_job job SET result = told.result, total = told.total,
        done = greatest(job.done, told.done),
        status = CASE WHEN told.done = told.total THEN 'done' ELSE status END,
        error = CASE WHEN told.done = told.total THEN '' ELSE error END,
        finished_at = CASE WHEN told.done = told.total THEN clock_timestamp() ELSE finished_at END
    FROM json_to_recordset(%s::json) AS told (id uuid, result jsonb, done bigint, total bigint)
    WHERE job.id = told.id AND job.id = ANY(%s::uuid[])
"""


def span(job: Job, thread: Thread) -> range:
    """The positions of the messages that a job was queued for."""
    return range(*job.payload.get("positions", (0, thread.length)))


def unsettled(thread: Thread) -> QuerySet[Job]:
    return Job.objects.filter(
        subject_id=thread.subject_id,
        kind=KIND,
        status__in=[*Job.UNFINISHED, Job.Status.FAILED],
        payload__thread_id=str(thread.id),
    )


def has_heeded(thread: Thread, request: Message) -> bool:
    """A job that is tried again must not carry out a request to forget a second time."""
    entry = [{"message": str(request.id)}]
    done = Q(result__forgotten__contains=entry) | Q(result__open_requests__contains=entry)
    return unsettled(thread).filter(done).exists()


def has_erased(thread: Thread, request: Message) -> bool:
    entry = [{"message": str(request.id)}]
    return unsettled(thread).filter(result__forgotten__contains=entry).exists()


def tell(job_ids: Sequence[UUID], result: Result) -> None:
    Job.objects.filter(id__in=job_ids).update(result=result)


def settle(
    thread: Thread, messages: Sequence[Message], outcome: Outcome, *, done: bool
) -> set[UUID]:
    """Call it in the transaction of the change, so that no crash can part a job from its result.

    Messages are processed in order, so a job is finished once its last one is. Gives those jobs.
    """
    first, last = messages[0].position, messages[-1].position
    told: list[dict[str, Any]] = []
    values = {"subject": thread.subject_id, "thread": str(thread.id), "first": first, "last": last}
    for job_id, payload, result in statements.run(_CONCERNED, values):
        positions = range(*payload.get("positions", (0, thread.length)))
        own: set[UUID | None] = {it.id for it in messages if it.position in positions}
        if not own:
            continue
        if not told:
            own.add(None)  # the tokens, and whatever concerns no one message, count once
        result = outcome.added_to(result, own.__contains__)
        reached = min(last + 1, positions.stop) - positions.start if done else 0
        told.append({"id": job_id, "result": result, "done": reached, "total": len(positions)})
    if told:
        params = [json.dumps(told, cls=DjangoJSONEncoder), [it["id"] for it in told]]
        writes.write(_TELL, params=params)
    return {it["id"] for it in told if it["done"] == it["total"]}
