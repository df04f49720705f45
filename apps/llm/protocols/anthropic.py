"""Anthropic's messages."""

import json
from collections.abc import Generator
from contextlib import ExitStack
from functools import lru_cache
from typing import Any

import anthropic

from ..endpoint import Endpoint, Json
from ..errors import Failure, ModelError
from . import shapes
from .calling import client_options, errors_of

# Anthropic has no sampling parameters, and the rest concern OpenAI's own service.
IGNORED = (
    *("temperature", "top_p", "seed", "frequency_penalty", "presence_penalty", "verbosity"),
    *("prediction", "store", "metadata", "service_tier", "safety_identifier"),
    *("prompt_cache_options", "prompt_cache_retention"),
)
_SAME = ("model", "thinking", "cache_control", "inference_geo", "speed")
_TRANSLATED = (
    *("messages", "tools", "tool_choice", "parallel_tool_calls", "stop", "response_format"),
    *("max_tokens", "max_completion_tokens", "reasoning_effort", "prompt_cache_key"),
    *("stream", "stream_options"),
)
_DEFAULT_MAX_TOKENS = 16_000  # Anthropic requires a limit, and thinking counts against it
_SYSTEM_ROLES = ("system", "developer")
_TOOL_CHOICES = {"auto": "auto", "required": "any", "none": "none"}
_EFFORTS = {"none": "low", "minimal": "low"}
_FINISH_REASONS = {
    "max_tokens": "length",
    "model_context_window_exceeded": "length",
    "tool_use": "tool_calls",
    "refusal": "content_filter",
}
_INPUT_COUNTS = ("input_tokens", "cache_creation_input_tokens", "cache_read_input_tokens")


def translate(request: Json) -> Json:
    shapes.check_parameters(request, (*_SAME, *_TRANSLATED, *IGNORED))
    messages, stop = request["messages"], request.get("stop")
    limit = request.get("max_completion_tokens") or request.get("max_tokens")
    body = {name: request.get(name) for name in _SAME} | {
        "max_tokens": limit or _DEFAULT_MAX_TOKENS,
        "system": _system(request),
        "messages": _turns([m for m in messages if m["role"] not in _SYSTEM_ROLES]),
        "stop_sequences": [stop] if isinstance(stop, str) else stop,
        "tools": [_tool(tool["function"]) for tool in request.get("tools") or []],
        "tool_choice": _tool_choice(request) if request.get("tools") else None,
        "output_config": _output_config(request),
    }
    return {name: value for name, value in body.items() if value or name == "messages"}


def complete(endpoint: Endpoint, body: Json) -> Json:
    with errors_of(anthropic):
        return _completion(_client(endpoint).messages.create(**body))


def stream(endpoint: Endpoint, body: Json) -> Generator[Json, None, None]:
    connection = ExitStack()
    with errors_of(anthropic):
        events = connection.enter_context(_client(endpoint).messages.stream(**body))
    return _chunks(connection, events)


@lru_cache(maxsize=4)
def _client(endpoint: Endpoint) -> anthropic.Anthropic:
    return anthropic.Anthropic(**client_options(endpoint), open_telemetry=False)


def _system(request: Json) -> list[Json]:
    blocks = [b for m in request["messages"] if m["role"] in _SYSTEM_ROLES for b in _blocks(m)]
    if (request.get("response_format") or {}).get("type") == "json_object":  # it has no such mode
        blocks.append({"type": "text", "text": "Reply with one JSON object and nothing else."})
    if blocks and request.get("prompt_cache_key"):
        blocks[-1] = blocks[-1] | {"cache_control": {"type": "ephemeral"}}
    return blocks


def _output_config(request: Json) -> Json:
    config: Json = {}
    if effort := request.get("reasoning_effort"):
        config["effort"] = _EFFORTS.get(effort, effort)
    if schema := (request.get("response_format") or {}).get("json_schema", {}).get("schema"):
        config["format"] = {"type": "json_schema", "schema": anthropic.transform_schema(schema)}
    return config


