import socket
import sys
import threading
import warnings

from celery import bootsteps
from celery.exceptions import CPendingDeprecationWarning, SecurityWarning
from django.conf import settings
from django.db import connection

from apps.index import embedding
from apps.jobs import services as jobs
from apps.jobs.services import slow_lane
from apps.language import reader
from memoryhub.celery import app
from memoryhub.processes.supervisor import Child


class ResendUnfinishedJobs(bootsteps.StartStopStep):
    """On each connection to the broker, since a crash at either end may have lost messages."""

    requires = ("celery.worker.consumer.tasks:Tasks",)

    def start(self, parent: object) -> None:
        jobs.resend_unfinished()
        connection.close()


def child_for(queue: str) -> Child:
    return Child(f"{queue} worker", f"{__name__}.run", (queue,))


def run(queue: str) -> None:
    warnings.filterwarnings("ignore", category=SecurityWarning)  # Root is the operator's choice.
    warnings.filterwarnings("ignore", category=CPendingDeprecationWarning)
    threads = settings.WORKER_THREADS[queue]
    if pool := connection.settings_dict["OPTIONS"].get("pool"):
        # A running job holds a connection.
        pool["max_size"] = max(pool["max_size"], threads + settings.LLM_THREADS)
    app.steps["consumer"].add(ResendUnfinishedJobs)
    if queue == "default":
        for warm_up in (embedding.warm_up, reader.warm_up):
            threading.Thread(target=warm_up, name="warm-up", daemon=True).start()
    worker = app.Worker(
        hostname=f"{queue}@{socket.gethostname()}",
        queues=[queue],
        # Threads share one copy of the embedding model. Parsing is capped in a subprocess.
        pool_cls="threads",
        concurrency=threads,
        quiet=True,
        redirect_stdouts=False,
        without_gossip=True,
        without_heartbeat=True,
        without_mingle=True,
    )
    worker.start()
    slow_lane.close()
    sys.exit(worker.exitcode)
