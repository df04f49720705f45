"""Writes jobs and hands them to Celery, each with a priority that makes people take turns."""

import json
import logging
from datetime import timedelta
from functools import cache, partial
from typing import Any
from uuid import UUID

from celery import current_app
from django.conf import settings
from django.core.serializers.json import DjangoJSONEncoder
from django.db import transaction
from django.db.models import Q
from django.utils import timezone

from apps.core import statements, tracing
from apps.core.ids import uuid7
from apps.jobs.models import Job

logger = logging.getLogger(__name__)

LIVE, BULK = "default", "bulk"
PRESUMED_LOST_AFTER = timedelta(minutes=2)
CHECK_RUNNING_AFTER = timedelta(seconds=30)
_TAKEN_WITHIN = timedelta(seconds=5)
SWEEP_BATCH = 500
MOST_LIVE_JOBS = 4  # of one user; whoever sends more at once is not waiting for each
MOST_URGENT_JOBS = 8

# The jobs that are ahead in a queue: the user's own, and the workspace's.
_AHEAD = """(
    SELECT count(*) FROM (
        SELECT FROM core_job WHERE {owner} AND queue = {queue} AND id < %(id)s
        AND status IN ('queued', 'running') LIMIT {most}
    ) AS ahead
)"""
_OWN = partial(_AHEAD.format, owner="subject_id = %(subject)s", most=MOST_URGENT_JOBS)
_SHARED = partial(_AHEAD.format, owner="workspace_id = %(workspace)s", most=64)
_PLACE = f"{_OWN(queue='job.queue')}, {_SHARED(queue='job.queue')}"

_ENQUEUE = f"""
    WITH job AS (
        INSERT INTO core_job (
            id, created_at, kind, workspace_id, agent_id, subject_id, payload, resend_at, urgent,
            status, attempts, result, error, done, total, traceparent, queue
        ) VALUES (
            %(id)s, %(now)s, %(kind)s, %(workspace)s, %(agent)s, %(subject)s, %(payload)s::jsonb,
            %(resend)s, %(urgent)s, 'queued', 0, '{{}}', '', 0, %(total)s, %(trace)s,
            CASE WHEN %(queue)s::text = '{LIVE}' AND {_OWN(queue=f"'{LIVE}'")} >= %(most_live)s
            THEN '{BULK}' ELSE %(queue)s END
        ) RETURNING *
    )
    SELECT {statements.columns(Job, "job")}, {_PLACE} FROM job
"""
_RESEND = f"""
    UPDATE core_job job SET resend_at = %(resend)s WHERE id = %(id)s RETURNING {_PLACE}
"""


def enqueue(
    kind: str,
    *,
    workspace_id: UUID,
    agent_id: UUID | None = None,
    subject_id: UUID | None = None,
    queue: str = LIVE,
    urgent: bool = False,
    total: int = 0,
    **payload: Any,
) -> Job:
    """Write a job in the caller's transaction and send it once that commits.

    The payload holds ids and flags only. Work that no reply is waiting for belongs in ``BULK``.
    An ``urgent`` job goes to the head of its queue. ``total`` is how much there is to do.
    """
    now = timezone.now()
    values = {"id": uuid7(), "now": now, "resend": now + PRESUMED_LOST_AFTER, "total": total}
    owners = {"workspace": workspace_id, "agent": agent_id, "subject": subject_id}
    most_live = MOST_URGENT_JOBS if urgent else MOST_LIVE_JOBS
    place = {"queue": queue, "urgent": urgent, "most_live": most_live}
    work = {"kind": kind, "payload": json.dumps(payload, cls=DjangoJSONEncoder)}
    work["trace"] = tracing.traceparent()
    ((*row, own, shared),) = statements.run(_ENQUEUE, {**values, **owners, **place, **work})
    job: Job = statements.instances(row, Job)[0]
    transaction.on_commit(partial(_send, job, own, shared), robust=True)
    return job


def finished(kind: str, result: dict[str, Any], **owner_ids: UUID) -> Job:
    """For work that is already done, when the caller expects a job to ask about."""
    now = timezone.now()
    return Job.objects.create(
        kind=kind,
        status=Job.Status.DONE,
        result=result,
        resend_at=now,
        finished_at=now,
        **owner_ids,
    )


def retry(job: Job) -> None:
    """Give a failed job a fresh set of attempts."""
    Job.objects.filter(id=job.id, status=Job.Status.FAILED).update(
        status=Job.Status.QUEUED, attempts=0, error="", finished_at=None, resend_at=timezone.now()
    )
    transaction.on_commit(partial(resend, job), robust=True)


def resend(job: Job) -> bool:
    """At the place that is now the job's due. False if the broker is away."""
    values = {"id": job.id, "subject": job.subject_id, "workspace": job.workspace_id}
    places = statements.run(_RESEND, {**values, "resend": timezone.now() + PRESUMED_LOST_AFTER})
    return all(_send(job, own, shared) for own, shared in places)


def sweep() -> int:
    """Send the jobs that are due another try, or that the broker or a worker may have lost."""
    now, sent, is_empty = timezone.now(), 0, cache(_is_empty)
    # A broker that restarts can lose its queue unnoticed. A job then waits in an empty queue.
    sent_a_while_ago = (now + CHECK_RUNNING_AFTER, now + PRESUMED_LOST_AFTER - _TAKEN_WITHIN)
    unclaimed = Q(status=Job.Status.QUEUED, error="", resend_at__range=sent_a_while_ago)
    due = Job.objects.filter(Q(resend_at__lte=now) | unclaimed, status__in=Job.UNFINISHED)
    for job in due.order_by("resend_at", "id").defer("payload", "result")[:SWEEP_BATCH]:
        if job.resend_at > now and not is_empty(job.queue):
            continue
        if not resend(job):
            break
        sent += 1
    return sent


def resend_unfinished(queue: str) -> None:
    """For a worker that starts: its predecessor may have died holding any of these."""
    Job.objects.filter(queue=queue, status__in=Job.UNFINISHED).update(resend_at=timezone.now())
    sweep()


def _is_empty(queue: str) -> bool:
    try:
        with current_app.pool.acquire(block=True) as broker:
            declared = current_app.amqp.queues[queue](broker.default_channel).queue_declare()
            return not declared.message_count
    except Exception:  # each transport has errors of its own
        return False


def _send(job: Job, own: int, shared: int) -> bool:
    """A job's rank falls by one each time its user's or its workspace's backlog doubles.

    So everyone's first job comes before anyone's tenth. Rank 0 is also that of periodic upkeep.
    """
    is_first = job.urgent and own < MOST_URGENT_JOBS
    rank = 0 if is_first else 1 + own.bit_length() + (shared // 8).bit_length()
    options = {"queue": job.queue, "priority": settings.PRIORITY_OF_RANK[rank], "retry": False}
    try:
        current_app.send_task("core.run_job", args=[str(job.id)], **options)
    except Exception as error:  # each transport has errors of its own
        logger.warning("The broker did not take job %s (%s)", job.id, type(error).__name__)
        Job.objects.filter(id=job.id).update(resend_at=timezone.now())
        return False
    return True
