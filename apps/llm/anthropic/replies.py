"""An Anthropic message, whole or streamed, as an OpenAI chat completion."""

import json
import time
from collections.abc import Iterator

from ..transport import Json

_FINISH_REASONS = {
    "max_tokens": "length",
    "model_context_window_exceeded": "length",
    "tool_use": "tool_calls",
    "refusal": "content_filter",
}
_INPUT_COUNTS = ("input_tokens", "cache_creation_input_tokens", "cache_read_input_tokens")


def completion_from_message(message: Json) -> Json:
    blocks = message["content"]
    text = "".join(block["text"] for block in blocks if block["type"] == "text")
    reply: Json = {"role": "assistant", "content": text}
    if calls := [_call(b, json.dumps(b["input"])) for b in blocks if b["type"] == "tool_use"]:
        reply |= {"content": text or None, "tool_calls": calls}
    finish = _FINISH_REASONS.get(message["stop_reason"], "stop")
    return _head(message, "chat.completion") | {
        "choices": [{"index": 0, "message": reply, "finish_reason": finish}],
        "usage": _usage(message["usage"]),
    }


def chunks_from_events(events: Iterator[Json]) -> Iterator[Json]:
    head: Json = {}
    usage: Json = {}
    calls = _StreamedCalls()

    def chunk(delta: Json, finish: str | None = None) -> Json:
        return head | {"choices": [{"index": 0, "delta": delta, "finish_reason": finish}]}

    for event in events:
        match event:
            case {"type": "message_start", "message": message}:
                head, usage = _head(message, "chat.completion.chunk"), message["usage"]
                yield chunk({"role": "assistant", "content": ""})
            case {"delta": {"type": "text_delta", "text": text}}:
                yield chunk({"content": text})
            case {"type": "message_delta", "delta": {"stop_reason": reason}}:
                usage |= {name: count for name, count in event["usage"].items() if count}
                yield chunk({}, _FINISH_REASONS.get(reason, "stop"))
                yield head | {"choices": [], "usage": _usage(usage)}
            case _:
                if call := calls.delta(event):
                    yield chunk({"tool_calls": [call]})


class _StreamedCalls:
    """Numbers tool calls from 0, as OpenAI does, where Anthropic numbers all blocks."""

    def __init__(self) -> None:
        self._index = -1
        self._lacks_arguments = False

    def delta(self, event: Json) -> Json | None:
        match event:
            case {"type": "content_block_start", "content_block": {"type": "tool_use"} as block}:
                self._index += 1
                self._lacks_arguments = True
                return {"index": self._index} | _call(block, "")
            case {"delta": {"type": "input_json_delta", "partial_json": piece}} if piece:
                return self._arguments(piece)
            case {"type": "content_block_stop"} if self._lacks_arguments:
                return self._arguments("{}")
        return None

    def _arguments(self, piece: str) -> Json:
        self._lacks_arguments = False
        return {"index": self._index, "function": {"arguments": piece}}


def _head(message: Json, kind: str) -> Json:
    created = int(time.time())
    return {"id": message["id"], "object": kind, "created": created, "model": message["model"]}


def _call(block: Json, arguments: str) -> Json:
    function = {"name": block["name"], "arguments": arguments}
    return {"id": block["id"], "type": "function", "function": function}


def _usage(usage: Json) -> Json:
    sent, written = sum(usage.get(name) or 0 for name in _INPUT_COUNTS), usage["output_tokens"]
    return {"prompt_tokens": sent, "completion_tokens": written, "total_tokens": sent + written}
