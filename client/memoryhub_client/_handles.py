"""Methods that are written once, and block or are awaited according to the client."""

from collections.abc import AsyncIterator, Callable, Coroutine, Iterator, Mapping
from dataclasses import dataclass
from functools import wraps
from types import MethodType
from typing import Any, Concatenate, Generic, ParamSpec, TypeVar, overload
from urllib.parse import quote

from ._transport import Async, Call, Plan, Sync
from .errors import ServerError
from .results import Result

Mode = TypeVar("Mode", Sync, Async)
P = ParamSpec("P")
R = TypeVar("R")
Shape = TypeVar("Shape", bound=Result)


def segment(name: object) -> str:
    """One part of a path. Dots are encoded too, or `..` would lead to another route."""
    return quote(str(name), safe="").replace(".", "%2E")


def answer_to(call: Call) -> Plan[Any]:
    response = yield call
    try:
        return None if response.status_code == 204 else response.json()
    except ValueError:
        raise ServerError("The answer is not JSON. Check the URL.", code="not_json") from None


def read(shape: type[Shape], call: Call) -> Plan[Shape]:
    return shape.parse((yield from answer_to(call)))


@dataclass(frozen=True)
class Pages(Generic[Shape]):
    shape: type[Shape]
    first: Call

    def fetch(self, call: Call) -> Plan[tuple[list[Shape], Call | None]]:
        """A page's rows, and the call for the next page."""
        page = yield from answer_to(call)
        cursor = page["next_cursor"]
        following = Call("GET", call.path, {**call.fields, "cursor": cursor}) if cursor else None
        return [self.shape.parse(row) for row in page["results"]], following

    def fetch_all(self) -> Plan[list[Shape]]:
        rows, call = yield from self.fetch(self.first)
        while call:
            more, call = yield from self.fetch(call)
            rows += more
        return rows

    def iterate(self, transport: Sync) -> Iterator[Shape]:
        call: Call | None = self.first
        while call:
            rows, call = transport.run(self.fetch(call))
            yield from rows

    async def aiterate(self, transport: Async) -> AsyncIterator[Shape]:
        call: Call | None = self.first
        while call:
            rows, call = await transport.run(self.fetch(call))
            for row in rows:
                yield row


class Handle(Generic[Mode]):
    """A place in the API, and whose memory is meant there. Making one sends nothing."""

    def __init__(
        self, transport: Mode, path: str = "", identity: Mapping[str, str] | None = None
    ) -> None:
        self._transport: Mode = transport
        self._path = path
        self._identity = identity or {}

    def _call(self, method: str, path: str = "", /, **fields: Any) -> Call:
        """Fields that are None are left out, so that the server's defaults apply."""
        for name in fields.keys() & {"user", "channel", "subscriber"} if self._identity else ():
            raise TypeError(f"This handle is bound to one user, and takes no '{name}'.")
        given = {name: value for name, value in fields.items() if value is not None}
        return Call(method, self._path + path, {**given, **self._identity})


class action(Generic[P, R]):
    """Turns a plan into a method that returns its result, or a coroutine of it."""

    def __init__(self, plan: Callable[Concatenate[Any, P], Plan[R]]) -> None:
        @wraps(plan)
        def blocking(handle: Handle[Sync], /, *args: P.args, **kwargs: P.kwargs) -> R:
            return handle._transport.run(plan(handle, *args, **kwargs))

        @wraps(plan)
        async def awaited(handle: Handle[Async], /, *args: P.args, **kwargs: P.kwargs) -> R:
            return await handle._transport.run(plan(handle, *args, **kwargs))

        self._blocking, self._awaited = blocking, awaited

    @overload
    def __get__(self, handle: None, owner: type) -> Callable[..., R]: ...
    @overload
    def __get__(self, handle: Handle[Sync], owner: type) -> Callable[P, R]: ...
    @overload
    def __get__(
        self, handle: Handle[Async], owner: type
    ) -> Callable[P, Coroutine[Any, Any, R]]: ...
    def __get__(self, handle: Any, owner: type) -> Any:
        if handle is None:
            return self._blocking
        is_async = isinstance(handle._transport, Async)
        return MethodType(self._awaited if is_async else self._blocking, handle)


class listing(Generic[P, Shape]):
    """Turns a paged list into a method that returns an iterator, or an async one."""

    def __init__(self, describe: Callable[Concatenate[Any, P], Pages[Shape]]) -> None:
        @wraps(describe)
        def rows(handle: Handle[Any], /, *args: P.args, **kwargs: P.kwargs) -> Any:
            pages, transport = describe(handle, *args, **kwargs), handle._transport
            if isinstance(transport, Async):
                return pages.aiterate(transport)
            return pages.iterate(transport)

        self._rows = rows

    @overload
    def __get__(self, handle: None, owner: type) -> Callable[..., Iterator[Shape]]: ...
    @overload
    def __get__(self, handle: Handle[Sync], owner: type) -> Callable[P, Iterator[Shape]]: ...
    @overload
    def __get__(self, handle: Handle[Async], owner: type) -> Callable[P, AsyncIterator[Shape]]: ...
    def __get__(self, handle: Any, owner: type) -> Any:
        return self._rows if handle is None else MethodType(self._rows, handle)
