"""Memory for Pydantic AI."""

from collections.abc import Callable, Sequence
from copy import copy
from dataclasses import replace
from typing import Any, Self, Unpack

from pydantic_ai import AgentRunResult, RunContext
from pydantic_ai.capabilities import AbstractCapability
from pydantic_ai.messages import (
    BaseToolReturnPart,
    InstructionPart,
    ModelMessage,
    ModelMessagesTypeAdapter,
    TextContent,
    UserPromptPart,
)
from pydantic_ai.models import ModelRequestContext

from ._turns import Json, Turn, TurnOptions, checked
from .users import User


class MemoryCapability(AbstractCapability[Any]):
    """For an agent's or a run's `capabilities`. `user` may be a function of the `RunContext`."""

    _turn: Turn
    _block: str | None = None

    def __init__(
        self,
        user: User[Any] | Callable[[RunContext[Any]], User[Any]],
        **options: Unpack[TurnOptions],
    ) -> None:
        self._user, self._options = user, checked(options)

    @classmethod
    def get_serialization_name(cls) -> None:
        """An agent's spec cannot hold a handle."""

    async def for_run(self, ctx: RunContext[Any]) -> Self:
        user = self._user(ctx) if callable(self._user) else self._user
        own = copy(self)
        own._turn, own._block = Turn(user, ctx.conversation_id, **self._options), None
        return own

    async def prepare_model_request(
        self, ctx: RunContext[Any], request_context: ModelRequestContext
    ) -> ModelRequestContext:
        """Plain instructions would be kept in the history, where no erasure reaches them."""
        if self._block is None:
            self._block = await self._turn.arecall(_latest_question(request_context.messages))
        if not self._block:
            return request_context
        parameters = request_context.model_request_parameters
        parts = [*(parameters.instruction_parts or ()), InstructionPart(self._block, dynamic=True)]
        parameters = replace(parameters, instruction_parts=parts)
        return replace(request_context, model_request_parameters=parameters)

    async def after_run(
        self, ctx: RunContext[Any], *, result: AgentRunResult[Any]
    ) -> AgentRunResult[Any]:
        messages = result.all_messages()
        start = len(messages) - len(result.new_messages())
        # A run without a prompt answers the one with which its history ends.
        while start and _prompts(messages[start - 1]):
            start -= 1
        await self._turn.arecord(_as_json(messages[start:]))
        return result


def _prompts(message: ModelMessage) -> list[UserPromptPart]:
    return [part for part in message.parts if isinstance(part, UserPromptPart)]


def _latest_question(messages: Sequence[ModelMessage]) -> str:
    prompts = [prompt for message in messages for prompt in _prompts(message)]
    return _words(prompts[-1]) if prompts else ""


def _words(prompt: UserPromptPart) -> str:
    pieces = [prompt.content] if isinstance(prompt.content, str) else prompt.content
    texts = (each.content if isinstance(each, TextContent) else each for each in pieces)
    return "\n".join(text for text in texts if isinstance(text, str))


def _as_json(messages: Sequence[Any]) -> list[Json]:
    plain = [replace(it, parts=list(map(_without_files, it.parts))) for it in messages]
    return ModelMessagesTypeAdapter.dump_python(plain, mode="json")


def _without_files(part: Any) -> Any:
    if isinstance(part, BaseToolReturnPart):
        return replace(part, content=part.model_response_str())
    return replace(part, content=_words(part)) if isinstance(part, UserPromptPart) else part
