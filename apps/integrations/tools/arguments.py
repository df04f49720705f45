"""Checks what a model sent, with an error that lets it try again."""

from collections.abc import Iterator
from typing import Any

from jsonschema import Draft202012Validator
from jsonschema.exceptions import best_match

from apps.core import limits
from apps.core.errors import Invalid
from apps.integrations.tools.base import JsonSchema
from apps.workspaces.api import json

LONGEST_ERROR = 400


def checked(given: Any, parameters: JsonSchema) -> dict[str, Any]:
    """Takes an object, or the JSON text of one as OpenAI's tool calls carry it."""
    if isinstance(given, str):
        given = json.loads(given) if given.strip() else {}
    if not isinstance(given, dict):
        raise Invalid("'arguments' is a JSON object.", field="arguments")
    # Models send null for an optional argument that they mean to leave out.
    given = {name: value for name, value in given.items() if value is not None}
    if error := best_match(Draft202012Validator(_outline(parameters)).iter_errors(given)):
        place = ".".join(map(str, error.absolute_path)) or "arguments"
        known = ", ".join(parameters["properties"]) or "none"
        detail = f"{place}: {error.message[-LONGEST_ERROR:]}. This tool's arguments: {known}."
        raise Invalid(detail, code="invalid_arguments", field=place)
    return dict(_plain(given))


def _outline(parameters: JsonSchema) -> JsonSchema:
    """What is inside an object is left to its store, which also takes "yes" and "12"."""
    properties = {
        name: {"type": "object"} if rules["type"] == "object" else rules
        for name, rules in parameters["properties"].items()
    }
    return {**parameters, "properties": properties}


def _plain(given: dict[str, Any]) -> Iterator[tuple[str, Any]]:
    for name, value in given.items():
        if isinstance(value, str):
            value = limits.repaired(value)
        elif isinstance(value, float):
            value = int(value)  # JSON Schema counts 5.0 as an integer
        yield name, value
