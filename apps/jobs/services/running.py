import logging
import time
import traceback
from collections.abc import Callable
from datetime import timedelta
from functools import cache, partial
from typing import Any
from uuid import UUID

from django.db import transaction
from django.dispatch import Signal
from django.utils import timezone
from django.utils.module_loading import autodiscover_modules

from apps.core import locks, statements, tracing
from apps.jobs.models import Job
from apps.jobs.services import sending, slow_lane
from apps.jobs.services.slices import Next, finish

logger = logging.getLogger(__name__)

# A handler gives its result, or else the rest of its work if that waits on a language model.
Rest = Callable[[], dict[str, Any] | Next]
Handler = Callable[[Job], dict[str, Any] | Rest | Next]

MAX_ATTEMPTS = 4
FIRST_RETRY_AFTER = timedelta(seconds=5)
LONGEST_PAUSE = timedelta(minutes=5)

# The lock tells a job that is running from one whose worker died. A claim that a crash loses does
# no harm, so it does not wait for the disk.
_CLAIM = f"""
    WITH lock AS MATERIALIZED (
        SELECT pg_try_advisory_lock(%(lock)s) AS taken,
            set_config('synchronous_commit', 'off', true)
        FROM core_job WHERE id = %(id)s AND status IN ('queued', 'running')
    ), job AS (
        UPDATE core_job SET status = 'running', attempts = attempts + 1, resend_at = %(resend)s
        WHERE id = %(id)s AND status IN ('queued', 'running') AND (SELECT taken FROM lock)
        RETURNING *
    )
    SELECT {statements.columns(Job, "job")} FROM lock LEFT JOIN job ON true WHERE taken
"""

job_failed = Signal()  # sent with a job that has no attempts left
_handlers: dict[str, Handler] = {}


class JobFailed(Exception):
    """A failure with a reason that people may be shown. The reason holds no content."""

    def __init__(self, reason: str, *, retry: bool = False) -> None:
        super().__init__(reason)
        self.reason = reason
        self.retry = retry


class NotYet(JobFailed):
    """Something that the job needs has not arrived. It waits, and uses up no attempt."""

    def __init__(self, reason: str, *, seconds: float = 0) -> None:
        super().__init__(reason)
        self.least_pause = timedelta(seconds=min(seconds, 3600))


def handler(kind: str) -> Callable[[Handler], Handler]:
    """Register, in an app's ``tasks``, what runs a kind of job. It must be safe to run twice."""

    def register(function: Handler) -> Handler:
        _handlers[kind] = function
        return function

    return register


def deliver(job_id: str) -> None:
    """Run a slice on one of the worker's own threads, and what is slow in the slow lane."""
    job, left = _take_turn(job_id)
    if job and left is Next.SLICE:
        sending.resend(job)
    elif callable(left):
        slow_lane.join(job_id, partial(run, job_id, left))


def run(job_id: UUID | str, rest: Rest | None = None) -> None:
    """Run a job to its end, here."""
    while left := _take_turn(job_id, rest)[1]:
        rest = left if callable(left) else None


def _take_turn(
    job_id: UUID | str, rest: Rest | None = None
) -> tuple[Job | None, Rest | Next | None]:
    """The job, if it was free to take, and what is left of it."""
    name, resend = f"job:{job_id}", timezone.now() + sending.CHECK_RUNNING_AFTER
    claim = {"id": UUID(str(job_id)), "lock": locks.number_of(name), "resend": resend}
    if not (rows := statements.run(_CLAIM, claim)):
        return None, None
    try:
        if (job := statements.instances(rows[0], Job)[0]) is None:
            return None, None
        if job.attempts > MAX_ATTEMPTS:
            job.attempts = MAX_ATTEMPTS
            _fail(job, JobFailed("The worker stopped each time it ran this job."))
            return job, None
        return job, _attempt(job, rest)
    finally:
        locks.unlock(name)


def _attempt(job: Job, rest: Rest | None) -> Rest | Next | None:
    _find_handlers()
    job.slice_began = time.monotonic()
    about = {"memoryhub.job.id": str(job.id), "memoryhub.job.attempt": job.attempts}
    try:
        with tracing.root(job.kind, "CONSUMER", job.traceparent, about):
            result = rest() if rest else _handlers[job.kind](job)
    except NotYet as waiting:
        # A tenth of the wait so far: soon after a short outage, and seldom during a long one.
        now = timezone.now()
        pause = min((now - job.created_at) / 10, LONGEST_PAUSE)
        again = now + max(pause, FIRST_RETRY_AFTER, waiting.least_pause)
        _step_back(job, error=waiting.reason, resend_at=again)
    except JobFailed as failure:
        _fail(job, failure)
    except Exception as error:
        # An exception's message can quote memory, so only its type and frames are logged.
        name, frames = type(error).__name__, "".join(traceback.format_tb(error.__traceback__))
        logger.error("Job %s (%s) raised %s\n%s", job.id, job.kind, name, frames)
        _fail(job, JobFailed(f"Unexpected {name}; the worker's log has more.", retry=True))
    else:
        if result is Next.SLICE:
            job.queue = sending.BULK if job.queue == sending.LIVE else job.queue
            return result if _step_back(job, queue=job.queue, error="") else None
        if callable(result):
            _step_back(job)
            return result
        if result is not Next.NOTHING:
            finish(job, result)
    return None


def _step_back(job: Job, **changes: Any) -> int:
    return _update(job, status=Job.Status.QUEUED, attempts=job.attempts - 1, **changes)


def _fail(job: Job, failure: JobFailed) -> None:
    now = timezone.now()
    if failure.retry and job.attempts < MAX_ATTEMPTS:
        again = now + FIRST_RETRY_AFTER * 3 ** (job.attempts - 1)
        _update(job, status=Job.Status.QUEUED, error=failure.reason, resend_at=again)
    else:
        with transaction.atomic():
            failed = {"status": Job.Status.FAILED, "attempts": job.attempts, "finished_at": now}
            if _update(job, **failed, error=failure.reason):
                job_failed.send(Job, job=job)


def _update(job: Job, **changes: Any) -> int:
    # An erasure may have closed the job meanwhile, and then it stays closed.
    return Job.objects.filter(id=job.id, status__in=Job.UNFINISHED).update(**changes)


@cache
def _find_handlers() -> None:
    autodiscover_modules("tasks")
