from typing import Any

from django_filters.rest_framework import DjangoFilterBackend
from drf_spectacular.contrib.django_filters import DjangoFilterExtension
from drf_spectacular.openapi import AutoSchema
from rest_framework.serializers import ModelSerializer

from apps.workspaces.api.serializers import Input


class Schema(AutoSchema):
    """Reads what ``operation`` declares."""

    def get_tags(self) -> list[str]:
        return [getattr(self.view, "tag", "") or "Other"]

    def get_operation_id(self) -> str:
        name = type(self.view).__name__
        return f"{self.method.lower()}{name}"

    def _get_filter_parameters(self) -> list[Any]:
        filters = getattr(getattr(self.view, self.method.lower()), "filters", None)
        if filters is None:
            return []
        extension = DjangoFilterExtension(DjangoFilterBackend)
        return [
            parameter
            for name, field in filters.base_filters.items()
            for parameter in extension.resolve_filter_field(
                self, filters._meta.model, filters, name, field
            )
        ]

    def _map_serializer(
        self, serializer: Any, direction: Any, bypass_extensions: bool = False
    ) -> Any:
        schema = super()._map_serializer(serializer, direction, bypass_extensions)
        if isinstance(serializer, Input):
            schema["additionalProperties"] = False
        elif isinstance(serializer, ModelSerializer):
            # A column with a default is optional on the way in, but an answer always has it.
            model: Any = serializer.Meta.model
            columns = {column.name for column in model._meta.fields}
            always = columns.intersection(schema["properties"])
            schema["required"] = sorted(always.union(schema.get("required", ())))
        return schema
