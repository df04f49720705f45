"""Long work is done a slice at a time, and other jobs get their turns in between."""

import time
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from enum import Enum, auto
from typing import Any

from django.db import connection
from django.db.models import F
from django.utils import timezone

from apps.jobs.models import Job

SLICE_SECONDS = 0.5


class Next(Enum):
    """What a handler gives in place of a result."""

    SLICE = auto()  # it is called again, after the jobs that are waiting
    NOTHING = auto()  # it has finished the job's row itself


def slice_is_over(job: Job) -> bool:
    return time.monotonic() - job.slice_began > SLICE_SECONDS


def finish(job: Job, result: dict[str, Any]) -> Next:
    """For a handler whose last change must commit together with the end of its job."""
    ended = {"status": Job.Status.DONE, "error": "", "finished_at": timezone.now()}
    unfinished = Job.objects.filter(id=job.id, status__in=Job.UNFINISHED)
    unfinished.update(**ended, result=result, done=F("total"))
    return Next.NOTHING


@contextmanager
def reporting(job: Job) -> Iterator[Callable[[int, int], None]]:
    """Progress for work that is one long transaction, and so cannot show it itself."""
    told_at = time.monotonic()

    def write(done: int, total: int) -> None:
        try:
            advance(job, done, total)
        finally:
            connection.close()

    def report(done: int, total: int) -> None:
        nonlocal told_at
        if time.monotonic() - told_at > SLICE_SECONDS:
            told_at = time.monotonic()
            beside.submit(write, done, total)

    with ThreadPoolExecutor(1) as beside:
        yield report


def advance(job: Job, done: int, total: int, result: dict[str, Any] | None = None) -> bool:
    """Say how far the work has come. False if an erasure has closed the job.

    Written in the transaction of the work, ``job.done`` and ``job.result`` tell the next slice
    where to go on, even after a crash.
    """
    job.done, job.total, job.result = done, total, job.result if result is None else result
    unfinished = Job.objects.filter(id=job.id, status__in=Job.UNFINISHED)
    return bool(unfinished.update(done=done, total=total, result=job.result))
