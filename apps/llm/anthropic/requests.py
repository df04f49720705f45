"""An OpenAI chat request as an Anthropic messages request."""

import json

from ..transport import Json

_DEFAULT_MAX_TOKENS = 4096  # Anthropic requires a limit
_SYSTEM_ROLES = ("system", "developer")
_TOOL_CHOICES = {"auto": "auto", "required": "any", "none": "none"}


def message_request(request: Json) -> Json:
    messages = request["messages"]
    limit = request.get("max_completion_tokens") or request.get("max_tokens")
    stop, temperature = request.get("stop"), request.get("temperature")
    schema = (request.get("response_format") or {}).get("json_schema", {}).get("schema")
    body = {
        "max_tokens": limit or _DEFAULT_MAX_TOKENS,
        "system": [b for m in messages if m["role"] in _SYSTEM_ROLES for b in _blocks(m)],
        "messages": _turns([m for m in messages if m["role"] not in _SYSTEM_ROLES]),
        "temperature": None if temperature is None else min(temperature, 1),
        "top_p": request.get("top_p"),
        "stop_sequences": [stop] if isinstance(stop, str) else stop,
        "tools": [_tool(tool["function"]) for tool in request.get("tools") or []],
        "tool_choice": _tool_choice(request) if request.get("tools") else None,
        "output_config": schema
        and {"format": {"type": "json_schema", "schema": _accepted(schema)}},
    }
    return {name: value for name, value in body.items() if value not in (None, [])}


def _accepted(schema: Json) -> Json:
    """The schema without `maxItems`, which Anthropic's structured outputs do not take."""
    return {
        name: _accepted(value) if isinstance(value, dict) else value
        for name, value in schema.items()
        if not (name == "maxItems" and isinstance(value, int))
    }


def _turns(messages: list[Json]) -> list[Json]:
    """Roles must alternate, and the results of parallel tool calls share one user turn."""
    turns: list[Json] = []
    for message in messages:
        role = "assistant" if message["role"] == "assistant" else "user"
        blocks = _blocks(message) + [_tool_use(call) for call in message.get("tool_calls") or []]
        if message["role"] == "tool":
            call_id = message["tool_call_id"]
            blocks = [{"type": "tool_result", "tool_use_id": call_id, "content": blocks}]
        if turns and turns[-1]["role"] == role:
            turns[-1]["content"] += blocks
        elif blocks:
            turns.append({"role": role, "content": blocks})
    return turns


def _blocks(message: Json) -> list[Json]:
    content = message.get("content") or []
    parts = [{"type": "text", "text": content}] if isinstance(content, str) else content
    return [_block(part) for part in parts if part["type"] != "text" or part["text"].strip()]


def _block(part: Json) -> Json:
    if part["type"] != "image_url":
        return part
    url = part["image_url"]["url"]
    if not url.startswith("data:"):
        return {"type": "image", "source": {"type": "url", "url": url}}
    media_type, data = url.removeprefix("data:").split(";base64,")
    return {"type": "image", "source": {"type": "base64", "media_type": media_type, "data": data}}


def _tool_use(call: Json) -> Json:
    name, arguments = call["function"]["name"], json.loads(call["function"]["arguments"] or "{}")
    return {"type": "tool_use", "id": call["id"], "name": name, "input": arguments}


def _tool(function: Json) -> Json:
    return {
        "name": function["name"],
        "description": function.get("description") or "",
        "input_schema": function.get("parameters") or {"type": "object", "properties": {}},
    }


def _tool_choice(request: Json) -> Json:
    choice = request.get("tool_choice") or "auto"
    if isinstance(choice, str):
        translated: Json = {"type": _TOOL_CHOICES[choice]}
    else:
        translated = {"type": "tool", "name": choice["function"]["name"]}
    if request.get("parallel_tool_calls") is False and choice != "none":
        translated["disable_parallel_tool_use"] = True
    return translated
