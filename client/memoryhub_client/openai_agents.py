"""Memory for the OpenAI Agents SDK."""

import inspect
from collections.abc import AsyncIterator, Mapping, Sequence
from contextlib import aclosing
from dataclasses import replace
from itertools import takewhile
from typing import Any, Unpack

from agents import Agent, ItemHelpers, RunConfig, Runner, RunResult, RunResultStreaming
from agents.run import CallModelData, ModelInputData

from ._turns import Json, Turn, TurnOptions, checked
from .users import User

_PROMPTING = ("user", "system", "developer")


class MemoryRunner:
    """Stands in for `Runner`, and takes the same arguments.

    Hooks would not do: they cannot change the instructions, and they see an answer before the
    guardrails have passed it.
    """

    def __init__(self, user: User[Any], **options: Unpack[TurnOptions]) -> None:
        self._user, self._options = user, checked(options)

    async def run(self, starting_agent: Agent[Any], input: Any, **arguments: Any) -> RunResult:
        turn = self._turn(arguments)
        result = await Runner.run(starting_agent, input, **_recalling(turn, arguments))
        await turn.arecord(_new_items(input, result))
        return result

    def run_sync(self, starting_agent: Agent[Any], input: Any, **arguments: Any) -> RunResult:
        turn = self._turn(arguments)
        turn.check_blocking()
        result = Runner.run_sync(starting_agent, input, **_recalling(turn, arguments))
        turn.record(_new_items(input, result))
        return result

    def run_streamed(
        self, starting_agent: Agent[Any], input: Any, **arguments: Any
    ) -> RunResultStreaming:
        """The turn is recorded when `stream_events` has been read to its end."""
        turn = self._turn(arguments)
        result = Runner.run_streamed(starting_agent, input, **_recalling(turn, arguments))
        events: Any = result.stream_events

        async def recorded() -> AsyncIterator[Any]:
            async with aclosing(events()) as stream:
                async for event in stream:
                    yield event
            del vars(result)["stream_events"]  # a second reading records nothing
            await turn.arecord(_new_items(input, result))

        vars(result)["stream_events"] = recorded
        return result

    def _turn(self, arguments: Mapping[str, Any]) -> Turn:
        session_id = getattr(arguments.get("session"), "session_id", None)
        return Turn(self._user, session_id or arguments.get("conversation_id"), **self._options)


def _recalling(turn: Turn, arguments: Mapping[str, Any]) -> dict[str, Any]:
    """The arguments, with a filter that adds the block after the caller's own filter has run."""
    given = arguments.get("run_config") or {}
    config = RunConfig(**given) if isinstance(given, dict) else given
    block: str | None = None

    async def add_block(call: CallModelData[Any]) -> ModelInputData:
        nonlocal block
        own_filter = config.call_model_input_filter
        filtered = own_filter(call) if own_filter else call.model_data
        data = await filtered if inspect.isawaitable(filtered) else filtered
        if block is None:
            block = await turn.arecall(_latest_question(data.input))
        instructions = "\n\n".join(filter(None, (data.instructions, block)))
        return replace(data, instructions=instructions or data.instructions)

    return {**arguments, "run_config": replace(config, call_model_input_filter=add_block)}


def _latest_question(items: Sequence[Any]) -> str:
    content = next((it["content"] for it in reversed(items) if it.get("role") == "user"), "")
    if isinstance(content, str):
        return content
    return "\n".join(part["text"] for part in content if "text" in part)


def _new_items(input: Any, result: RunResult | RunResultStreaming) -> list[Json]:
    """Nothing while the run waits for an approval: the run that resumes it holds the whole turn."""
    if result.final_output is None:
        return []
    # The result's input also has the session's history, and a handoff may have rewritten it.
    given = input if isinstance(input, str | list) else result.input
    latest_first: list[Any] = ItemHelpers.input_to_new_input_list(given)[::-1]
    unanswered = takewhile(lambda item: item.get("role") in _PROMPTING, latest_first)
    asked = [item for item in unanswered if item["role"] == "user"][::-1]
    made = [item for item in result.new_items if item.type != "tool_approval_item"]
    return [*asked, *(dict(item.to_input_item()) for item in made)]
