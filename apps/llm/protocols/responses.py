"""OpenAI's Responses, the only way in which its reasoning models take tools."""

from collections.abc import Generator
from contextlib import closing

from ..endpoint import Endpoint, Json
from . import openai_client, shapes
from .calling import reported

IGNORED = ("seed", "frequency_penalty", "presence_penalty", "prediction")
_SAME = (
    *("model", "stream", "temperature", "top_p", "parallel_tool_calls", "metadata", "store"),
    *("moderation", "service_tier", "safety_identifier"),
    *("prompt_cache_key", "prompt_cache_options", "prompt_cache_retention"),
)
_TRANSLATED = (
    *("messages", "tools", "tool_choice", "max_tokens", "max_completion_tokens"),
    *("response_format", "verbosity", "reasoning_effort", "stream_options"),
)


def translate(request: Json) -> Json:
    shapes.check_parameters(request, (*_SAME, *_TRANSLATED, *IGNORED))
    shape = request.get("response_format")
    text = {"format": shape and _flat(shape), "verbosity": request.get("verbosity")}
    effort, choice = request.get("reasoning_effort"), request.get("tool_choice")
    body = {
        "input": [item for message in request["messages"] for item in _items(message)],
        "tools": [_tool(tool) for tool in request.get("tools") or ()],
        "tool_choice": _flat(choice) if isinstance(choice, dict) else choice,
        "max_output_tokens": request.get("max_completion_tokens") or request.get("max_tokens"),
        "text": {name: value for name, value in text.items() if value},
        "reasoning": effort and {"effort": effort},
        "include": ["reasoning.encrypted_content"],
    }
    same = {name: request[name] for name in _SAME if name in request}
    # Unlike chat completions, Responses keeps the conversation unless it is told not to.
    return {"store": False} | same | {name: value for name, value in body.items() if value}


def complete(endpoint: Endpoint, body: Json) -> Json:
    return _completion(openai_client.post(endpoint, "/responses", body))


def stream(endpoint: Endpoint, body: Json) -> Generator[Json, None, None]:
    return _chunks(openai_client.post_for_events(endpoint, "/responses", body))


def _flat(tagged: Json) -> Json:
    """Chat nests the settings of a tool or a format under its type, and Responses does not."""
    flat = {"type": tagged["type"], **tagged.get(tagged["type"], {})}
    return flat | {"tools": [_flat(tool) for tool in flat["tools"]]} if "tools" in flat else flat


def _tool(tool: Json) -> Json:
    return {"parameters": None, "strict": False} | _flat(tool)  # here, strict is the default


def _items(message: Json) -> list[Json]:
    role, parts = message["role"], shapes.parts_of(message)
    if role not in ("assistant", "tool"):
        return [{"role": role, "content": [_part(part) for part in parts]}]
    text = "".join(part["text"] for part in parts)
    if role == "tool":
        call_id = message["tool_call_id"]
        return [{"type": "function_call_output", "call_id": call_id, "output": text}]
    calls = {call["id"]: _function_call(call) for call in message.get("tool_calls") or ()}
    texts = [{"role": role, "content": text}] if text else []
    return shapes.in_order(message, "responses", texts, calls)


def _function_call(call: Json) -> Json:
    name, arguments = call["function"]["name"], call["function"]["arguments"]
    return {"type": "function_call", "call_id": call["id"], "name": name, "arguments": arguments}


def _part(part: Json) -> Json:
    if image := part.get("image_url"):
        detail = image.get("detail", "auto")
        return {"type": "input_image", "image_url": image["url"], "detail": detail}
    if part["type"] == "file":
        return {"type": "input_file", **part["file"]}
    return {"type": "input_text", "text": part["text"]} if part["type"] == "text" else part


def _completion(response: Json) -> Json:
    if response.get("error"):
        raise reported(response)
    text = refusal = ""
    calls: list[Json] = []
    order: list[Json] = []
    for item in response["output"]:
        if item["type"] == "reasoning":
            order.append({"reasoning": item})
        elif item["type"] == "function_call":
            calls.append(shapes.tool_call(item["call_id"], item["name"], item["arguments"]))
            order.append({"call": item["call_id"]})
        elif item["type"] == "message":
            text += "".join(part.get("text", "") for part in item["content"])
            refusal += "".join(part.get("refusal", "") for part in item["content"])
            order.append({"text": {"phase": item["phase"]} if item.get("phase") else {}})
    finish = "tool_calls" if calls else "stop"
    if unfinished := response.get("incomplete_details"):
        finish = "content_filter" if unfinished.get("reason") == "content_filter" else "length"
    usage = response.get("usage") or {}
    counts = usage.get("input_tokens", 0), usage.get("output_tokens", 0)
    message = shapes.reply("responses", text, refusal, calls, order)
    return shapes.completion(response, message, finish, *counts)


def _chunks(events: Generator[Json, None, None]) -> Generator[Json, None, None]:
    opening: Json = {}
    items: list[Json] = []
    with closing(events):
        for event in events:
            match event["type"]:
                case "response.created":
                    opening = event["response"]
                    yield shapes.chunk(opening, {"role": "assistant", "content": ""})
                case "response.output_text.delta":
                    yield shapes.chunk(opening, {"content": event["delta"]})
                case "response.output_item.done":
                    items.append(event["item"])
                case "response.completed" | "response.incomplete" | "response.failed":
                    whole = event["response"] | ({"output": items} if items else {})
                    yield from shapes.closing_chunks(_completion(whole))
                case "error":
                    raise reported(event)
