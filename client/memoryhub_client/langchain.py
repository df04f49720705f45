"""Memory for LangChain's `create_agent`."""

from collections.abc import Awaitable, Callable, Sequence
from typing import Any, Unpack

from langchain.agents.middleware import AgentMiddleware, AgentState, ModelRequest
from langchain_core.messages import BaseMessage, HumanMessage, SystemMessage
from langgraph.runtime import Runtime

from ._turns import Json, Turn, TurnOptions, checked
from .users import User

_KEPT = {"type", "role", "id", "name", "tool_calls", "tool_call_id", "status"}


class MemoryMiddleware(AgentMiddleware[Any, Any, Any]):
    """For an agent's `middleware`. `user` may be a function of the `Runtime`.

    The block is fetched for each model call, so that it never enters the agent's state.
    """

    def __init__(
        self, user: User[Any] | Callable[[Runtime[Any]], User[Any]], **options: Unpack[TurnOptions]
    ) -> None:
        self._user, self._options = user, checked(options)

    def wrap_model_call(self, request: ModelRequest[Any], handler: Callable[[Any], Any]) -> Any:
        block = self._turn(request.runtime).recall(_latest_question(request.messages))
        return handler(_with_block(request, block))

    async def awrap_model_call(
        self, request: ModelRequest[Any], handler: Callable[[Any], Awaitable[Any]]
    ) -> Any:
        block = await self._turn(request.runtime).arecall(_latest_question(request.messages))
        return await handler(_with_block(request, block))

    def after_agent(self, state: AgentState[Any], runtime: Runtime[Any]) -> None:
        self._turn(runtime).record(_latest_turn(state["messages"]))

    async def aafter_agent(self, state: AgentState[Any], runtime: Runtime[Any]) -> None:
        await self._turn(runtime).arecord(_latest_turn(state["messages"]))

    def _turn(self, runtime: Runtime[Any]) -> Turn:
        user = self._user(runtime) if callable(self._user) else self._user
        run = runtime.execution_info
        return Turn(user, run and run.thread_id, **self._options)


def _is_the_users(message: BaseMessage) -> bool:
    """LangChain's own summary of a long conversation poses as a human message."""
    return isinstance(message, HumanMessage) and "lc_source" not in message.additional_kwargs


def _latest_question(messages: Sequence[BaseMessage]) -> str:
    return next((str(each.text) for each in reversed(messages) if _is_the_users(each)), "")


def _with_block(request: ModelRequest[Any], block: str) -> ModelRequest[Any]:
    if not block:
        return request
    system = request.system_message or SystemMessage("")
    if isinstance(system.content, str):
        content: Any = "\n\n".join(filter(None, (system.content, block)))
    else:
        content = [*system.content, {"type": "text", "text": block}]
    return request.override(system_message=system.model_copy(update={"content": content}))


def _latest_turn(messages: Sequence[BaseMessage]) -> list[Json]:
    """From the user's latest messages on. The server drops by its id any that it has already."""
    start = max((place for place, it in enumerate(messages) if _is_the_users(it)), default=0)
    while start and _is_the_users(messages[start - 1]):
        start -= 1
    return [
        message.model_dump(include=_KEPT) | {"content": str(message.text)}
        for message in messages[start:]
        if _is_the_users(message) or not isinstance(message, HumanMessage | SystemMessage)
    ]
