"""Translates a message, as an agent framework holds it, into the form that ``messages`` reads.

One message gives one, so an error still names the right place. What is malformed passes through,
to be refused there.
"""

import json
from collections.abc import Iterator
from difflib import get_close_matches
from typing import Any

Json = dict[str, Any]

# Parts that only say what the assistant did. A message of nothing else is not stored.
CALL, ASIDE = "tool_call", "aside"

_ROLES = {"human": "user", "ai": "assistant", "function": "tool"}
_LANGCHAIN_TYPES = ("human", "ai", "system", "tool", "function", "chat", "remove")
_OURS = ("id", "name", "at", "user", "metadata", "mcp")
_IDENTITY = ("user", "channel", "subscriber", "speaker")
_NOT_KEPT = (
    *("refusal", "annotations", "audio", "function_call", "phase", "status"),
    *("reasoning", "reasoning_content", "reasoning_details", "thinking", "thinking_blocks"),
    *("provider_specific_fields", "providerOptions", "providerData", "cache_control"),
)
_PLACEHOLDER_ID = "__fake_id__"  # the Agents SDK gives it to every reply of a chat model
_FAILED = ("error", "failed", "denied", "interrupted", "retried", "incomplete")


def translated(given: Json) -> Json:
    given = _unwrapped(given)
    if isinstance(given.get("parts"), list):
        # A framework's own metadata differs from message to message, and would keep notes apart.
        given = {name: it for name, it in given.items() if name != "metadata"}
        message = _pydantic_ai(given) if "kind" in given else _spoken(given, given["parts"])
    elif not isinstance(given.get("type"), str):
        message = {name: it for name, it in given.items() if name not in _NOT_KEPT}
        only_acts = any(map(given.get, ("function_call", "audio", "reasoning_content")))
        content = given.get("content") or given.get("refusal") or ("" if only_acts else None)
        message |= _spoken(given, content)
        return _with_text_ids(message)
    elif _langchain_type(given["type"]) in _LANGCHAIN_TYPES:
        message = _langchain(given)
    else:
        message = _responses_item(given)
    kept = {name: it for name, it in given.items() if name in _OURS or _is_like_identity(name)}
    return _with_text_ids(kept | message)


def _is_like_identity(name: str) -> bool:
    """Frameworks keep adding fields, so we pass over all but those that may say who spoke."""
    return name.lower().startswith(_IDENTITY) or bool(get_close_matches(name, _IDENTITY, 1, 0.75))


def _with_text_ids(message: Json) -> Json:
    for name in ("id", "tool_call_id"):
        if type(message.get(name)) is int:
            message[name] = str(message[name])
    return message | {"id": None} if message.get("id") == _PLACEHOLDER_ID else message


def _spoken(given: Json, content: Any) -> Json:
    role = _ROLES.get(str(given.get("role")), given.get("role"))
    if content is None:
        content = given.get("content")
    if isinstance(content, dict | list):
        parts = content if isinstance(content, list) else [content]
        content = [new for part in parts for new in _vercel_part(part)]
    return {"role": role, "content": "" if content is None and role == "tool" else content}


def _call(call_id: Any, name: Any, arguments: Any) -> Json:
    return {"type": CALL, "id": call_id, "name": name, "args": arguments}


def _result(call_id: Any, name: Any, output: Any, failed: bool, *, mcp: bool = False) -> Json:
    return {
        "type": "mcp_tool_result" if mcp else "tool_result",
        "tool_use_id": call_id,
        "name": name,
        "content": output if _is_content(output) else as_text(output),
        "is_error": failed,
    }


def _is_content(output: Any) -> bool:
    """Whether a tool answered with text and media parts, and not with data of its own."""
    parts = output if isinstance(output, list) else [output]
    return bool(parts) and all(map(_is_part, parts))


def _is_part(part: Any) -> bool:
    kind = str(part.get("type")) if isinstance(part, dict) else ""
    if kind in ("text", "input_text", "output_text"):
        return isinstance(part.get("text"), str)
    media = ("image", "image_url", "input_image", "input_file", "media", "computer_screenshot")
    return kind in media or kind.startswith(("image-", "file-"))


def as_text(value: Any) -> str:
    if value is None or isinstance(value, str):
        return value or ""
    return json.dumps(value, ensure_ascii=False)


