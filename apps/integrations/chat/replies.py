"""One reply of the model, read from a completion or put together from its chunks."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field

from apps import llm
from apps.core.ids import uuid7
from apps.integrations.chat.history import Json

# Where servers put a model's reasoning. They want it back beside the results of its tool calls.
_REASONING = ("reasoning_content", "reasoning", "reasoning_details")


@dataclass
class ModelReply:
    text: str = ""
    refusal: str = ""
    reasoning: Json = field(default_factory=dict)
    ignored: list[str] = field(default_factory=list)
    finish_reason: str = "stop"
    usage: Json = field(default_factory=dict)
    _calls: dict[int, Json] = field(default_factory=dict)

    @property
    def calls(self) -> list[Json]:
        return list(self._calls.values())

    @property
    def message(self) -> Json:
        return assistant_message(self.text, self.calls)

    def take(self, part: Json) -> Json | None:
        """Add a completion or a chunk. Returns its choice as a delta, less what must be whole."""
        with _well_formed():
            self.usage = dict(part.get("usage") or self.usage)
            self.ignored = part.get("ignored_parameters", [])
            if not part["choices"]:
                return None
            choice = dict(part["choices"][0])
            delta = dict(choice.pop("message", None) or choice.get("delta") or {})
            self.finish_reason = choice.get("finish_reason") or self.finish_reason
            self.text += delta.get("content") or ""
            self.refusal += delta.get("refusal") or ""
            for name in _REASONING:
                if (more := delta.get(name)) is not None:
                    self.reasoning[name] = self.reasoning.get(name, type(more)()) + more
            delta.pop("reasoning_details", None)
            for place, piece in enumerate(delta.pop("tool_calls", None) or ()):
                self._take_call(piece.get("index", place), piece)
            return choice | {"delta": delta, "finish_reason": None}

    def _take_call(self, index: int, piece: Json) -> None:
        known = self._calls.get(index)
        if known and piece.get("id") not in (None, "", known["id"]):
            index = len(self._calls)  # some servers give every call the same index
        empty = {"id": f"call_{uuid7().hex}", "type": "function"}
        call = self._calls.setdefault(index, empty | {"function": {"name": "", "arguments": ""}})
        call |= {k: v for k, v in piece.items() if v and k not in ("index", "function")}
        function = piece.get("function") or {}
        call["function"]["name"] = str(function.get("name") or call["function"]["name"])
        call["function"]["arguments"] += function.get("arguments") or ""


def assistant_message(text: str, calls: list[Json]) -> Json:
    if not calls:
        return {"role": "assistant", "content": text}
    return {"role": "assistant", "content": text or None, "tool_calls": calls}


@contextmanager
def _well_formed() -> Iterator[None]:
    try:
        yield
    except (LookupError, TypeError, AttributeError, ValueError):
        raise llm.ModelError(llm.Failure.UNUSABLE_REPLY) from None
