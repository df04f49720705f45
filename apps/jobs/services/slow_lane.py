"""Threads of their own for jobs that wait on a language model, so that no other job waits too.

They live in the worker's process, since another process would load the embedding model again. A
job that waits here is still queued in its row, so the sweep sends it again if the worker dies.
"""

import threading
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from functools import cache

from django.conf import settings
from django.db import connection

_waiting: set[str] = set()
_waiting_lock = threading.Lock()


def join(job_id: str, run: Callable[[], None]) -> None:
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


def _take_turn(job_id: str, run: Callable[[], None]) -> None:
    with _waiting_lock:
        _waiting.discard(job_id)
    try:
        run()
    finally:
        connection.close()


@cache
def _threads() -> ThreadPoolExecutor:
    return ThreadPoolExecutor(settings.LLM_THREADS, thread_name_prefix="model")
