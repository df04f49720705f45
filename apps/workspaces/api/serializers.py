"""Serializers and fields that refuse what DRF would quietly drop or convert."""

from collections.abc import Iterable, Mapping
from datetime import UTC, datetime
from typing import Any

from django.http import QueryDict
from rest_framework import serializers
from rest_framework.exceptions import ErrorDetail

from apps.core import limits

EARLIEST, LATEST = datetime(1900, 1, 1, tzinfo=UTC), datetime(9000, 1, 1, tzinfo=UTC)

_JSON_TYPES: list[tuple[type, tuple[type, ...], str]] = [
    (serializers.CharField, (str,), "a string"),
    (serializers.UUIDField, (str,), "a string"),
    (serializers.BooleanField, (bool,), "true or false"),
    (serializers.IntegerField, (int, float), "a whole number"),
    (serializers.FloatField, (int, float), "a number"),
]


class Input(serializers.Serializer[Any]):
    """A request. An unknown field is an error: a misspelt `user` must not select someone else.

    Many clients write an option that they leave unset as null, so null counts as absent, except in
    a field that gives it a meaning and in those that are `never_null`.
    """

    never_null: tuple[str, ...] = ()

    def get_fields(self) -> dict[str, Any]:
        fields = super().get_fields()
        for field in fields.values():
            _name_the_choices(getattr(field, "child", field))
        return fields

    def to_internal_value(self, data: Any) -> Any:
        if isinstance(data, Mapping):
            reject_unknown(data, [name for name, it in self.fields.items() if not it.read_only])
            if not isinstance(data, QueryDict):
                self._check_types(data)
                data = {name: it for name, it in data.items() if not self._is_unset(name, it)}
        return super().to_internal_value(data)

    def _is_unset(self, name: str, value: Any) -> bool:
        field = self.fields[name]
        return value is None and not (field.required or field.allow_null or name in self.never_null)

    def _check_types(self, data: Mapping[str, Any]) -> None:
        for name, value in data.items():
            if expected := _mistyped(self.fields[name], value):
                raise serializers.ValidationError({name: f"Expected {expected}."})


def _name_the_choices(field: Any) -> None:
    """And not the input, since an import keeps its refusal in its job."""
    if isinstance(field, serializers.ChoiceField):
        choices = ", ".join(map(str, [*field.choices, *(["null"] if field.allow_null else [])]))
        message = f"Expected one of: {choices}."
        field.error_messages = {**field.error_messages, "invalid_choice": message}


def _mistyped(field: Any, value: Any) -> str | None:
    if isinstance(field, serializers.ListField) and isinstance(value, list):
        wrong = (_mistyped(field.child, item) for item in value)
        return next((f"each item to be {expected}" for expected in wrong if expected), None)
    for field_class, types, expected in _JSON_TYPES:
        if isinstance(field, field_class) and value is not None and type(value) not in types:
            return expected
    return None


def reject_unknown(given: Iterable[str], known: Iterable[str]) -> None:
    names = sorted(known)
    hint = f"Known here: {', '.join(names)}." if names else "Nothing is taken here."
    for name in given:
        if name not in names:
            message = ErrorDetail(f"Unknown field. {hint}", code="unknown")
            raise serializers.ValidationError({name[:64]: message})


class NameField(serializers.CharField):
    """An identifier of the caller's choosing, matched exactly."""

    def __init__(self, **kwargs: Any) -> None:
        super().__init__(**{"max_length": limits.NAME_CHARS, "trim_whitespace": False, **kwargs})


class ProseField(serializers.CharField):
    """Running text, in which broken characters are repaired and not refused."""

    def __init__(self, **kwargs: Any) -> None:
        super().__init__(**{"trim_whitespace": False, **kwargs})

    def to_internal_value(self, data: Any) -> str:
        return limits.repaired(super().to_internal_value(data))


class TimeField(serializers.DateTimeField):
    """A time that date arithmetic cannot push out of range."""

    def to_internal_value(self, value: Any) -> datetime:
        try:
            moment = super().to_internal_value(value)
        except OverflowError:
            self.fail("overflow")
        if not EARLIEST <= moment < LATEST:
            self.fail("overflow")
        return moment
