"""Reads a row's plain columns from a file, which anyone may have written."""

from collections.abc import Collection
from datetime import UTC, date, datetime
from typing import Any

from django.contrib.postgres.fields import ArrayField
from django.core.exceptions import ValidationError
from django.db import models
from django.db.models import Field, Model
from django.utils import timezone
from django.utils.dateparse import parse_datetime

from apps.conversations.models import Feedback, Message
from apps.core import limits
from apps.core.errors import Invalid
from apps.core.registry import Owner, Table
from apps.language import storable
from apps.language.secrets import mask_secrets
from apps.memories import wording
from apps.memories.models import Note, ProjectStatement, Revision
from apps.schemas import definitions
from apps.schemas.models import FieldChange, FieldValue, Schema
from apps.teams.models import CATEGORY_BYTES, KEY_BYTES, Entry
from apps.teams.services.entries import check_name
from apps.workspaces.api.serializers import EARLIEST
from apps.workspaces.models import Agent

FIRST_YEAR, LAST_YEAR = 1000, 9000

_JSON_TYPES: list[tuple[Any, tuple[type, ...], str]] = [
    (models.BooleanField, (bool,), "true or false"),
    (models.IntegerField, (int,), "a whole number"),
    (models.FloatField, (int, float), "a number"),
    (ArrayField, (list,), "a list"),
    (models.Field, (str,), "a string"),
]
_FORMATS: dict[type, str] = {
    models.DateTimeField: "a time such as 2026-03-31T12:00:00Z",
    models.DateField: "a date such as 2026-03-31",
    models.UUIDField: "a UUID",
}
# Masking can make a stored text longer than it was allowed to be when it came.
_TEXT_BYTES: dict[type[Model], int] = {
    Message: 2 * limits.MESSAGE_BYTES,
    Feedback: 2 * limits.VALUE_BYTES,
    **dict.fromkeys((Note, Revision, ProjectStatement, Entry), limits.VALUE_BYTES),
}
# The caller's own identifiers and our hashes may look like secrets, and are kept as they are.
_IDENTIFIERS = ("external_id", "name", "digest", "identity_key", "slug")


def read(table: Table, column: "Field[Any, Any]", given: Any) -> Any:
    """Secrets are masked in running text and refused anywhere else, as when it was first sent."""
    try:
        value = _typed(column, given)
    except ValidationError as error:
        raise Invalid(f"'{column.name}': {' '.join(error.messages)}", field=column.name) from None
    if value is None or table.owner is Owner.AGENT:  # knowledge and settings may show secrets
        return value
    if isinstance(column, models.TextField):
        if table.model in _TEXT_BYTES:
            limits.check_size(value, _TEXT_BYTES[table.model], column.name)
        return mask_secrets(value)
    if isinstance(column, models.JSONField) or _is_words(column):
        storable.check_value(value, column.name)
    return value


def start_retention(table: Table, row: Model, given: Collection[str], agent: Agent) -> None:
    """A row keeps the time it had left. If it would expire on arrival, retention starts afresh."""
    if isinstance(row, Note | FieldValue) and "last_said_at" not in given:
        row.last_said_at = min(row.renewed_at, timezone.now())
    rule, now = table.expires, timezone.now()
    if rule and (at := getattr(row, rule.clock)) and (at > now or rule.has_expired(row, agent)):
        setattr(row, rule.clock, now)


def check_row(row: Model) -> None:
    """The rules of each store that its columns do not express."""
    match row:
        case Note():
            row.text_digest = wording.digest(row.text)
            if not row.text.strip():
                raise Invalid("'text' may not be blank.", field="text")
        case Schema():
            written = {"fields": row.fields, "stages": row.stages, "goals": row.goals}
            for part, value in definitions.parse(written).as_dict().items():
                setattr(row, part, value)
        case FieldValue():
            _check_profile_values(row.value)
        case FieldChange():
            _check_profile_values(row.old, row.new)
        case Entry():
            check_name(row.key, KEY_BYTES, "key")
            if row.category:
                check_name(row.category, CATEGORY_BYTES, "category")


def _is_words(column: "Field[Any, Any]") -> bool:
    if isinstance(column, ArrayField):
        return isinstance(column.base_field, models.CharField)
    is_free = isinstance(column, models.CharField) and not column.choices
    return is_free and not column.name.endswith(_IDENTIFIERS)


def _typed(column: "Field[Any, Any]", given: Any) -> Any:
    if given is None:
        if column.null:
            return None
        raise ValidationError("It may not be null.")
    if isinstance(column, models.JSONField):
        if column.default in (dict, list) and not isinstance(given, column.default):
            raise ValidationError(
                f"Expected {'an object' if column.default is dict else 'a list'}."
            )
        return given
    types, expected = next((t, name) for kind, t, name in _JSON_TYPES if isinstance(column, kind))
    if type(given) not in types:
        raise ValidationError(f"Expected {expected}.")
    if isinstance(column, ArrayField):
        return [_typed(column.base_field, item) for item in given]
    if isinstance(given, str):
        limits.check_storable(given, column.name or "item")
    value = _converted(column, given)
    column.run_validators(value)
    if isinstance(value, date) and not FIRST_YEAR <= value.year < LAST_YEAR:
        raise ValidationError("The year is out of range.")
    if isinstance(value, datetime) and timezone.is_naive(value):
        raise ValidationError("A time needs its offset, such as Z.")
    return value


def _converted(column: "Field[Any, Any]", given: Any) -> Any:
    """Django's own messages quote the value, and a refusal is kept in its job."""
    try:
        value = column.to_python(given)
        if column.choices:
            column.validate(value, None)
    except ValidationError:
        if column.choices:
            expected = f"one of: {', '.join(str(it) for it, _ in column.flatchoices)}"
        else:
            expected = _FORMATS.get(type(column), "another format")
        raise ValidationError(f"Expected {expected}.") from None
    return value


def _check_profile_values(*values: Any) -> None:
    for value in values:
        is_list = isinstance(value, list)
        if isinstance(value, dict) or (is_list and not all(isinstance(i, str) for i in value)):
            raise Invalid("A profile value is text, a number, true, false or a list of texts.")


def time_in(given: dict[str, Any], name: str) -> datetime | None:
    if not given.get(name):
        return None
    try:
        moment = parse_datetime(given[name])
    except (TypeError, ValueError):
        moment = None
    if moment is None:
        raise Invalid(f"'{name}' must be a time such as 2026-03-31T12:00:00Z.", field=name)
    moment = moment if moment.tzinfo else moment.replace(tzinfo=UTC)
    return min(max(moment, EARLIEST), timezone.now())
