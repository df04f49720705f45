"""Locks for what has no row to lock, or none yet."""

import hashlib
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from typing import Any, TypeVar

from django.db import Error, IntegrityError, connection
from django.db.models import Model, QuerySet

from apps.core import statements

_Row = TypeVar("_Row", bound=Model)
_RETRIES = 10
_POLL_SECONDS = 0.03


def lock_or_create(rows: QuerySet[_Row], if_new: dict[str, Any], **key: Any) -> tuple[_Row, bool]:
    """As ``get_or_create``, which fails if the row that got there first is erased at once."""
    locked = rows.select_for_update(no_key=True)
    for _ in range(_RETRIES):
        with suppress(IntegrityError):
            return locked.get_or_create(if_new, **key)
    return locked.get_or_create(if_new, **key)


def lock_until_commit(name: str, *, shared: bool = False) -> None:
    function = "pg_advisory_xact_lock_shared" if shared else "pg_advisory_xact_lock"
    with connection.cursor() as cursor:
        cursor.execute(f"SELECT {function}(%s)", [number_of(name)])


@contextmanager
def lock(name: str, seconds: float | None = None) -> Iterator[bool]:
    """Wait for the lock, and hold it across transactions. Yields False if the seconds ran out."""
    if seconds is None:
        statements.run("SELECT pg_advisory_lock(%s::bigint) IS NULL", [number_of(name)])
        taken = True
    else:
        deadline = time.monotonic() + seconds
        while not (taken := _try(name)) and time.monotonic() < deadline:
            time.sleep(_POLL_SECONDS)
    try:
        yield taken
    finally:
        if taken:
            unlock(name)


@contextmanager
def try_lock(name: str) -> Iterator[bool]:
    """Yield whether the lock was free. A process that dies lets go of it at once."""
    with lock(name, seconds=0) as taken:
        yield taken


def _try(name: str) -> bool:
    return bool(statements.run("SELECT pg_try_advisory_lock(%s::bigint)", [number_of(name)])[0][0])


def unlock(name: str) -> None:
    with suppress(Error):  # a lost connection holds none
        statements.run("SELECT pg_advisory_unlock(%s::bigint)", [number_of(name)])


def number_of(name: str) -> int:
    return int.from_bytes(hashlib.blake2b(name.encode(), digest_size=8).digest(), signed=True)


def release_connection() -> None:
    """Hand this thread's connection back to the pool before a long wait. Hold no ``lock``."""
    if not connection.in_atomic_block:
        connection.close()
