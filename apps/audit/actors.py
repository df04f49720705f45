from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from typing import Protocol
from uuid import UUID


class Actor(Protocol):
    """What the log needs to know of a caller."""

    @property
    def workspace_id(self) -> UUID: ...

    @property
    def kind(self) -> str: ...

    @property
    def id(self) -> UUID | None: ...


current_actor: ContextVar[Actor | None] = ContextVar("current_actor", default=None)


@contextmanager
def acting(actor: Actor) -> Iterator[None]:
    """Name who is behind the rows that django-auditlog writes for configuration models."""
    token = current_actor.set(actor)
    try:
        yield
    finally:
        current_actor.reset(token)
