import os
import socket
import sys
import warnings
from collections.abc import Iterable, Iterator
from typing import Any

from celery import bootsteps
from celery.exceptions import CPendingDeprecationWarning, SecurityWarning
from django.conf import settings
from django.db import connection

from apps.jobs import services as jobs
from apps.jobs.services import slow_lane
from memoryhub.celery import app
from memoryhub.processes import heap, models
from memoryhub.processes.supervisor import Child

SECONDS_TO_ACKNOWLEDGE = 0.01
# Of a request's share of a busy core, a thread gets a third at 5 and a thirtieth at 15. Live turns
# do not yield, or a server that is busy for long would fall ever further behind with them.
NICENESS = {"default": 0, "parsing": 5, "bulk": 15}


class ResendUnfinishedJobs(bootsteps.StartStopStep):
    """On each connection to the broker, since a crash at either end may have lost messages."""

    requires = ("celery.worker.consumer.tasks:Tasks",)

    def start(self, parent: Any) -> None:
        for queue in parent.task_consumer.queues:
            jobs.resend_unfinished(queue.name)
        connection.close()


class AcknowledgePromptly(bootsteps.StartStopStep):
    """On other brokers a thread's next task waits for the event loop, which sleeps for 1 s."""

    requires = ("celery.worker.consumer.tasks:Tasks",)
    timer: Any = None

    def start(self, parent: Any) -> None:
        if parent.hub:
            self.timer = parent.hub.call_repeatedly(SECONDS_TO_ACKNOWLEDGE, lambda: None)

    def stop(self, parent: Any) -> None:
        if self.timer:
            self.timer.cancel()


def children_for(queues: Iterable[str]) -> Iterator[Child]:
    for queue in queues:
        for _ in range(1 if queue == "parsing" else settings.WORKER_PROCESSES):
            yield Child(f"{queue} worker", f"{__name__}.run", (queue,))


def run(queue: str) -> None:
    warnings.filterwarnings("ignore", category=SecurityWarning)  # Root is the operator's choice.
    warnings.filterwarnings("ignore", category=CPendingDeprecationWarning)
    threads = settings.WORKER_THREADS[queue]
    if pool := connection.settings_dict["OPTIONS"].get("pool"):
        # A running job holds a connection.
        pool["max_size"] = max(pool["max_size"], threads + settings.LLM_THREADS)
    app.steps["consumer"].update([ResendUnfinishedJobs, AcknowledgePromptly])
    os.nice(NICENESS[queue])
    if queue != "parsing":
        models.load_if_not_shared()
    heap.keep_trimmed()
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
