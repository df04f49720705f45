import logging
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

from apps.core.locks import try_lock
from apps.jobs.models import Job
from apps.jobs.services import slow_lane

logger = logging.getLogger(__name__)

# A handler gives its result, or else the rest of its work if that waits on a language model.
Rest = Callable[[], dict[str, Any]]
Handler = Callable[[Job], dict[str, Any] | Rest]

MAX_ATTEMPTS = 4
FIRST_RETRY_AFTER = timedelta(seconds=5)
CHECK_RUNNING_AFTER = timedelta(seconds=30)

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


def handler(kind: str) -> Callable[[Handler], Handler]:
    """Register, in an app's ``tasks``, what runs a kind of job. It must be safe to run twice."""

    def register(function: Handler) -> Handler:
        _handlers[kind] = function
        return function

    return register


def deliver(job_id: str) -> None:
    """Run a job on one of the worker's own threads, and what is slow of it in the slow lane."""
    if rest := _take_turn(job_id):
        slow_lane.join(job_id, partial(run, job_id, rest))


def run(job_id: UUID | str, rest: Rest | None = None) -> None:
    """Run a job to its end, here."""
    if rest := rest or _take_turn(job_id):
        _take_turn(job_id, rest)


def _take_turn(job_id: UUID | str, rest: Rest | None = None) -> Rest | None:
    # The lock tells a job that is running from one whose worker died.
    with try_lock(f"job:{job_id}") as free:
        job = Job.objects.filter(id=job_id, status__in=Job.UNFINISHED).first() if free else None
        if job is None:
            return None
        if job.attempts >= MAX_ATTEMPTS:
            _fail(job, JobFailed("The worker stopped each time it ran this job."))
            return None
        job.attempts += 1
        _update(
            job,
            status=Job.Status.RUNNING,
            attempts=job.attempts,
            resend_at=timezone.now() + CHECK_RUNNING_AFTER,
        )
        return _attempt(job, rest)


def _attempt(job: Job, rest: Rest | None) -> Rest | None:
    _find_handlers()
    try:
        result = rest() if rest else _handlers[job.kind](job)
    except NotYet as waiting:
        queued = {"status": Job.Status.QUEUED, "attempts": job.attempts - 1}
        _update(job, **queued, error=waiting.reason, resend_at=timezone.now() + CHECK_RUNNING_AFTER)
    except JobFailed as failure:
        _fail(job, failure)
    except Exception as error:
        # An exception's message can quote memory, so only its type and frames are logged.
        name, frames = type(error).__name__, "".join(traceback.format_tb(error.__traceback__))
        logger.error("Job %s (%s) raised %s\n%s", job.id, job.kind, name, frames)
        _fail(job, JobFailed(f"Unexpected {name}; the worker's log has more.", retry=True))
    else:
        if callable(result):
            _update(job, status=Job.Status.QUEUED, attempts=job.attempts - 1)
            return result
        _update(job, status=Job.Status.DONE, result=result, error="", finished_at=timezone.now())
    return None


def _fail(job: Job, failure: JobFailed) -> None:
    now = timezone.now()
    if failure.retry and job.attempts < MAX_ATTEMPTS:
        again = now + FIRST_RETRY_AFTER * 3 ** (job.attempts - 1)
        _update(job, status=Job.Status.QUEUED, error=failure.reason, resend_at=again)
    else:
        with transaction.atomic():
            if _update(job, status=Job.Status.FAILED, error=failure.reason, finished_at=now):
                job_failed.send(Job, job=job)


def _update(job: Job, **changes: Any) -> int:
    # An erasure may have closed the job meanwhile, and then it stays closed.
    return Job.objects.filter(id=job.id, status__in=Job.UNFINISHED).update(**changes)


@cache
def _find_handlers() -> None:
    autodiscover_modules("tasks")
