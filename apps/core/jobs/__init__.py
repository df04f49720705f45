"""Background work. A job is a row; the Celery task carries only its id."""

from apps.core.jobs.running import JobFailed, deliver, handler, run
from apps.core.jobs.sending import enqueue, finished, resend_unfinished, retry, sweep
from apps.core.jobs.slow_lane import expect_long_wait
from apps.core.jobs.waiting import wait

__all__ = [
    "JobFailed",
    "deliver",
    "enqueue",
    "expect_long_wait",
    "finished",
    "handler",
    "resend_unfinished",
    "retry",
    "run",
    "sweep",
    "wait",
]
