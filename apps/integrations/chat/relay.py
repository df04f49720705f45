"""Puts a chat request to the model with memory added, and runs the memory tools it calls."""

import time
from collections import Counter
from collections.abc import Generator, Iterator
from contextlib import closing

from django.conf import settings

from apps import llm
from apps.core.ids import uuid7
from apps.core.locks import release_connection
from apps.integrations.chat.citations import Citing
from apps.integrations.chat.history import INSTRUCTING_ROLES, Json
from apps.integrations.chat.memory import Memory, tolerated
from apps.integrations.chat.replies import ModelReply, assistant_message
from apps.learning.services import usage
from apps.workspaces.api import json
from apps.workspaces.models import Workspace

MOST_TOOL_ROUNDS = 5
MOST_CALLS_PER_ROUND = 16
_COUNTED = ("prompt_tokens", "completion_tokens", "total_tokens")


def check_may_ask(workspace: Workspace) -> None:
    if not llm.is_configured():
        raise llm.ModelError(llm.Failure.NOT_CONFIGURED)
    if usage.tokens_left(workspace) == 0:
        raise llm.ModelError(llm.Failure.OVER_BUDGET)


class Relay:
    """One answer, through either ``complete`` or ``stream``. Both raise ``ModelError``.

    The request is in OpenAI's shape, with its secrets masked.
    """

    def __init__(self, memory: Memory, request: Json, *, citation_links: bool = True) -> None:
        self._memory, self._request = memory, request
        self._their_tools: list[Json] = request.get("tools") or []
        self._their_names = {_name(tool) for tool in self._their_tools}
        # Any other choice is about the caller's own tools, and ours must not satisfy it.
        is_free = request.get("tool_choice") in (None, "auto")
        self._our_tools = {
            name: tool
            for name, tool in memory.tools.items()
            if is_free and name not in self._their_names
        }
        self._messages = _briefed(request["messages"], memory.briefing(self._our_tools))
        # A program will parse such an answer, so it holds no links and no remarks between tools.
        shape = request.get("response_format")
        self._is_json = isinstance(shape, dict) and shape.get("type") != "text"
        self._citing = Citing(memory.resolve, as_links=citation_links and not self._is_json)
        self._head = {
            "id": f"chatcmpl-{uuid7().hex}",
            "created": int(time.time()),
            "model": settings.LLM_MODEL,
        }
        self._usage = Counter(dict.fromkeys(_COUNTED, 0))
        self._rounds_left = MOST_TOOL_ROUNDS
        self._shown = ""
        self._passed_on: list[Json] = []
        self._finish_reason = ""
        self._last = ModelReply()

    def complete(self) -> Json:
        while not self._finish_reason:
            request, reply = self._next_request(), ModelReply()
            choice = reply.take(llm.chat(request)) or {}
            self._count(request, reply)
            self._show(reply.text, opens_round=True)
            self._conclude(reply)
        self._show_the_rest()
        self._memory.record(self._answer)
        message = choice.pop("delta") | self._answer | self._reasoning_details()
        if reply.refusal:
            message["content"] = self._shown or None
        ending = {"index": 0, "message": message, "finish_reason": self._finish_reason}
        return self._head | {
            "object": "chat.completion",
            "choices": [choice | ending],
            "usage": dict(self._usage),
            **self._extras(),
        }

    def stream(self, *, with_usage: bool) -> Generator[Json, None, None]:
        """The first chunk comes once the model has accepted the request."""
        try:
            while not self._finish_reason:
                yield from self._stream_round()
        except GeneratorExit:  # the reader hung up, having seen this much
            self._memory.record(assistant_message(self._shown, []))
            raise
        rest = self._show_the_rest()
        self._memory.record(self._answer)  # before the end, which the next call may follow at once
        if rest:
            yield self._chunk({"delta": {"content": rest}})
        if details := self._reasoning_details():
            yield self._chunk({"delta": details})
        for index, call in enumerate(self._passed_on):
            yield self._chunk({"delta": {"tool_calls": [call | {"index": index}]}})
        ending = self._chunk({"delta": {}, "finish_reason": self._finish_reason})
        yield ending | self._extras()
        if with_usage:
            yield ending | {"choices": [], "usage": dict(self._usage)}

    def _stream_round(self) -> Iterator[Json]:
        is_first = self._rounds_left == MOST_TOOL_ROUNDS
        request, reply = self._next_request(), ModelReply()
        with closing(llm.chat_stream(request)) as chunks:
            try:
                if is_first:
                    yield self._chunk({"delta": {"role": "assistant", "content": ""}})
                for chunk in chunks:
                    opens_round = not reply.text
                    if choice := reply.take(chunk):
                        text = choice["delta"].get("content") or ""
                        shown = self._show(text, opens_round=opens_round)
                        delta = choice["delta"] | {"content": shown, "role": None}
                        if delta := {name: value for name, value in delta.items() if value}:
                            yield self._chunk(choice | {"delta": delta})
            finally:
                self._count(request, reply)
        self._conclude(reply)

    def _next_request(self) -> Json:
        request = self._request | {"messages": self._messages}
        if self._our_tools and (self._rounds_left or not self._their_tools):
            request["tools"] = [*self._their_tools, *self._our_tools.values()]
            if not self._rounds_left:
                request["tool_choice"] = "none"
        release_connection()
        return request

    def _conclude(self, reply: ModelReply) -> None:
        """Run the calls that are ours. The answer is whole unless the model is to see results."""
        self._last = reply
        self._passed_on = [call for call in reply.calls if _name(call) in self._their_names]
        ours = [call for call in reply.calls if call not in self._passed_on]
        may_run = self._rounds_left and reply.finish_reason not in ("length", "content_filter")
        ours = ours[: MOST_CALLS_PER_ROUND if may_run else 0]
        results = [self._run(call) for call in ours]
        if results and not self._passed_on:
            asked = assistant_message(reply.text, ours) | reply.reasoning
            self._messages = [*self._messages, asked, *results]
            self._rounds_left -= 1
            with tolerated("reading the token cap"):
                if usage.tokens_left(self._memory.agent.workspace) == 0:
                    self._rounds_left = 0
        elif reply.finish_reason in ("stop", "tool_calls"):
            self._finish_reason = "tool_calls" if self._passed_on else "stop"
        else:
            self._finish_reason = reply.finish_reason

    def _run(self, call: Json) -> Json:
        name = _name(call) if _name(call) in self._our_tools else ""
        result = self._memory.run(name, call["function"]["arguments"])
        return {"role": "tool", "tool_call_id": call["id"], "content": json.dumps(result).decode()}

    def _count(self, request: Json, reply: ModelReply) -> None:
        total = llm.tokens_of(request, {"usage": reply.usage, "choices": [reply.message]})
        counts = reply.usage | {"total_tokens": total}
        self._usage.update({n: counts[n] for n in _COUNTED if isinstance(counts.get(n), int)})
        with tolerated("counting tokens"):
            usage.record_tokens(self._memory.agent.workspace, total)

    def _show(self, text: str, *, opens_round: bool) -> str:
        """What the model says between its tool calls is part of the answer too."""
        if self._is_json:
            return ""  # until it is known which round is the last
        gap = "\n\n" if opens_round and text and self._shown else ""
        shown = self._citing.feed(gap + text)
        self._shown += shown
        return shown

    def _show_the_rest(self) -> str:
        rest = self._citing.feed(self._last.text if self._is_json else "") + self._citing.flush()
        self._shown += rest
        return rest

    @property
    def _answer(self) -> Json:
        return assistant_message(self._shown or self._last.refusal, self._passed_on)

    def _reasoning_details(self) -> Json:
        """The caller sends these back with the results of its own tools."""
        details = self._last.reasoning.get("reasoning_details")
        return {"reasoning_details": details} if details else {}

    def _extras(self) -> Json:
        ignored = {"ignored_parameters": self._last.ignored} if self._last.ignored else {}
        return {"citations": self._citations(), **ignored}

    def _citations(self) -> list[Json]:
        return [
            {"number": each.number, "url": each.url, "kind": each.item.kind, "id": each.item.id}
            for each in self._citing.found.values()
        ]

    def _chunk(self, choice: Json) -> Json:
        choices = [{"finish_reason": None} | choice | {"index": 0}]
        return self._head | {"object": "chat.completion.chunk", "choices": choices}


def _name(tool_or_call: Json) -> str:
    return str(tool_or_call["function"]["name"])


def _briefed(messages: list[Json], briefing: str) -> list[Json]:
    """Many models take only one system message, so the briefing joins the caller's."""
    first, *rest = messages
    if first["role"] not in INSTRUCTING_ROLES:
        return [{"role": "system", "content": briefing}, *messages]
    if isinstance(content := first["content"], list):
        return [first | {"content": [*content, {"type": "text", "text": briefing}]}, *rest]
    return [first | {"content": f"{content or ''}\n\n{briefing}".lstrip()}, *rest]
