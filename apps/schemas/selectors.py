from dataclasses import dataclass, field
from datetime import datetime
from typing import Any, NamedTuple
from uuid import UUID

from django.db.models import QuerySet

from apps.core import statements
from apps.schemas.fields import Field
from apps.schemas.models import FieldChange, FieldValue, Progress, Schema
from apps.workspaces import access
from apps.workspaces.callers import Ability, Caller
from apps.workspaces.finding import finds_users
from apps.workspaces.identities import Identity
from apps.workspaces.models import Agent, Subject

_PROFILE = f"""
SELECT {statements.columns(Schema, "s")},
  (SELECT json_agg(v) FROM schemas_fieldvalue v WHERE v.subject_id = %(subject)s
     AND v.value IS NOT NULL AND {FieldValue.RULE.sql("v")}) AS value_rows,
  (SELECT json_agg(p) FROM schemas_progress p WHERE p.subject_id = %(subject)s
     AND {Progress.RULE.sql("p")}) AS progress_rows
FROM schemas_schema s WHERE s.agent_id = %(agent)s ORDER BY s.version DESC LIMIT 1
"""


class Value(NamedTuple):
    id: UUID
    field: Field
    value: Any
    said_at: datetime
    source: str


@dataclass(frozen=True)
class Profile:
    """Values and goals are in the schema's order."""

    schema: Schema
    subject_id: UUID | None = None
    values: list[Value] = field(default_factory=list)
    stage: str | None = None
    goals: dict[str, str] = field(default_factory=dict)  # only those with a recorded status
    progress_ids: list[UUID] = field(default_factory=list)
    progress_at: datetime | None = None

    @property
    def ids(self) -> list[UUID]:
        return [value.id for value in self.values] + self.progress_ids

    def as_dict(self) -> dict[str, Any]:
        values = {value.field.name: value.value for value in self.values}
        return {"values": values, "stage": self.stage, "goals": self.goals}


def schema_of(agent: Agent) -> Schema:
    """The schema in force: empty, at version 0, if the agent never had one."""
    return agent.schemas.order_by("-version").first() or Schema(agent=agent, version=0)


def all_schemas(caller: Caller) -> QuerySet[Schema]:
    caller.require(Ability.READ_SETTINGS)
    return Schema.objects.filter(agent__in=access.agents(caller))


def schema_versions(caller: Caller, agent: Agent) -> QuerySet[Schema]:
    caller.require(Ability.READ_SETTINGS)
    access.check_agent(caller, agent)
    return agent.schemas.all()


def servable_profile(subject: Subject) -> Profile | None:
    """What an agent may be given. The subject must have come from ``access``."""
    if not subject.agent.remembers:
        return None
    found = stored_profile(subject)
    return None if found.schema.is_empty else found


def stored_profile(subject: Subject) -> Profile:
    """Also while memory is off. The subject must have come from ``access``."""
    return _read(subject.agent, subject.id)


def profile_of(
    caller: Caller, who: Identity, *, show_private: bool = False, with_expired: bool = False
) -> Profile:
    """For people to read, so also while memory is off. End users ask to see private fields."""
    caller.require(Ability.READ_MEMORY)
    subject = access.find_subject(caller, who)
    public_only = _hides_private(caller, show_private)
    return _read(who.agent, subject.id if subject else None, public_only, with_expired)


def values(caller: Caller) -> QuerySet[FieldValue]:
    """Private, cleared and expired ones too: people may erase whatever is kept."""
    return FieldValue.objects.filter(access.subject_scope(caller, "subject"))


@finds_users
def public_values_holding(agent: Agent, word: str) -> QuerySet[FieldValue]:
    public = [name for name, each in schema_of(agent).by_name.items() if each.is_public]
    kept = FieldValue.objects.filter(FieldValue.RULE.kept(agent), subject__agent=agent)
    return kept.filter(name__in=public, value__icontains=word)


def progress(caller: Caller) -> QuerySet[Progress]:
    return Progress.objects.filter(access.subject_scope(caller, "subject"))


def history_of(
    caller: Caller, who: Identity, *, show_private: bool = False
) -> QuerySet[FieldChange]:
    caller.require(Ability.READ_MEMORY)
    found = FieldChange.objects.filter(access.person_scope(caller, who, "value__subject"))
    if _hides_private(caller, show_private):
        fields = schema_of(who.agent).by_name.values()
        found = found.filter(value__name__in=[each.name for each in fields if each.is_public])
    return found.select_related("value")


def recent_changes(
    caller: Caller, who: Identity, *, show_private: bool = False, limit: int = 50
) -> list[FieldChange]:
    """The latest real changes within retention, oldest first: what adaptations tell of."""
    events = [FieldChange.Event.SET, FieldChange.Event.CLEARED]
    found = history_of(caller, who, show_private=show_private).filter(
        FieldChange.RULE.kept(who.agent), FieldValue.RULE.kept(who.agent, "value"), event__in=events
    )
    return list(found.reverse()[:limit])[::-1]


def _hides_private(caller: Caller, show_private: bool) -> bool:
    return caller.kind == "user" and not show_private


def _read(
    agent: Agent, subject_id: UUID | None, public_only: bool = False, with_expired: bool = False
) -> Profile:
    retention = Agent(retention_days=None) if with_expired else agent
    arguments = {"agent": agent.id, "subject": subject_id, **FieldValue.RULE.params(retention)}
    if not (rows := statements.run(_PROFILE, arguments)):
        return Profile(Schema(agent=agent, version=0), subject_id)
    *schema_row, value_rows, progress_rows = rows[0]
    schema: Schema = statements.instances(schema_row, Schema)[0]
    stored = {row["name"]: row for row in value_rows or ()}
    found = [
        Value(UUID(row["id"]), spec, row["value"], _time(row["said_at"]), row["source"])
        for name, spec in schema.by_name.items()
        if (row := stored.get(name)) and (spec.is_public or not public_only)
    ]
    steps = progress_rows or ()
    goals = {row["name"]: row["status"] for row in steps if row["kind"] == Progress.Kind.GOAL}
    return Profile(
        schema,
        subject_id,
        found,
        stage=next((row["name"] for row in steps if row["kind"] == Progress.Kind.STAGE), None),
        goals={name: goals[name] for name in schema.goals if name in goals},
        progress_ids=[UUID(row["id"]) for row in steps],
        progress_at=max((_time(row["renewed_at"]) for row in steps), default=None),
    )


_time = datetime.fromisoformat
