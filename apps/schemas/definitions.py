"""Check a schema as an owner wrote it, whichever way it came in."""

import re
from collections import Counter
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, replace
from typing import Any

from rest_framework import serializers

from apps.core import limits
from apps.core.errors import Invalid
from apps.schemas.coercion import coerce, compiled
from apps.schemas.fields import CONSTRAINTS, NAME_CHARS, PRIVATE, PUBLIC, Field
from apps.schemas.models import STEP_CHARS
from apps.workspaces.api.problems import as_problem
from apps.workspaces.api.serializers import Input

MOST_FIELDS = 200
MOST_STEPS = 50
MOST_CHOICES = 500
DEFINITION_BYTES = 256 * limits.KIB


class FieldIn(Input):
    name = serializers.RegexField(
        re.compile(r"\A\w[\w .-]*\Z"),
        max_length=NAME_CHARS,
        error_messages={"invalid": "Use letters, digits, underscores, spaces, dots and dashes."},
    )
    type = serializers.ChoiceField(list(CONSTRAINTS))
    visibility = serializers.ChoiceField(
        [PUBLIC, PRIVATE],
        required=False,
        help_text="The user may edit a public field. Default: `private`.",
    )
    description = serializers.CharField(required=False, allow_blank=True, max_length=1000)
    choices = serializers.ListField(
        child=serializers.CharField(max_length=STEP_CHARS), required=False, max_length=MOST_CHOICES
    )
    minimum = serializers.JSONField(required=False, help_text="For a number or a date.")
    maximum = serializers.JSONField(required=False, help_text="For a number or a date.")
    integer = serializers.BooleanField(required=False, help_text="Whole numbers only.")
    min_length = serializers.IntegerField(required=False, min_value=0, max_value=limits.VALUE_BYTES)
    max_length = serializers.IntegerField(required=False, min_value=1)
    pattern = serializers.CharField(
        required=False, max_length=500, trim_whitespace=False, help_text="In RE2's syntax."
    )
    max_items = serializers.IntegerField(required=False, min_value=1)
    renamed_from = serializers.CharField(required=False, help_text="Keeps that field's values.")


class StepIn(Input):
    """A stage or a goal. Its bare name will do."""

    name = serializers.CharField(max_length=STEP_CHARS)
    renamed_from = serializers.CharField(required=False, help_text="Keeps users' progress.")

    def to_internal_value(self, data: Any) -> Any:
        return super().to_internal_value({"name": data} if isinstance(data, str) else data)


class DefinitionIn(Input):
    def get_fields(self) -> dict[str, Any]:
        # A serializer's own attribute is called `fields`, so these cannot be declared.
        return super().get_fields() | {
            "fields": serializers.ListField(child=FieldIn(), max_length=MOST_FIELDS),
            "stages": serializers.ListField(child=StepIn(), max_length=MOST_STEPS, required=False),
            "goals": serializers.ListField(child=StepIn(), max_length=MOST_STEPS, required=False),
        }


@dataclass(frozen=True)
class Definition:
    fields: dict[str, Field]
    stages: list[str]
    goals: list[str]
    renamed: dict[str, dict[str, str]]  # for each of the three, the old name of each new one

    def as_dict(self) -> dict[str, Any]:
        fields = [field.as_dict() for field in self.fields.values()]
        return {"fields": fields, "stages": self.stages, "goals": self.goals}


def parse(written: Mapping[str, Any]) -> Definition:
    shape = DefinitionIn(data=written)
    if not shape.is_valid():
        raise as_problem(serializers.ValidationError(shape.errors)) or Invalid("")
    parts = {part: shape.validated_data.get(part, []) for part in ("fields", "stages", "goals")}
    renamed = {}
    for part, items in parts.items():
        renamed[part] = {i["name"]: i.pop("renamed_from") for i in items if "renamed_from" in i}
        _check_distinct((item["name"] for item in items), part)
        _check_distinct(renamed[part].values(), f"{part}.renamed_from")
    definition = Definition(
        {item["name"]: _checked(Field(**item)) for item in parts["fields"]},
        [item["name"] for item in parts["stages"]],
        [item["name"] for item in parts["goals"]],
        renamed,
    )
    limits.check_size(str(definition.as_dict()), DEFINITION_BYTES, "fields")
    return definition


def _check_distinct(names: Iterable[str], where: str) -> None:
    for name, count in Counter(name.casefold() for name in names).items():
        if count > 1:
            raise Invalid(f"'{name}' stands more than once in {where}.", field=where)


def _checked(field: Field) -> Field:
    def refuse(reason: str) -> Invalid:
        return Invalid(f"The field '{field.name}' {reason}.", field=field.name)

    for constraint in field.constraints:
        if constraint not in CONSTRAINTS[field.type]:
            raise refuse(f"is of type {field.type}, which takes no '{constraint}'")
    if field.type == "choice" and not field.choices:
        raise refuse("needs its 'choices'")
    _check_distinct(field.choices, f"{field.name}.choices")
    try:
        compiled(field.pattern)
    except ValueError:
        raise refuse("has a 'pattern' that is not a regular expression in RE2's syntax") from None
    for bound in ("minimum", "maximum"):
        if (given := getattr(field, bound)) is not None:
            field = replace(
                field, **{bound: coerce(Field(f"{field.name}.{bound}", field.type), given)}
            )
    for least, most in ((field.minimum, field.maximum), (field.min_length, field.max_length)):
        if least is not None and most is not None and least > most:
            raise refuse("has a lower bound above its upper bound")
    return field
