"""Loads the models before the processes are forked, so that all of them share one copy."""

import threading

from django.utils import timezone

from apps.index import embedding
from apps.language import dates, encoder, reader
from memoryhub.processes import heap
from memoryhub.processes.supervisor import Child, Supervisor, context

SECONDS_TO_DOWNLOAD = 20  # after which the server starts, and each process loads its own copy


def share(supervisor: Supervisor) -> None:
    if context.get_start_method() != "fork":
        return
    heap.limit()
    if not encoder.is_downloaded() or embedding.needs_download():
        supervisor.run_once(Child("download", f"{__name__}.load"), SECONDS_TO_DOWNLOAD)
    if encoder.is_downloaded():
        reader.warm_up()
    if embedding.runs_here() and not embedding.needs_download():
        embedding.warm_up()
    # Its patterns take a tenth of a second to compile, which each process would make a caller wait.
    dates.relative_dates("two days ago", timezone.now())
    heap.trim()


def load() -> None:
    reader.warm_up()
    if embedding.runs_here():
        embedding.warm_up()


def load_if_not_shared() -> None:
    for warm_up in (embedding.warm_up, reader.warm_up):
        threading.Thread(target=warm_up, name="warm-up", daemon=True).start()
