"""The parts of OpenAI's chat shape that both translations build or take apart."""

import time
from collections.abc import Collection, Iterator

from ..endpoint import Json
from ..errors import Failure, ModelError

# Marks the `reasoning_details` that are ours. They list a reply's parts in order: reasoning in
# full, since providers want it back unchanged, and only the places of its text and tool calls.
OUR_FORMAT = "memoryhub"
_NEUTRAL: Json = {"n": 1, "logprobs": False, "modalities": ["text"], "logit_bias": {}}


def check_parameters(request: Json, known: Collection[str]) -> None:
    for name, value in request.items():
        if name not in known and value not in (None, _NEUTRAL.get(name)):
            raise ModelError(Failure.REJECTED, code="unsupported_parameter", parameter=name[:64])


def parts_of(message: Json) -> list[Json]:
    content = message.get("content") or message.get("refusal") or []
    parts = [{"type": "text", "text": content}] if isinstance(content, str) else content
    return [{"type": "text", "text": p["refusal"]} if "refusal" in p else p for p in parts]


def in_order(message: Json, protocol: str, texts: list[Json], calls: dict[str, Json]) -> list[Json]:
    """An earlier reply's translated texts and calls, with its reasoning back among them."""
    parts, calls = [], dict(calls)
    for detail in message.get("reasoning_details") or ():
        if detail.get("format") != OUR_FORMAT or detail["protocol"] != protocol:
            continue
        if "reasoning" in detail:
            parts.append(detail["reasoning"])
        elif "text" in detail:
            parts += [text | detail["text"] for text in texts]
            texts = []
        elif detail["call"] in calls:
            parts.append(calls.pop(detail["call"]))
    return [*parts, *texts, *calls.values()]


def tool_call(call_id: str, name: str, arguments: str) -> Json:
    return {"id": call_id, "type": "function", "function": {"name": name, "arguments": arguments}}


def reply(protocol: str, text: str, refusal: str, calls: list[Json], order: list[Json]) -> Json:
    message: Json = {"role": "assistant", "content": text or (None if calls or refusal else "")}
    if refusal:
        message["refusal"] = refusal
    if calls:
        message["tool_calls"] = calls
        if any(part.get("reasoning") or part.get("text") for part in order):
            mark = {"format": OUR_FORMAT, "protocol": protocol}
            message["reasoning_details"] = [mark | p | {"index": i} for i, p in enumerate(order)]
    return message


def completion(source: Json, message: Json, finish: str, sent: int, written: int) -> Json:
    return _head(source, "chat.completion") | {
        "choices": [{"index": 0, "message": message, "finish_reason": finish}],
        "usage": {
            "prompt_tokens": sent,
            "completion_tokens": written,
            "total_tokens": sent + written,
        },
    }


def chunk(source: Json, delta: Json, finish: str | None = None) -> Json:
    choices = [{"index": 0, "delta": delta, "finish_reason": finish}]
    return _head(source, "chat.completion.chunk") | {"choices": choices}


def closing_chunks(whole: Json) -> Iterator[Json]:
    """All of a completion but its text, which has been streamed."""
    (choice,) = whole["choices"]
    rest = {k: v for k, v in choice["message"].items() if k not in ("role", "content")}
    if calls := rest.get("tool_calls"):
        rest["tool_calls"] = [call | {"index": index} for index, call in enumerate(calls)]
    yield chunk(whole, rest, choice["finish_reason"])
    yield chunk(whole, {}) | {"choices": [], "usage": whole["usage"]}


def _head(source: Json, kind: str) -> Json:
    created = int(time.time())
    return {"id": source["id"], "object": kind, "created": created, "model": source["model"]}
