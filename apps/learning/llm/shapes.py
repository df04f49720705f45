"""Pieces of JSON Schema that strict servers accept: every property required, no unions."""

import json
from typing import Any

Json = dict[str, Any]

TEXT: Json = {"type": "string"}
FLAG: Json = {"type": "boolean"}


def record(**properties: Json) -> Json:
    return {
        "type": "object",
        "properties": properties,
        "required": list(properties),
        "additionalProperties": False,
    }


def list_of(item: Json, most: int = 4) -> Json:
    """Bounded, because a small model fills an open list until its tokens run out."""
    return {"type": "array", "items": item, "maxItems": most}


def one_of(*choices: str) -> Json:
    return {"type": "string", "enum": list(choices)}


def fenced(name: str, rows: list[Any]) -> str:
    """One JSON value a line inside a tag. With `<` escaped, no text can close the tag."""
    lines = (
        json.dumps(row, ensure_ascii=False, separators=(",", ":")).replace("<", "\\u003c")
        for row in rows
    )
    return "\n".join([f"<{name}>", *lines, f"</{name}>"])


def text_in(value: object, limit: int) -> str:
    """A model's string on one line, or "" if it is no string, too long or cannot be stored."""
    text = " ".join(value.split()) if isinstance(value, str) else ""
    is_storable = not any(c == "\0" or "\ud800" <= c <= "\udfff" for c in text)
    return text if is_storable and len(text) <= limit else ""


def items_in(value: object) -> list[Any]:
    """A model's list. It may give one item bare, or null for none."""
    return value if isinstance(value, list) else [value] if value else []


def texts_in(value: object, limit: int) -> tuple[str, ...]:
    return tuple(dict.fromkeys(filter(None, (text_in(item, limit) for item in items_in(value)))))
