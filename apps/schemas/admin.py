from typing import Any

from django.contrib import admin
from django.db.models import QuerySet

from apps.schemas import selectors
from apps.schemas.fields import readable
from apps.schemas.models import FieldValue, Schema
from apps.workspaces.admin_site import cells
from apps.workspaces.admin_site.base import ScopedAdmin, adds_facts
from apps.workspaces.callers import Caller
from apps.workspaces.models import Subject
from apps.workspaces.pages.base import page_from
from apps.workspaces.pages.times import when


def shown(value: Any) -> str:
    return "–" if value is None else readable(value)


@adds_facts(Subject)
def progress(caller: Caller, user: Subject) -> dict[str, Any]:
    profile = selectors.stored_profile(user)
    goals = (f"{name}: {status.replace('_', ' ')}" for name, status in profile.goals.items())
    return {"Stage": profile.stage, "Goals": cells.lines(goals)}


@admin.register(FieldValue)
class ValueAdmin(ScopedAdmin):
    title = "Profile values"
    empty = "Values appear once the agent has a schema and learns or is told what fills it."
    agent_path, user_path, audited_as = "subject__agent_id", "subject_id", "profile"
    search_fields = ["name", "value"]
    search_help_text = "Field or value"
    list_display = [
        *(cells.text_column("name", "Field"), "content", cells.user_and_agent, "source"),
        cells.time_column("said_at", "Said"),
    ]

    def rows(self, caller: Caller) -> QuerySet[FieldValue]:
        return selectors.values(caller).select_related("subject__agent")

    @admin.display(description="Value")
    def content(self, row: FieldValue) -> Any:
        return cells.excerpt(shown(row.value))

    def heading(self, row: FieldValue) -> str:
        return row.name

    def facts(self, caller: Caller, row: FieldValue) -> dict[str, Any]:
        field = selectors.schema_of(row.subject.agent).by_name.get(row.name)
        return {
            "Value": cells.prose(shown(row.value)),
            **cells.whose(row.subject),
            "Field": f"{field.type}, {field.visibility}" if field else "No longer in the schema",
            "Source": row.get_source_display().capitalize(),
            "Said": when(row.said_at),
        }

    def tables(self, request: Any, row: FieldValue) -> list[cells.Table]:
        page = page_from(request, row.history.all())
        steps = [
            [
                cells.aside(step.event, step.get_source_display()),
                cells.prose(shown(step.old)),
                cells.prose(shown(step.new)),
                cells.aside(cells.prose(step.quote), step.reason),
                when(step.said_at),
            ]
            for step in page.rows
        ]
        headers = ["Event", "From", "To", "Why", "When"]
        return [cells.Table("History", headers, steps, page.next_cursor)]


@admin.register(Schema)
class SchemaAdmin(ScopedAdmin):
    title = "Schemas"
    intro = "The highest version is in force. Edit it on the agent's Memory page in the dashboard."
    empty = "Without a schema, an agent keeps notes but no profile."
    agent_path = "agent_id"
    list_display = ["number", "field_names", "steps", cells.time_column("created_at", "Saved")]

    def rows(self, caller: Caller) -> QuerySet[Schema]:
        return selectors.all_schemas(caller).select_related("agent")

    @admin.display(description="Version")
    def number(self, schema: Schema) -> str:
        return self.heading(schema)

    @admin.display(description="Fields")
    def field_names(self, schema: Schema) -> Any:
        return cells.excerpt(", ".join(schema.by_name))

    @admin.display(description="Stages")
    def steps(self, schema: Schema) -> Any:
        return cells.excerpt(" → ".join(schema.stages))

    def heading(self, schema: Schema) -> str:
        return f"{schema.agent.slug}, version {schema.version}"

    def facts(self, caller: Caller, schema: Schema) -> dict[str, Any]:
        in_force = selectors.schema_of(schema.agent).id == schema.id
        return {
            "Agent": cells.agent_link(schema.agent),
            "Status": cells.badge("active" if in_force else "superseded"),
            "Stages": " → ".join(schema.stages),
            "Goals": cells.lines(schema.goals),
            "Saved": when(schema.created_at),
        }

    def tables(self, request: Any, schema: Schema) -> list[cells.Table]:
        fields = [
            [field.name, field.takes, cells.badge(field.visibility), field.description]
            for field in schema.by_name.values()
        ]
        return [cells.Table("Fields", ["Name", "Takes", "Visibility", "Description"], fields)]
