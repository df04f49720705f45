"""Makes glibc hand freed memory back. Left alone, it keeps what the busiest moment took."""

import ctypes
import gc
import threading
import time
from contextlib import suppress

from apps.index import cache

SECONDS_BETWEEN_TRIMS = 2
_MIB = 2**20
_M_TRIM_THRESHOLD, _M_MMAP_THRESHOLD, _M_ARENA_MAX = -1, -3, -8
# By default there is a heap for each of many threads, and each keeps up to 64 MiB at its end.
_LIMITS = {_M_ARENA_MAX: 2, _M_MMAP_THRESHOLD: 4 * _MIB, _M_TRIM_THRESHOLD: 8 * _MIB}

_libc = ctypes.CDLL(None)


def limit() -> None:
    """For this process and those that it forks."""
    gc.set_threshold(5000)  # At 700, one request sets the collector off several times.
    with suppress(AttributeError):  # another C library
        for option, value in _LIMITS.items():
            _libc.mallopt(option, value)


def trim() -> None:
    with suppress(AttributeError):
        _libc.malloc_trim(0)


def keep_trimmed() -> None:
    """Idle copies of indexes go too, even if no request comes."""

    def repeat() -> None:
        while True:
            time.sleep(SECONDS_BETWEEN_TRIMS)
            cache.drop_idle()
            trim()

    threading.Thread(target=repeat, name="heap-trim", daemon=True).start()
