"""Background work. A job is a row; the Celery task carries only its id."""

from apps.jobs.services.running import JobFailed, NotYet, Rest, deliver, handler, job_failed, run
from apps.jobs.services.sending import (
    BULK,
    LIVE,
    enqueue,
    finished,
    resend_unfinished,
    retry,
    sweep,
)
from apps.jobs.services.slices import Next, advance, slice_is_over
from apps.jobs.services.waiting import wait

__all__ = [
    "BULK",
    "LIVE",
    "JobFailed",
    "Next",
    "NotYet",
    "Rest",
    "advance",
    "deliver",
    "enqueue",
    "finished",
    "handler",
    "job_failed",
    "resend_unfinished",
    "retry",
    "run",
    "slice_is_over",
    "sweep",
    "wait",
]
