import logging
from datetime import timedelta
from functools import partial
from typing import Any
from uuid import UUID

from celery import current_app
from django.db import transaction
from django.utils import timezone

from apps.jobs.models import Job

logger = logging.getLogger(__name__)

PRESUMED_LOST_AFTER = timedelta(minutes=2)
SWEEP_BATCH = 500


def enqueue(
    kind: str,
    *,
    workspace_id: UUID,
    agent_id: UUID | None = None,
    subject_id: UUID | None = None,
    queue: str = "default",
    **payload: Any,
) -> Job:
    """Write a job in the caller's transaction and send it once that commits.

    The payload holds ids and flags only.
    """
    job = Job.objects.create(
        kind=kind,
        queue=queue,
        workspace_id=workspace_id,
        agent_id=agent_id,
        subject_id=subject_id,
        payload=payload,
        resend_at=timezone.now() + PRESUMED_LOST_AFTER,
    )
    transaction.on_commit(partial(_send, job.id, queue), robust=True)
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
    transaction.on_commit(partial(_send, job.id, job.queue), robust=True)


def sweep() -> int:
    """Send the jobs that are due another try, or that the broker or a worker may have lost."""
    now = timezone.now()
    due = Job.objects.filter(status__in=Job.UNFINISHED, resend_at__lte=now).order_by("resend_at")
    sent = 0
    for job_id, queue in due.values_list("id", "queue")[:SWEEP_BATCH]:
        Job.objects.filter(id=job_id).update(resend_at=now + PRESUMED_LOST_AFTER)
        if not _send(job_id, queue):
            break
        sent += 1
    return sent


def resend_unfinished() -> None:
    """For a worker that starts: its predecessor may have died holding any of these."""
    Job.objects.filter(status__in=Job.UNFINISHED).update(resend_at=timezone.now())
    sweep()


def _send(job_id: UUID, queue: str) -> bool:
    try:
        current_app.send_task("core.run_job", args=[str(job_id)], queue=queue, retry=False)
    except Exception as error:  # each transport has errors of its own
        logger.warning("The broker did not take job %s (%s)", job_id, type(error).__name__)
        Job.objects.filter(id=job_id).update(resend_at=timezone.now())
        return False
    return True
