"""File locks. The kernel drops them when their holders die, so none is ever stale."""

import fcntl
from pathlib import Path
from typing import IO

SERVE_LOCK = "serve.lock"


def try_lock(path: Path) -> IO[str] | None:
    """The file, locked exclusively until it is closed; None when someone else holds it."""
    file = path.open("a")
    try:
        fcntl.flock(file, fcntl.LOCK_EX | fcntl.LOCK_NB)
    except BlockingIOError:
        file.close()
        return None
    return file


def shared_lock(path: Path) -> IO[str]:
    file = path.open("a")
    fcntl.flock(file, fcntl.LOCK_SH)
    return file


def is_locked(path: Path) -> bool:
    if file := try_lock(path):
        file.close()
    return file is None
