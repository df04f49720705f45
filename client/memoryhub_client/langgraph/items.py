"""How an item is kept as a note: readable text for any caller, and the value in its metadata."""

import hashlib
import json
from collections.abc import Mapping
from typing import Any

from langgraph.store.base import PutOp, SearchItem, get_text_at_path

from ..results import Note

Namespace = tuple[str, ...]


def note_key(namespace: Namespace, key: str) -> str:
    """Hashed, since a note's key has 255 characters and an item's has no limit."""
    return f"langgraph-{_digest(json.dumps([namespace, key]))}"


def as_note(op: PutOp) -> dict[str, Any]:
    value = dict(op.value or {})
    chosen = [text for path in op.index or () for text in get_text_at_path(value, path)]
    text = "\n".join(chosen).strip() or _readable(value)
    item = {"namespace": op.namespace, "name": op.key, "value": value, "wording": _digest(text)}
    return {"text": text, "key": note_key(op.namespace, op.key), "metadata": {"langgraph": item}}


def as_item(note: Note, elsewhere: Namespace) -> SearchItem:
    """A note that came in another way stands in the namespace `elsewhere`, under its id."""
    namespace, key, value = elsewhere, note.id, {"text": note.text}
    if is_item(note):
        item = note.metadata["langgraph"]
        namespace, key = tuple(item["namespace"]), item["name"]
        if item["wording"] == _digest(note.text):
            value = item["value"]
        else:  # Someone has corrected the note, so the value that was put is out of date.
            value = {_only_text_field(item["value"]) or "text": note.text}
    return SearchItem(namespace, key, value, note.created_at, note.updated_at)


def is_item(note: Note) -> bool:
    match note.metadata:
        case {"langgraph": {"namespace": [*labels], "name": key, "value": {}, "wording": _}}:
            return note.key == note_key(tuple(labels), key)
    return False


def _readable(value: Mapping[str, Any]) -> str:
    if name := _only_text_field(value):
        return value[name].strip()
    lines = (
        f"{name}: {part if isinstance(part, str) else json.dumps(part, ensure_ascii=False)}"
        for name, part in value.items()
    )
    return "\n".join(lines).strip() or "{}"


def _only_text_field(value: Mapping[str, Any]) -> str | None:
    """Names such as "text" add nothing to a sentence, whereas "city" explains "Oslo"."""
    match list(value.items()):
        case [("text" | "content" | "memory" | "data" as name, str(text))] if text.strip():
            return name
    return None


def _digest(text: str) -> str:
    """In letters alone: the server would refuse one that looked like an account number."""
    digest = hashlib.blake2b(text.encode(errors="replace"), digest_size=12)
    return digest.hexdigest().translate(str.maketrans("0123456789", "ghijklmnop"))
