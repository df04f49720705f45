"""Schemas to and from JSON Schema. What it has no keyword for travels under `x-` names."""

from collections.abc import Mapping
from typing import Any, NamedTuple

from apps.core.errors import Invalid
from apps.schemas.fields import PRIVATE, Field
from apps.schemas.models import Schema

Json = dict[str, Any]

DIALECT = "https://json-schema.org/draft/2020-12/schema"
MOST_REFERENCES = 8

_BOUNDS = {"minimum": "minimum", "maximum": "maximum"}
# For each type, our constraints and their keywords.
_KEYWORDS = {
    "text": {"min_length": "minLength", "max_length": "maxLength", "pattern": "pattern"},
    "number": _BOUNDS,
    "boolean": {},
    "date": {"minimum": "formatMinimum", "maximum": "formatMaximum"},
    "choice": {"choices": "enum"},
    "list": {"max_items": "maxItems"},
}
_SHAPES: dict[str, Json] = {
    "text": {"type": "string"},
    "number": {"type": "number"},
    "boolean": {"type": "boolean"},
    "date": {"type": "string", "format": "date"},
    "choice": {"type": "string"},
    "list": {"type": "array", "uniqueItems": True},
}
_HARMLESS = {"type", "title", "description", "examples", "$comment", "uniqueItems"}
_TOP_LEVEL = {"$schema", "$id", "$defs", "definitions", "properties", "additionalProperties"}


class Imported(NamedTuple):
    written: Json  # for save_schema
    ignored: list[str]  # keywords that a profile has no way to honour


def export(schema: Schema) -> Json:
    return {
        "$schema": DIALECT,
        "type": "object",
        "properties": {name: describe(field) for name, field in schema.by_name.items()},
        "additionalProperties": False,
        "x-stages": schema.stages,
        "x-goals": schema.goals,
    }


def describe(field: Field) -> Json:
    shape = _SHAPES[field.type] | {"x-visibility": field.visibility}
    if field.description:
        shape["description"] = field.description
    if field.integer:
        shape["type"] = "integer"
    if field.type == "list":
        shape["items"] = {"type": "string"} | ({"enum": field.choices} if field.choices else {})
    given = field.constraints
    return shape | {
        word: given[name] for name, word in _KEYWORDS[field.type].items() if name in given
    }


def read(document: Any) -> Imported:
    if not isinstance(document, dict) or not isinstance(document.get("properties"), dict):
        raise Invalid("Give the JSON Schema of an object with 'properties'.", field="json_schema")
    fields, ignored = [], _unread(document, _TOP_LEVEL, "")
    for name, shape in document["properties"].items():
        field, unread = _field(name, shape, document)
        fields.append(field)
        ignored += unread
    steps = {part: document.get(f"x-{part}", []) for part in ("stages", "goals")}
    return Imported({"fields": fields, **steps}, ignored)


def _field(name: str, given: Any, document: Json) -> tuple[Json, list[str]]:
    shape = _plain(name, given, document)
    kind = _type(name, shape)
    field = {"name": name, "type": kind, "visibility": shape.get("x-visibility", PRIVATE)}
    words = {"description": "description", "renamed_from": "x-renamed-from", **_KEYWORDS[kind]}
    field |= {ours: shape[word] for ours, word in words.items() if word in shape}
    known, ignored = set(words.values()), []
    if kind == "number" and shape["type"] == "integer":
        field["integer"] = True
    if kind == "date":
        known.add("format")
    if kind == "list":
        items = _plain(name, shape.get("items", {"type": "string"}), document)
        if _type(name, items) not in ("text", "choice"):
            raise Invalid(f"The property '{name}' is not a list of text.", field=name)
        field["choices"] = items.get("enum", [])
        known.add("items")
        ignored = _unread(items, {"enum"}, f"{name}.items.")
    return field, _unread(shape, known, f"{name}.") + ignored


def _unread(shape: Json, known: set[str], path: str) -> list[str]:
    left = shape.keys() - known - _HARMLESS
    return [path + word for word in sorted(left) if word[:2] != "x-" and shape[word] is not None]


def _type(name: str, shape: Json) -> str:
    match shape.get("type"):
        case "string" | None if "enum" in shape:
            return "choice"
        case "string":
            return "date" if shape.get("format") == "date" else "text"
        case "number" | "integer":
            return "number"
        case "boolean":
            return "boolean"
        case "array":
            return "list"
    raise Invalid(
        f"The property '{name}' needs one type of string, number, integer, boolean or array. "
        "A profile holds no nested objects.",
        field=name,
    )


def _plain(name: str, given: Any, document: Json) -> Json:
    """Follow references and drop "or null": every field may be empty anyway."""
    shape = dict(given) if isinstance(given, Mapping) else {}
    for _ in range(MOST_REFERENCES):
        if "$ref" in shape:
            shape = _referred(name, shape.pop("$ref"), document) | shape
        for word in ("anyOf", "oneOf", "allOf"):
            options = _without(shape.get(word), {"type": "null"})
            if len(options) == 1 and isinstance(options[0], dict):
                del shape[word]
                shape = options[0] | shape
    if len(types := _without(shape.get("type"), "null")) == 1:
        shape["type"] = types[0]
    if "enum" in shape:
        shape["enum"] = _without(shape["enum"], None)
    return shape


def _without(items: Any, unwanted: Any) -> list[Any]:
    return [item for item in items if item != unwanted] if isinstance(items, list) else []


def _referred(name: str, reference: Any, document: Json) -> Json:
    root, *path = str(reference).split("/")
    target: Any = document if root == "#" else None
    for step in path:
        target = target.get(step) if isinstance(target, dict) else None
    if not isinstance(target, dict):
        raise Invalid(f"The property '{name}' refers to nothing in this document.", field=name)
    return target