def _turns(messages: list[Json]) -> list[Json]:
    """Roles must alternate, and the results of parallel tool calls share one user turn."""
    turns: list[Json] = []
    for message in messages:
        role, blocks = "user", _blocks(message)
        if message["role"] == "assistant":
            calls = {call["id"]: _tool_use(call) for call in message.get("tool_calls") or []}
            role, blocks = "assistant", shapes.in_order(message, "anthropic", blocks, calls)
        elif message["role"] == "tool":
            call_id = message["tool_call_id"]
            blocks = [{"type": "tool_result", "tool_use_id": call_id, "content": blocks}]
        if turns and turns[-1]["role"] == role:
            turns[-1]["content"] += blocks
        elif blocks:
            turns.append({"role": role, "content": blocks})
    return turns


def _blocks(message: Json) -> list[Json]:
    parts = shapes.parts_of(message)
    return [_block(part) for part in parts if part["type"] != "text" or part["text"].strip()]


def _block(part: Json) -> Json:
    if part["type"] == "image_url":
        return {"type": "image", "source": _source(part["image_url"]["url"])}
    if part["type"] == "file":
        return {"type": "document", "source": _source(part["file"]["file_data"])}
    return part


def _source(url: str) -> Json:
    if not url.startswith("data:"):
        return {"type": "url", "url": url}
    media_type, data = url.removeprefix("data:").split(";base64,")
    return {"type": "base64", "media_type": media_type, "data": data}


def _tool_use(call: Json) -> Json:
    name, arguments = call["function"]["name"], json.loads(call["function"]["arguments"] or "{}")
    return {"type": "tool_use", "id": call["id"], "name": name, "input": arguments}


def _tool(function: Json) -> Json:
    schema = {"type": "object"} | (function.get("parameters") or {})
    tool = {"name": function["name"], "description": function.get("description") or ""}
    if function.get("strict"):
        return tool | {"input_schema": anthropic.transform_schema(schema), "strict": True}
    return tool | {"input_schema": schema}


def _tool_choice(request: Json) -> Json:
    choice = request.get("tool_choice") or "auto"
    if isinstance(choice, str):
        translated: Json = {"type": _TOOL_CHOICES[choice]}
    else:
        translated = {"type": "tool", "name": choice["function"]["name"]}
    if request.get("parallel_tool_calls") is False and choice != "none":
        translated["disable_parallel_tool_use"] = True
    return translated


def _completion(answer: Any) -> Json:
    message = answer.to_dict(warnings=False)  # a warning would quote it
    stop, usage = message["stop_reason"], message["usage"]
    sent, written = sum(usage.get(name) or 0 for name in _INPUT_COUNTS), usage["output_tokens"]
    if stop == "schema_enforcement_failed":  # neither its text nor its calls may be used
        raise ModelError(Failure.UNUSABLE_REPLY, code=stop, tokens_used=sent + written)
    text, refusal = "", ""
    calls: list[Json] = []
    order: list[Json] = []
    for block in message["content"]:
        if block["type"] == "text":
            text += block["text"]
            order.append({"text": {}})
        elif block["type"] == "tool_use":
            calls.append(shapes.tool_call(block["id"], block["name"], json.dumps(block["input"])))
            order.append({"call": block["id"]})
        elif block["type"] in ("thinking", "redacted_thinking"):
            order.append({"reasoning": block})
    if stop == "refusal":
        explanation = (message.get("stop_details") or {}).get("explanation")
        refusal, calls = explanation or "The model declined to answer.", []
    reply = shapes.reply("anthropic", text, refusal, calls, order)
    return shapes.completion(message, reply, _FINISH_REASONS.get(stop, "stop"), sent, written)


def _chunks(connection: ExitStack, events: Any) -> Generator[Json, None, None]:
    opening: Json = {}
    with connection, errors_of(anthropic):
        for event in events:
            if event.type == "message_start":
                opening = {"id": event.message.id, "model": event.message.model}
                yield shapes.chunk(opening, {"role": "assistant", "content": ""})
            elif event.type == "text":
                yield shapes.chunk(opening, {"content": event.text})
            elif event.type == "message_stop":
                yield from shapes.closing_chunks(_completion(event.message))
