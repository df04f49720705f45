from collections.abc import Mapping, Sequence
from typing import Any, Literal, Self

import httpx

from ._handles import Mode, Pages, action, answer_to, listing, read, segment
from ._transport import Async, Call, Plan, Sync, address_and_key
from .agents import Agent
from .results import AgentInfo, Receipt, TeamInfo
from .shared import SharedAccess

TIMEOUT_SECONDS = 30
RETRIES = 3


class Workspace(SharedAccess[Mode]):
    def agent(self, slug: str) -> Agent[Mode]:
        return Agent(self._transport, f"/agents/{segment(slug)}")

    @listing
    def agents(self) -> Pages[AgentInfo]:
        return Pages(AgentInfo, Call("GET", "/agents"))

    @action
    def create_agent(self, slug: str, **settings: Any) -> Plan[AgentInfo]:
        return read(AgentInfo, Call("POST", "/agents", {"slug": slug, **settings}))

    @action
    def create_team(
        self,
        slug: str,
        *,
        kind: Literal["team", "fleet"] = "team",
        members: Sequence[Mapping[str, Any]] = (),
        **options: Any,
    ) -> Plan[TeamInfo]:
        """A member is `{"agent": slug, "can_write": bool}`. Options: name, blueprint."""
        call = self._call("POST", "/teams", slug=slug, kind=kind, members=members, **options)
        return read(TeamInfo, call)

    @listing
    def receipts(self, **filters: Any) -> Pages[Receipt]:
        """Newest first. Filters: kind, agent_id, user_id."""
        return Pages(Receipt, self._call("GET", "/receipts", **filters))

    @action
    def undo_erasure(self, receipt_id: str) -> Plan[Receipt]:
        """Bring back what a message was read as asking to forget, until its `final_at`."""
        return read(Receipt, self._call("POST", f"/receipts/{segment(receipt_id)}/undo"))

    @action
    def request(self, method: str, path: str, /, **fields: Any) -> Plan[Any]:
        """The JSON of any other route under /api/v1, with the same retries and errors."""
        return answer_to(Call(method.upper(), f"/{path.lstrip('/')}", fields))


class Memoryhub(Workspace[Sync]):
    """A client that threads may share. Reads MEMORYHUB_URL and MEMORYHUB_API_KEY by default.

    Pass `http` for a proxy or certificates of your own; it is closed with this client.
    """

    def __init__(
        self,
        url: str | None = None,
        key: str | None = None,
        *,
        timeout: float = TIMEOUT_SECONDS,
        retries: int = RETRIES,
        http: httpx.Client | None = None,
    ) -> None:
        url, key = address_and_key(url, key)
        super().__init__(Sync(http or httpx.Client(), url, key, timeout, retries))

    def close(self) -> None:
        self._transport.http.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *error: object) -> None:
        self.close()


class AsyncMemoryhub(Workspace[Async]):
    """As `Memoryhub`, for asyncio: calls are awaited, and lists are read with `async for`."""

    def __init__(
        self,
        url: str | None = None,
        key: str | None = None,
        *,
        timeout: float = TIMEOUT_SECONDS,
        retries: int = RETRIES,
        http: httpx.AsyncClient | None = None,
    ) -> None:
        url, key = address_and_key(url, key)
        super().__init__(Async(http or httpx.AsyncClient(), url, key, timeout, retries))

    async def aclose(self) -> None:
        await self._transport.http.aclose()

    async def __aenter__(self) -> Self:
        return self

    async def __aexit__(self, *error: object) -> None:
        await self.aclose()
