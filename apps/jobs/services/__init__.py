"""Background work. A job is a row; the Celery task carries only its id."""

from apps.jobs.services.running import JobFailed, NotYet, Rest, deliver, handler, job_failed, run
from apps.jobs.services.sending import enqueue, finished, resend_unfinished, retry, sweep
from apps.jobs.services.waiting import wait

__all__ = [
    "JobFailed",
    "NotYet",
    "Rest",
    "deliver",
    "enqueue",
    "finished",
    "handler",
    "job_failed",
    "resend_unfinished",
    "retry",
    "run",
    "sweep",
    "wait",
]
