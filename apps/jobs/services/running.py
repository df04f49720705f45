import logging
import traceback
from collections.abc import Callable
from datetime import timedelta
from functools import cache
from typing import Any
from uuid import UUID

from django.utils import timezone
from django.utils.module_loading import autodiscover_modules

from apps.core.locks import try_lock
from apps.jobs.models import Job
from apps.jobs.services import slow_lane

logger = logging.getLogger(__name__)

Handler = Callable[[Job], dict[str, Any]]

MAX_ATTEMPTS = 4
FIRST_RETRY_AFTER = timedelta(seconds=5)
CHECK_RUNNING_AFTER = timedelta(seconds=30)

_handlers: dict[str, Handler] = {}


class JobFailed(Exception):
    """A failure with a reason that people may be shown. The reason holds no content."""

    def __init__(self, reason: str, *, retry: bool = False) -> None:
        super().__init__(reason)
        self.reason = reason
        self.retry = retry


def handler(kind: str) -> Callable[[Handler], Handler]:
    """Register, in an app's ``tasks``, what runs a kind of job. It must be safe to run twice."""

    def register(function: Handler) -> Handler:
        _handlers[kind] = function
        return function

    return register


def deliver(job_id: str) -> None:
    """Run a job on one of the worker's own threads, for as long as it is quick."""
    try:
        with slow_lane.only_quick_work():
            run(job_id)
    except slow_lane.Slow:
        slow_lane.join(job_id, run)


def run(job_id: UUID | str) -> None:
    # The lock tells a job that is running from one whose worker died.
    with try_lock(f"job:{job_id}") as free:
        job = Job.objects.filter(id=job_id, status__in=Job.UNFINISHED).first() if free else None
        if job is None:
            return
        if job.attempts >= MAX_ATTEMPTS:
            _fail(job, JobFailed("The worker stopped each time it ran this job."))
            return
        job.attempts += 1
        _update(
            job,
            status=Job.Status.RUNNING,
            attempts=job.attempts,
            resend_at=timezone.now() + CHECK_RUNNING_AFTER,
        )
        _attempt(job)


def _attempt(job: Job) -> None:
    _find_handlers()
    try:
        result = _handlers[job.kind](job)
    except slow_lane.Slow:
        _update(job, status=Job.Status.QUEUED, attempts=job.attempts - 1)
        raise
    except JobFailed as failure:
        _fail(job, failure)
    except Exception as error:
        # An exception's message can quote memory, so only its type and frames are logged.
        name, frames = type(error).__name__, "".join(traceback.format_tb(error.__traceback__))
        logger.error("Job %s (%s) raised %s\n%s", job.id, job.kind, name, frames)
        _fail(job, JobFailed(f"Unexpected {name}; the worker's log has more.", retry=True))
    else:
        _update(job, status=Job.Status.DONE, result=result, error="", finished_at=timezone.now())


def _fail(job: Job, failure: JobFailed) -> None:
    now = timezone.now()
    if failure.retry and job.attempts < MAX_ATTEMPTS:
        again = now + FIRST_RETRY_AFTER * 3 ** (job.attempts - 1)
        _update(job, status=Job.Status.QUEUED, error=failure.reason, resend_at=again)
    else:
        _update(job, status=Job.Status.FAILED, error=failure.reason, finished_at=now)


def _update(job: Job, **changes: Any) -> None:
    # An erasure may have closed the job meanwhile, and then it stays closed.
    Job.objects.filter(id=job.id, status__in=Job.UNFINISHED).update(**changes)


@cache
def _find_handlers() -> None:
    autodiscover_modules("tasks")
