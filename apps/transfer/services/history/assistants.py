"""Translates a conversation of ChatGPT's or Claude's export into a body of ``messages``.

Neither maker documents the format. What is kept is what the person saw on the branch they ended on.
"""

import json
import re
from collections.abc import Callable, Iterator
from datetime import UTC, datetime
from typing import Any

from semantic_text_splitter import TextSplitter

from apps.core import limits
from apps.core.errors import Invalid

Json = dict[str, Any]

_PART_CHARS = limits.MESSAGE_BYTES // 4  # a character has up to four bytes
_UNSPOKEN = ("thinking", "tool_use", "tool_result")  # any other block of Claude's may hold words
# ChatGPT draws citations and cards from stretches between private-use characters.
_WIDGET = re.compile("\ue200([^\ue200-\ue202]*)\ue202?([^\ue200\ue201]*)\ue201")
_MARKS = re.compile("【[^【】†]{0,40}†[^【】]{0,200}】|[\ue200-\ue206]")


def translated(given: Json) -> Json:
    """Anything else stays as it is."""
    for key, maker, read in (
        ("mapping", "ChatGPT", _chatgpt),
        ("chat_messages", "Claude", _claude),
    ):
        if key in given:
            try:
                return read(given)
            except (LookupError, TypeError, AttributeError, ValueError, OverflowError, OSError):
                raise Invalid(f"It is not shaped like a conversation of {maker}'s.") from None
    return given


def account_of(given: Json) -> str:
    """The export of a Claude team holds the conversations of all its members."""
    account = given.get("account")
    return str(account.get("uuid") or "") if isinstance(account, dict) else ""


def _chatgpt(given: Json) -> Json:
    nodes: dict[str, Json] = given["mapping"] or {}
    last = given.get("current_node")
    if last not in nodes:
        parents = {node.get("parent") for node in nodes.values()}
        leaves = [id_ for id_ in reversed(nodes) if id_ not in parents]
        last = max(leaves, key=lambda id_: _time_of(nodes[id_]) or 0, default=None)
    messages: list[Json] = []
    seconds = given.get("create_time")
    for id_ in _branch(nodes, last, lambda node: node.get("parent")):
        seconds = _time_of(nodes[id_]) or seconds
        if _was_shown(message := nodes[id_].get("message") or {}):
            parts = map(_words_of, message["content"].get("parts") or ())
            text = _MARKS.sub("", _WIDGET.sub(_name_in, "\n".join(filter(None, parts))))
            at = seconds and datetime.fromtimestamp(seconds, UTC).isoformat()
            messages += _in_parts(id_, message["author"]["role"], text, at or None)
    return {
        "thread": "chatgpt-" + (given.get("conversation_id") or given["id"]),
        "throwaway": bool(given.get("is_do_not_remember")),
        "messages": messages,
    }


def _time_of(node: Json) -> float | None:
    seconds = (node.get("message") or {}).get("create_time")
    return seconds / 1000 if seconds and seconds > 1e11 else seconds  # a few are in milliseconds


def _was_shown(message: Json) -> bool:
    """Not instructions, reasoning, or a call to a tool and its result."""
    return (
        (message.get("author") or {}).get("role") in ("user", "assistant")
        and (message.get("content") or {}).get("content_type") in ("text", "multimodal_text")
        and message.get("recipient") in (None, "all")
        and message.get("channel") != "analysis"
        and not (message.get("metadata") or {}).get("is_visually_hidden_from_conversation")
    )


def _words_of(part: Any) -> str:
    """Of the parts that are objects, only the transcript of a voice chat has words."""
    return (part.get("text") if isinstance(part, dict) else part) or ""


def _name_in(widget: re.Match[str]) -> str:
    """An entity stands in the sentence for its name."""
    try:
        return str(json.loads(widget[2])[1]) if widget[1].endswith("entity") else ""
    except (ValueError, LookupError, TypeError, RecursionError):
        return ""


def _claude(given: Json) -> Json:
    messages: list[Json] = []
    for message in _claudes_branch(given):
        id_, at = message["uuid"], message.get("created_at") or given.get("created_at")
        # A file's words are not the person's own, so nothing may be learned from them as theirs.
        for number, file in enumerate(message.get("attachments") or (), 1):
            text, name = file.get("extracted_content") or "", "attachment"
            messages += _in_parts(f"{id_}/file-{number}", "tool", text, at, name=name)
        # 'text' also holds the reasoning, and a placeholder for each use of a tool.
        blocks = message.get("content") or [{"type": "text", "text": message.get("text")}]
        spoken = (it.get("text") for it in blocks if it.get("type") not in _UNSPOKEN)
        messages += _in_parts(id_, message["sender"], "\n\n".join(filter(None, spoken)), at)
    return {"thread": "claude-" + given["uuid"], "messages": messages}


def _claudes_branch(given: Json) -> list[Json]:
    """Older exports name no parents. Where the links do not lead to the start, all is kept."""
    listed: list[Json] = given["chat_messages"] or []
    nodes, parent = {it["uuid"]: it for it in listed}, "parent_message_uuid"
    if not any(it.get(parent) in nodes for it in listed):
        return listed
    last = given.get("current_leaf_message_uuid")
    if last not in nodes:
        last = max(reversed(listed), key=lambda it: it.get("created_at") or "")["uuid"]
    branch = [nodes[id_] for id_ in _branch(nodes, last, lambda it: it.get(parent))]
    return branch if branch[0].get(parent) == listed[0].get(parent) else listed


def _branch(nodes: dict[str, Json], last: Any, parent_of: Callable[[Json], Any]) -> list[str]:
    ids: dict[str, None] = {}
    while last in nodes and last not in ids:
        ids[last], last = None, parent_of(nodes[last])
    return list(reversed(ids))


def _in_parts(id_: str, role: str, text: str, at: str | None, **more: str) -> Iterator[Json]:
    """A long paste must not keep a whole export out, and nobody can shorten it there."""
    text = limits.repaired(text).strip()
    parts = TextSplitter(_PART_CHARS).chunks(text) if len(text) > _PART_CHARS else [text]
    for number, part in enumerate(filter(None, parts)):
        part_id = f"{id_}/{number + 1}" if number else id_
        yield {"id": part_id, "role": role, "content": part, "at": at, **more}
