"""Reads the messages that a chat client sends: the whole conversation, on every call."""

import json
import re
from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any

from django.utils.crypto import salted_hmac

from apps.conversations.content import ContentReader, Piece
from apps.core import limits
from apps.language.secrets import Dialogue, mask_secrets

Json = dict[str, Any]

INSTRUCTING_ROLES = ("system", "developer")
HALF_ID = 16

_CITATION_LINK = re.compile(r" ?\[\[\d{1,3}\]\]\([^\s()]{0,300}/memory/[\w/-]{36,48}\)")
_OUR_FIELDS = ("mcp", "is_error")
_TEXT_FIELDS = ("content", "text", "refusal")


@dataclass(frozen=True)
class Line:
    """A message. The first half of its id stands for it and the one before, the second half for
    the whole conversation up to it. Both are keyed hashes."""

    id: str
    role: str
    text: str
    pieces: list[Piece]
    message: Json

    def to_store(self) -> Json:
        own = self.pieces[-1]
        return {
            "id": self.id,
            "role": self.role,
            "content": own.with_arguments if self.role == "tool" else self.message.get("content"),
            "name": own.tool if self.role == "tool" else self.message.get("name"),
            "mcp": own.from_mcp,
            "is_error": own.failed,
        }


class History:
    def __init__(self, messages: Iterable[Json], *, salt: str) -> None:
        self._salt, self._reader, self._dialogue = salt, ContentReader(), Dialogue()
        self.for_model: list[Json] = []
        self.lines: list[Line] = []  # without the instructions, which may change between calls
        for message in messages:
            line = self.next_line(message)
            limits.check_size(line.text, limits.MESSAGE_BYTES, "content")
            self.for_model.append({k: v for k, v in line.message.items() if k not in _OUR_FIELDS})
            if line.role not in INSTRUCTING_ROLES:
                self.lines.append(line)

    @property
    def unanswered(self) -> list[Line]:
        """What follows the assistant's last message: all that this call adds."""
        answers = (place for place, line in enumerate(self.lines, 1) if line.role == "assistant")
        return self.lines[max(answers, default=0) :]

    def next_line(self, message: Json) -> Line:
        message = _cleaned(message, self._dialogue)
        pieces = self._reader.read(message)
        text = "\n".join(piece.text for piece in pieces)
        own = [message["role"], text.strip(), [c.get("id") for c in message.get("tool_calls", ())]]
        before = self.lines[-1] if self.lines else None
        near = self.digest(before and before.text.strip(), own)
        return Line(
            near + self.digest(before and before.id, own), message["role"], text, pieces, message
        )

    def digest(self, *parts: Any) -> str:
        hashed = salted_hmac(f"chat:{self._salt}", json.dumps(parts), algorithm="sha256")
        return hashed.hexdigest()[:HALF_ID]


def without_links(reply: str) -> str:
    """A model that is shown its citations as links starts to make links up."""
    return _CITATION_LINK.sub("", reply)


def _cleaned(message: Json, dialogue: Dialogue) -> Json:
    """With secrets masked, and without the nulls that some servers refuse."""
    given = {name: value for name, value in message.items() if value is not None}
    cleaned = {"content": None, **_masked(given, message["role"], dialogue)}
    if calls := cleaned.pop("tool_calls", None):
        cleaned["tool_calls"] = [_masked_call(call) for call in calls]
    return cleaned


def _masked(value: Any, role: str, dialogue: Dialogue) -> Any:
    if isinstance(value, str):
        text = without_links(value) if role == "assistant" else value
        return dialogue.mask(role, limits.repaired(text))
    if isinstance(value, list):
        return [_masked(part, role, dialogue) for part in value]
    if isinstance(value, dict):
        texts = (name for name in _TEXT_FIELDS if name in value)
        return value | {name: _masked(value[name], role, dialogue) for name in texts}
    return value


def _masked_call(call: Json) -> Json:
    function = call.get("function")
    if not (isinstance(function, dict) and isinstance(given := function.get("arguments"), str)):
        return call
    arguments = mask_secrets(given)
    if arguments != given:
        try:
            json.loads(arguments)
        except (ValueError, RecursionError):  # the mask took the place of a number or a quote
            arguments = "{}"
    return call | {"function": function | {"arguments": arguments}}
