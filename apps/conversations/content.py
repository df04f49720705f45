"""Reads a message in OpenAI's or Anthropic's form as plain text, with who really said it."""

from dataclasses import dataclass
from typing import Any

from apps.conversations import frameworks
from apps.core.errors import Invalid
from apps.core.limits import MESSAGE_BYTES, repaired

TEXT_PARTS = ("text", "input_text", "output_text", "refusal")


@dataclass(frozen=True)
class Piece:
    role: str
    text: str
    tool: str = ""
    from_mcp: bool = False
    failed: bool = False
    arguments: str = ""  # of the call that this result answers

    @property
    def with_arguments(self) -> str:
        """The result is what matters, so arguments that do not fit beside it are left out."""
        whole = "\n".join(filter(None, (self.text, f"Called with: {self.arguments}")))
        return whole if self.arguments and len(whole.encode()) <= MESSAGE_BYTES else self.text


class ContentReader:
    """Reads one call's messages in order, so that a tool's result is matched to its call."""

    def __init__(self) -> None:
        self._tools: dict[str, str] = {}
        self._inputs: dict[str, str] = {}

    def read(self, message: dict[str, Any]) -> list[Piece]:
        """The message's pieces, its own words last.

        Anthropic's form puts tool results inside a user message. They come out as tool messages,
        or they would be learned as the user's words.
        """
        role = "system" if message["role"] == "developer" else message["role"]
        for call in message.get("tool_calls") or ():
            function = call.get("function") or call.get("custom")
            self._note_call(call, function if isinstance(function, dict) else call)
        texts, results = self._split(message.get("content"))
        own = Piece(role, _joined(texts))
        if role == "tool":
            call_id = message.get("tool_call_id") or ""
            tool = message.get("name") or self._tools.get(call_id, "")
            from_mcp = bool(message.get("mcp")) or _is_mcp(tool)
            failed, arguments = bool(message.get("is_error")), self._inputs.pop(call_id, "")
            own = Piece(role, own.text, tool, from_mcp, failed, arguments)
        return results if results and not texts else [*results, own]

    def _split(self, content: Any, *, nested: bool = False) -> tuple[list[str], list[Piece]]:
        if content is None or isinstance(content, str):
            return [content] if content else [], []
        if not isinstance(content, list):
            raise _malformed()
        texts, results = [], []
        for part in content:
            if isinstance(part, str):
                texts.append(part)
            elif not isinstance(part, dict) or not isinstance(kind := part.get("type"), str):
                raise _malformed()
            elif kind in TEXT_PARTS:
                text = part.get("text", part.get("refusal"))
                if not isinstance(text, str):
                    raise _malformed()
                texts.append(text)
            elif kind.endswith("tool_use") or kind == frameworks.CALL:
                self._note_call(part, part)
            elif kind.endswith("tool_result") and not nested:
                results.append(self._result(part))
            # Images, audio, files and the model's thinking hold no words of the conversation.
        return texts, results

    def _note_call(self, call: dict[str, Any], named: dict[str, Any]) -> None:
        call_id = str(call.get("id"))
        self._tools[call_id] = str(named.get("name") or "")
        given = named.get("arguments") or named.get("input") or named.get("args") or None
        self._inputs[call_id] = "" if given == "{}" else repaired(frameworks.as_text(given))

    def _result(self, part: dict[str, Any]) -> Piece:
        content = part.get("content")
        texts, _ = self._split([content] if isinstance(content, dict) else content, nested=True)
        call_id = str(part.get("tool_use_id"))
        tool = str(part.get("name") or self._tools.get(call_id, ""))
        from_mcp = _is_mcp(part["type"]) or _is_mcp(tool)
        failed, arguments = bool(part.get("is_error")), self._inputs.pop(call_id, "")
        return Piece("tool", _joined(texts), tool, from_mcp, failed, arguments)


def is_silent(message: dict[str, Any]) -> bool:
    """Whether it holds only a framework's bookkeeping, or calls that their results will show."""
    parts, silent = message.get("content"), (frameworks.CALL, frameworks.ASIDE)
    if not (parts and isinstance(parts, list)):
        return False
    return all(isinstance(part, dict) and part.get("type") in silent for part in parts)


def _joined(texts: list[str]) -> str:
    return repaired("\n".join(texts))


def _is_mcp(name: str) -> bool:
    return name.lower().startswith(("mcp_", "mcp:", "mcp.", "mcp/", "mcp-"))


def _malformed() -> Invalid:
    return Invalid(
        '\'content\' is a string, or a list of parts such as {"type": "text", "text": "…"}.',
        field="content",
    )
