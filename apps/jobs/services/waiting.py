import threading
import time

from apps.core.locks import release_connection
from apps.jobs.models import Job

FIRST_POLL_SECONDS = 0.01
LONGEST_POLL_SECONDS = 0.5

# Fewer than the web server has threads, so that waiting never starves other requests.
_places = threading.BoundedSemaphore(96)


def wait(job: Job, seconds: float) -> Job:
    """The job once it has finished, or as it stands when the time or the places have run out."""
    deadline = time.monotonic() + seconds
    if not _places.acquire(blocking=False):
        return job
    try:
        pause = FIRST_POLL_SECONDS
        while job.status in Job.UNFINISHED and (left := deadline - time.monotonic()) > 0:
            release_connection()
            time.sleep(min(pause, left))
            pause = min(pause * 1.3, LONGEST_POLL_SECONDS)
            job = Job.objects.filter(id=job.id).first() or job
        return job
    finally:
        _places.release()
