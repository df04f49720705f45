"""What the commands that work on the local installation do first."""

import difflib
import gc
import os
import signal
import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager
from typing import IO, TYPE_CHECKING

import click

from memoryhub import environment, locks
from memoryhub.errors import StartupError

if TYPE_CHECKING:
    from memoryhub.postgres import Cluster

# The children of a server that was killed hold its lock for a moment longer.
SECONDS_TO_WAIT_FOR_LOCK = 3
# With Python's 700, garbage is collected several times in each request.
ALLOCATIONS_PER_COLLECTION = 20_000

host_option = click.option(
    "--host",
    default="127.0.0.1",
    show_default=True,
    help="Address to bind.",
)
port_option = click.option("--port", default=8000, show_default=True, type=click.IntRange(1, 65535))
json_option = click.option("--json", "as_json", is_flag=True, help="Print JSON.")
restore_erased_option = click.option(
    "--restore-erased", is_flag=True, help="Also bring back what has been erased since."
)


def load_django() -> None:
    gc.set_threshold(ALLOCATIONS_PER_COLLECTION)
    import django

    os.environ.setdefault("DJANGO_SETTINGS_MODULE", "memoryhub.settings")
    # Our arrays are small: a thread pool per process would cost more than it saves.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    # Unwind on SIGTERM as on Ctrl-C, so that the embedded database is stopped.
    signal.signal(signal.SIGTERM, lambda number, frame: sys.exit(128 + number))
    django.setup()
    for name in environment.unknown_names():
        for meant in difflib.get_close_matches(name, environment.known_names, n=1, cutoff=0.9):
            click.echo(f"Warning: {name} is not a setting. Did you mean {meant}?", err=True)


def claim_data_folder() -> IO[str]:
    """A lock that only one server, or one restore, can hold."""
    from django.conf import settings

    deadline = time.monotonic() + SECONDS_TO_WAIT_FOR_LOCK
    while not (lock := locks.try_lock(settings.DATA_DIR / locks.SERVE_LOCK)):
        if time.monotonic() > deadline:
            raise StartupError(
                f"memoryhub is already running on {settings.DATA_DIR}. "
                "Stop it first, or set MEMORYHUB_HOME to another folder."
            )
        time.sleep(0.1)
    return lock


@contextmanager
def migrated_database() -> Iterator["Cluster | None"]:
    from memoryhub import backups, database

    with database.available() as cluster:
        database.migrate()
        try:
            backups.apply_ledger()  # the database may have been restored with other tools
        except StartupError as error:
            click.echo(f"Warning: {error} It is tried again every hour.", err=True)
        yield cluster