def _vercel_part(part: Any) -> Iterator[Any]:
    """The AI SDK's parts, of a model message or of a UI message. Any other stays as it is."""
    match part:
        case {"type": "tool-call", "toolName": name}:
            yield _call(part.get("toolCallId"), name, part.get("input", part.get("args")))
        case {"type": "tool-result", "toolName": name, "output": {"type": str(kind)} as output}:
            failed = kind.startswith("error") or kind == "execution-denied"
            said = output.get("value", output.get("reason"))
            yield _result(part.get("toolCallId"), name, said, failed)
        case {"type": "tool-result", "toolName": name}:
            said = part.get("output", part.get("result"))
            yield _result(part.get("toolCallId"), name, said, bool(part.get("isError")))
        case {"type": str(kind), "state": str(state), "toolCallId": call_id}:
            name = part.get("toolName") or kind.removeprefix("tool-")
            yield _call(call_id, name, part.get("input"))
            if state.startswith("output"):
                said, failed = part.get("output", part.get("errorText")), "available" not in state
                # The SDK gives an MCP server's tools this type.
                yield _result(call_id, name, said, failed, mcp=kind == "dynamic-tool")
        case {"type": "step-start" | "reasoning"}:
            yield {"type": ASIDE}
        case _:
            yield part


def _unwrapped(given: Json) -> Json:
    """LangChain's ``messages_to_dict`` and ``dumpd`` each wrap the message's fields."""
    match given:
        case {"type": "constructor", "id": [*_, str(kind)], "kwargs": dict(fields), **rest}:
            return rest | fields | {"type": kind}
        case {"type": str(kind), "data": dict(fields), **rest}:
            return rest | fields | {"type": kind}
    return given


def _langchain_type(name: str) -> str:
    return name.removesuffix("Chunk").removesuffix("Message").lower()


def _langchain(given: Json) -> Json:
    kind, content = _langchain_type(given["type"]), given.get("content")
    if kind == "remove":
        return {"role": "assistant", "content": [{"type": ASIDE}], "id": None}
    if kind in ("tool", "function"):
        failed = given.get("status") == "error"
        result = _result(given.get("tool_call_id"), given.get("name"), content, failed)
        return {"role": "tool", "content": [result]}
    if isinstance(calls := given.get("tool_calls"), list) and calls:
        parts = content if isinstance(content, list) else [content] if content else []
        content = [*parts, *(it | {"type": CALL} if isinstance(it, dict) else None for it in calls)]
    return _spoken({"role": given.get("role") if kind == "chat" else kind}, content)


def _responses_item(item: Json) -> Json:
    """An item of OpenAI's Responses API, which its Agents SDK holds too."""
    kind, name = item["type"], item.get("name")
    if kind == "message" or ("content" in item and "role" in item):
        return _spoken(item, item.get("content"))
    call_id = item.get("call_id") or item.get("callId") or item.get("id")
    failed = item.get("status") in _FAILED or bool(item.get("error"))
    output = item.get("output") or item.get("error")
    if kind.endswith(("_call_output", "_call_result")):
        return {"role": "tool", "content": [_result(call_id, name, output, failed)]}
    if kind.endswith("_call"):
        name = name or kind.removesuffix("_call")
        arguments = item.get("arguments") or item.get("input") or item.get("action")
        parts = [_call(call_id, name, arguments)]
        if output:
            parts.append(_result(call_id, name, output, failed, mcp=kind == "mcp_call"))
        return {"role": "assistant", "content": parts, "name": None}
    if "content" in item and kind != "reasoning":
        return {"role": kind, "content": item["content"]}  # words of an unknown speaker are refused
    return {"role": "assistant", "content": [{"type": ASIDE}], "name": None}


def _pydantic_ai(given: Json) -> Json:
    parts = [new for part in given["parts"] for new in _pydantic_part(part)]
    has_words = any(isinstance(part, str) for part in parts)
    role = "user" if given["kind"] == "request" and has_words else "assistant"
    return {"role": role, "content": parts, "at": given.get("at") or given.get("timestamp")}


def _pydantic_part(part: Any) -> Iterator[Any]:
    match part:
        case {"part_kind": "user-prompt", "content": list(pieces)}:
            for piece in pieces:
                if isinstance(piece, str):
                    yield piece
                elif isinstance(piece, dict) and piece.get("kind") == "text-content":
                    yield piece.get("content")
            yield {"type": ASIDE}
        case {"part_kind": "user-prompt" | "text", "content": text}:
            yield text
        case {"part_kind": "speech", "transcript": str(text)}:
            yield text
        case {"part_kind": "tool-call" | "builtin-tool-call"}:
            yield _call(part.get("tool_call_id"), part.get("tool_name"), part.get("args"))
        case {"part_kind": str(kind), "tool_name": str(name), "content": output}:
            failed = kind == "retry-prompt" or part.get("outcome") in _FAILED
            yield _result(part.get("tool_call_id"), name, output, failed)
        case {"part_kind": str()}:  # instructions, thinking, and the framework's own feedback
            yield {"type": ASIDE}
        case _:
            yield None
