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
from apps.jobs.services.slices import Next, advance, finish, reporting, slice_is_over
from apps.jobs.services.waiting import see_through, wait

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
    "finish",
    "finished",
    "handler",
    "job_failed",
    "reporting",
    "resend_unfinished",
    "retry",
    "run",
    "see_through",
    "slice_is_over",
    "sweep",
    "wait",
]
