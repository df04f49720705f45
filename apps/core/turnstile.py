"""Lets a few threads work at a time, in the order that they came.

Threads share one interpreter. Many at once finish no sooner than they would in turn, but each takes
a database connection, and which of them finishes last is left to chance.
"""

import threading
from collections.abc import Iterator
from contextlib import contextmanager, suppress


class Turnstile:
    def __init__(self, places: int, patience: float) -> None:
        """When none has left for `patience` seconds, the slowest goes on without its place."""
        self._places, self._patience = places, patience
        self._inside: list[threading.Event] = []
        self._changed = threading.Condition()
        self._last_in_line = threading.Event()
        self._last_in_line.set()

    @contextmanager
    def turn(self) -> Iterator[None]:
        entered = threading.Event()
        with self._changed:
            ahead, self._last_in_line = self._last_in_line, entered
        ahead.wait()
        with self._changed:
            if not self._changed.wait_for(self._has_room, self._patience):
                del self._inside[0]
            self._inside.append(entered)
        entered.set()
        try:
            yield
        finally:
            with self._changed, suppress(ValueError):
                self._inside.remove(entered)
                self._changed.notify()

    def _has_room(self) -> bool:
        return len(self._inside) < self._places
