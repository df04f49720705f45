import threading
import time

from django.db import connection

from apps.core.errors import Gone
from apps.core.locks import release_connection
from apps.jobs.models import Job
from apps.jobs.services.running import run

FIRST_POLL_SECONDS = 0.01
LONGEST_POLL_SECONDS = 0.5
PATIENCE_SECONDS = 2

# Fewer than the web server has threads, so that waiting never starves other requests.
_places = threading.BoundedSemaphore(96)


def wait(job: Job, seconds: float) -> Job:
    """The job once it has finished, or as it stands when the time or the places have run out."""
    if not _places.acquire(blocking=False):
        return job
    try:
        return _poll(job, seconds)
    finally:
        _places.release()


def see_through(job: Job) -> Job:
    """The job once it has ended. If no worker is getting on with it, it is run here."""
    while job.status in Job.UNFINISHED:
        done = job.done
        if not connection.in_atomic_block:  # or no worker can see it
            job = _poll(job, PATIENCE_SECONDS)
        if job.status in Job.UNFINISHED and job.done == done:
            run(job.id)
        try:
            job.refresh_from_db()
        except Job.DoesNotExist:
            raise Gone("The agent or workspace was erased meanwhile.") from None
    return job


def _poll(job: Job, seconds: float) -> Job:
    deadline, pause = time.monotonic() + seconds, FIRST_POLL_SECONDS
    while job.status in Job.UNFINISHED and (left := deadline - time.monotonic()) > 0:
        release_connection()
        time.sleep(min(pause, left))
        pause = min(pause * 1.1, LONGEST_POLL_SECONDS)  # so it is late by a tenth of the wait
        job = Job.objects.filter(id=job.id).first() or job
    return job
