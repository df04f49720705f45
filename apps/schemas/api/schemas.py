from typing import Any

from drf_spectacular.types import OpenApiTypes
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response

from apps.schemas import json_schema, selectors, services
from apps.schemas.definitions import DefinitionIn, FieldIn
from apps.schemas.models import Schema
from apps.schemas.starters import TEMPLATES
from apps.workspaces import access
from apps.workspaces.api.base import ApiView, operation
from apps.workspaces.api.serializers import Input
from apps.workspaces.callers import Ability


class Saving(Input):
    confirm = serializers.BooleanField(
        default=False, help_text="Go ahead although stored values are converted or deleted."
    )
    version = serializers.IntegerField(
        required=False, min_value=0, help_text="The version you read; a stale one is a 409."
    )


class SchemaIn(Saving, DefinitionIn):
    pass


class JsonSchemaIn(Saving):
    json_schema = serializers.DictField()


class TemplateIn(Saving):
    template = serializers.ChoiceField(list(TEMPLATES))


class DefinitionOut(serializers.Serializer[Any]):
    stages = serializers.ListField(child=serializers.CharField())
    goals = serializers.ListField(child=serializers.CharField())

    def get_fields(self) -> dict[str, Any]:
        return {"fields": FieldIn(many=True)} | super().get_fields()


class SchemaOut(DefinitionOut):
    version = serializers.IntegerField(help_text="0 until a schema is saved.")


class VersionOut(SchemaOut):
    id = serializers.UUIDField()
    author_id = serializers.UUIDField(allow_null=True)
    created_at = serializers.DateTimeField()


class ImportedSchemaOut(SchemaOut):
    ignored = serializers.ListField(
        child=serializers.CharField(), help_text="Keywords that a profile cannot honour."
    )


class TemplateOut(DefinitionOut):
    slug = serializers.CharField()
    name = serializers.CharField()
    description = serializers.CharField()


class TemplatesOut(serializers.Serializer[Any]):
    results = TemplateOut(many=True)
    next_cursor = serializers.UUIDField(allow_null=True)


class ImpactOut(serializers.Serializer[Any]):
    part = serializers.ChoiceField(["fields", "stages", "goals"])
    name = serializers.CharField()
    new_name = serializers.CharField(allow_null=True)
    changes = serializers.ListField(child=serializers.CharField())
    values = serializers.IntegerField(help_text="How many users have one stored.")
    converted = serializers.IntegerField()
    lost = serializers.IntegerField()


class PreviewOut(serializers.Serializer[Any]):
    impact = ImpactOut(many=True)
    needs_confirming = serializers.BooleanField()


class SchemaView(ApiView):
    tag = "Schemas"

    def options_given(self) -> dict[str, Any]:
        """Takes them out of the body, which leaves the definition."""
        return {name: self.body.pop(name, None) for name in ("confirm", "version")}

    def save(self, written: dict[str, Any]) -> Schema:
        options = self.options_given()
        return services.save_schema(self.caller, self.agent, written, **options)


class CurrentSchema(SchemaView):
    @operation(Ability.READ_SETTINGS, returns=SchemaOut)
    def get(self, request: Request, slug: str) -> Response:
        """Read the schema"""
        return Response(SchemaOut(selectors.schema_of(self.agent)).data)

    @operation(Ability.MANAGE, body=SchemaIn, returns=SchemaOut)
    def put(self, request: Request, slug: str) -> Response:
        """Replace the schema

        A change that would convert or delete stored values is a 409 with the counts, until it is
        sent with `confirm`. `renamed_from` keeps a field's values. With no fields, stages or
        goals, the agent keeps no profiles.
        """
        return Response(SchemaOut(self.save(self.body)).data)


class SchemaPreview(SchemaView):
    @operation(Ability.MANAGE, body=SchemaIn, returns=PreviewOut)
    def post(self, request: Request, slug: str) -> Response:
        """See what a new schema would do to stored values"""
        self.options_given()
        impacts = services.preview_schema(self.caller, self.agent, self.body)
        risky = any(impact.needs_confirming for impact in impacts)
        return Response(PreviewOut({"impact": impacts, "needs_confirming": risky}).data)


class SchemaVersions(SchemaView):
    @operation(Ability.READ_SETTINGS, lists=VersionOut)
    def get(self, request: Request, slug: str) -> Response:
        """List the schema's versions"""
        return self.respond_with(self.page(selectors.schema_versions(self.caller, self.agent)))


class OneSchemaVersion(SchemaView):
    @operation(Ability.READ_SETTINGS, returns=VersionOut)
    def get(self, request: Request, slug: str, number: int) -> Response:
        """Read one version of the schema"""
        versions = selectors.schema_versions(self.caller, self.agent)
        return Response(VersionOut(access.one(versions, version=number)).data)


class JsonSchema(SchemaView):
    @operation(Ability.READ_SETTINGS, returns=OpenApiTypes.OBJECT)
    def get(self, request: Request, slug: str) -> Response:
        """Export the schema as JSON Schema"""
        return Response(json_schema.export(selectors.schema_of(self.agent)))

    @operation(Ability.MANAGE, body=JsonSchemaIn, returns=ImportedSchemaOut)
    def put(self, request: Request, slug: str) -> Response:
        """Replace the schema with one given as JSON Schema"""
        imported = json_schema.read(self.body["json_schema"])
        return Response(
            {**SchemaOut(self.save(imported.written)).data, "ignored": imported.ignored}
        )


class SchemaTemplates(SchemaView):
    @operation(Ability.READ_SETTINGS, returns=TemplatesOut)
    def get(self, request: Request) -> Response:
        """List schemas to start from"""
        results = [template._asdict() | template.written for template in TEMPLATES.values()]
        return Response({"results": results, "next_cursor": None})


class SchemaFromTemplate(SchemaView):
    @operation(Ability.MANAGE, body=TemplateIn, returns=SchemaOut)
    def put(self, request: Request, slug: str) -> Response:
        """Replace the schema with a template"""
        return Response(SchemaOut(self.save(TEMPLATES[self.body["template"]].written)).data)
