"""Threads of their own for jobs that wait on a language model, so that no other job waits too.

They live in the worker's process, since another process would load the embedding model again. A
job that waits here is still queued in its row, so the sweep sends it again if the worker dies.
"""

import threading
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from contextvars import ContextVar
from functools import cache

from django.conf import settings
from django.db import connection

_must_be_quick: ContextVar[bool] = ContextVar("must_be_quick", default=False)
_waiting: set[str] = set()
_waiting_lock = threading.Lock()


class Slow(Exception):
    """The job has stopped, to start again in the slow lane."""


def expect_long_wait() -> None:
    """Call it before waiting on a model. What the handler has done so far will be done again."""
    if _must_be_quick.get():
        raise Slow


@contextmanager
def only_quick_work() -> Iterator[None]:
    token = _must_be_quick.set(True)
    try:
        yield
    finally:
        _must_be_quick.reset(token)


def join(job_id: str, run: Callable[[str], None]) -> None:
    with _waiting_lock:
        if job_id in _waiting:
            return
        _waiting.add(job_id)
        _threads().submit(_take_turn, job_id, run)


def close() -> None:
    """Let the jobs under way finish, and leave the rest to the next worker."""
    _threads().shutdown(cancel_futures=True)
    _threads.cache_clear()
    _waiting.clear()


def _take_turn(job_id: str, run: Callable[[str], None]) -> None:
    with _waiting_lock:
        _waiting.discard(job_id)
    try:
        run(job_id)
    finally:
        connection.close()


@cache
def _threads() -> ThreadPoolExecutor:
    return ThreadPoolExecutor(settings.LLM_THREADS, thread_name_prefix="model")
