"""The two halves of a turn, for the adapters. A failure is logged, and the agent goes on."""

import asyncio
import logging
import uuid
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from typing import Any, TypedDict, Unpack

from ._transport import Async
from .errors import MemoryhubError
from .users import User

TIMEOUT_SECONDS = 5
# Under the server's limit for a message, past which the whole turn would be refused.
LONGEST_TEXT_BYTES = 200_000

logger = logging.getLogger("memoryhub_client")

Json = dict[str, Any]


class TurnOptions(TypedDict, total=False):
    thread: str  # by default the framework's name for the conversation
    metadata: Mapping[str, Any]  # for the messages, and the notes learned from them
    throwaway: bool
    context: Mapping[str, Any]  # arguments of `User.context`, such as `budget_tokens`
    timeout: float  # how many seconds the agent waits for the server


class Turn:
    def __init__(
        self, user: User[Any], conversation: object = None, /, **options: Unpack[TurnOptions]
    ) -> None:
        self._user, self._options = user, options
        self._thread = options.get("thread") or str(conversation or uuid.uuid4())

    def recall(self, query: str) -> str:
        """The context block, which is empty if nothing is known or the server fails."""
        self.check_blocking()
        with _logged("get the context"):
            return self._context(query).text
        return ""

    async def arecall(self, query: str) -> str:
        with _logged("get the context"):
            return (await self._awaited(self._context, query)).text
        return ""

    def record(self, messages: Sequence[Json]) -> None:
        self.check_blocking()
        if messages:
            with _logged("record the turn"):
                self._add(messages)

    async def arecord(self, messages: Sequence[Json]) -> None:
        if messages:
            with _logged("record the turn"):
                await self._awaited(self._add, messages)

    def _context(self, query: str) -> Any:
        options = self._options.get("context", {})
        return self._handle(retries=0).context(_clipped(query), thread=self._thread, **options)

    def _add(self, messages: Sequence[Json]) -> Any:
        return self._handle(retries=1).add_messages(
            _clipped(list(messages)),
            thread=self._thread,
            metadata=self._options.get("metadata"),
            throwaway=self._options.get("throwaway"),
        )

    def _handle(self, retries: int) -> User[Any]:
        return impatient(self._user, self._options.get("timeout", TIMEOUT_SECONDS), retries)

    async def _awaited(self, call: Callable[[Any], Any], argument: Any) -> Any:
        if isinstance(self._user._transport, Async):
            return await call(argument)
        return await asyncio.to_thread(call, argument)

    def check_blocking(self) -> None:
        if isinstance(self._user._transport, Async):
            raise TypeError("A blocking run needs a user of a Memoryhub, not of an AsyncMemoryhub.")


def checked(options: TurnOptions) -> TurnOptions:
    """A misspelt option would otherwise do nothing, and `throwaway` matters."""
    for name in options.keys() - TurnOptions.__optional_keys__:
        raise TypeError(f"There is no option '{name}'.")
    return options


def impatient(user: User[Any], timeout: float, retries: int) -> User[Any]:
    return User(user._transport.impatient(timeout, retries), user._path, user._identity)


def log_failure(failed_to: str, error: Exception) -> None:
    """By its code alone, since an error's words may quote what was sent."""
    reason = error.code if isinstance(error, MemoryhubError) else type(error).__name__
    logger.warning("memoryhub could not %s (%s). The agent goes on.", failed_to, reason)


@contextmanager
def _logged(failed_to: str) -> Iterator[None]:
    try:
        yield
    except Exception as error:
        log_failure(failed_to, error)


def _clipped(value: Any) -> Any:
    """A long tool result or an inline image must not cost the rest of the turn."""
    if isinstance(value, str):
        return value.encode(errors="replace")[:LONGEST_TEXT_BYTES].decode(errors="ignore")
    if isinstance(value, dict):
        return {name: _clipped(each) for name, each in value.items()}
    return [_clipped(each) for each in value] if isinstance(value, list) else value
