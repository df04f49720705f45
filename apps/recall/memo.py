"""What was worked out from a text, kept for the next block that serves it.

A result holds numbers and dates, never words, and is found by a hash that only this process can
make. So nothing here leads back to a text or a person, and an erasure has nothing to remove.
"""

from collections.abc import Callable
from typing import Generic, TypeVar

T = TypeVar("T")


class Memo(Generic[T]):
    def __init__(self, size: int) -> None:
        self._size = size
        self._new: dict[int, T] = {}
        self._old: dict[int, T] = {}

    def get(self, key: object, work: Callable[[], T]) -> T:
        digest = hash(key)
        if (found := self._new.get(digest)) is None:
            if (found := self._old.get(digest)) is None:
                found = work()
            if 2 * len(self._new) >= self._size:
                self._old, self._new = self._new, {}
            self._new[digest] = found
        return found
