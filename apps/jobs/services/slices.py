"""Long work is done a slice at a time, and other jobs get their turns in between."""

import time
from enum import Enum, auto
from typing import Any

from apps.jobs.models import Job

SLICE_SECONDS = 0.5


class Next(Enum):
    """What a handler gives in place of a result."""

    SLICE = auto()  # it is called again, after the jobs that are waiting
    NOTHING = auto()  # it has finished the job's row itself


def slice_is_over(job: Job) -> bool:
    return time.monotonic() - job.slice_began > SLICE_SECONDS


def advance(job: Job, done: int, total: int, result: dict[str, Any] | None = None) -> bool:
    """Say how far the work has come. False if an erasure has closed the job.

    Written in the transaction of the work, ``job.done`` and ``job.result`` tell the next slice
    where to go on, even after a crash.
    """
    job.done, job.total, job.result = done, total, job.result if result is None else result
    unfinished = Job.objects.filter(id=job.id, status__in=Job.UNFINISHED)
    return bool(unfinished.update(done=done, total=total, result=job.result))
