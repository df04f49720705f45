from typing import Any

from apps.audit import services as audit
from apps.core.errors import Conflict, Invalid
from apps.integrations.tools.base import (
    JsonSchema,
    Result,
    Session,
    arguments,
    has_user,
    memory_is_on,
    string,
    tool,
)
from apps.integrations.tools.guards import check_recordable
from apps.privacy import services as privacy
from apps.schemas import adaptations, selectors, services
from apps.schemas.fields import Field
from apps.schemas.models import Progress, Source
from apps.workspaces.callers import Ability

JSON_TYPES = {"number": "number", "boolean": "boolean", "list": "array"}


def has_schema(session: Session) -> None:
    if session.schema.is_empty:
        raise Conflict("This agent has no profile schema.", code="no_schema")


def has_fields(session: Session) -> None:
    if not session.schema.fields:
        raise Conflict("This agent's schema has no fields.", code="no_schema")


def has_progress(session: Session) -> None:
    if not (session.schema.stages or session.schema.goals):
        raise Conflict("This agent's schema has no stages or goals.", code="no_schema")


def _one_field(session: Session) -> JsonSchema:
    return arguments("field", field=string("The field's name.", enum=list(session.schema.by_name)))


def _new_values(session: Session) -> JsonSchema:
    fields = {name: _described(field) for name, field in session.schema.by_name.items()}
    values = {"type": "object", "properties": fields, "description": "Only the fields to change."}
    return arguments("values", values=values, reason=string("Why, in a few words."))


def _described(field: Field) -> JsonSchema:
    description = f"{field.description.rstrip('.')}. Takes {field.takes}.".lstrip(". ")
    items = {"items": {"type": "string"}} if field.type == "list" else {}
    return {"type": JSON_TYPES.get(field.type, "string"), "description": description, **items}


def _new_progress(session: Session) -> JsonSchema:
    schema, properties = session.schema, {}
    if schema.stages:
        properties["stage"] = string(
            "The stage now reached; these are in order.", enum=schema.stages
        )
    if schema.goals:
        properties["goal"] = string("A goal whose status changed.", enum=schema.goals)
        properties["status"] = string("Its status. Default: done.", enum=Progress.Status.values)
    return arguments(**properties)


@tool(Ability.READ_MEMORY, has_user, memory_is_on, has_schema)
def get_user_memory(session: Session) -> Result:
    """Read this user's whole profile: field values, stage and goals."""
    return _read(session).as_dict()


@tool(Ability.READ_MEMORY, has_user, memory_is_on, has_fields, takes=_one_field)
def query_user_memory_field(session: Session, field: str) -> Result:
    """Read one field of this user's profile. The value is null when it is not known."""
    return {"field": field, "value": _read(session).as_dict()["values"].get(field)}


@tool(Ability.READ_MEMORY, has_user, memory_is_on, has_fields)
def get_user_adaptations(session: Session) -> Result:
    """Read how this user's profile has changed over time, and why."""
    changes = selectors.recent_changes(session.caller, session.person)
    _audit_read(session, "profile.history", [change.value_id for change in changes])
    return {"adaptations": adaptations.summarise(changes) or "Nothing has changed yet."}


@tool(Ability.WRITE_MEMORY, has_user, memory_is_on, has_fields, takes=_new_values)
def update_user_memory(session: Session, values: dict[str, Any], reason: str = "") -> Result:
    """Set fields of this user's profile from what they told you. A list replaces the old list, so
    include the items that stay."""
    texts = [
        item
        for value in values.values()
        for item in (value if isinstance(value, list) else [value])
        if isinstance(item, str)
    ]
    check_recordable(session, reason, *texts)
    origin = services.Origin(Source.TOOL, reason=reason)
    return services.update_profile(
        session.caller, session.person, values=values, origin=origin
    ).as_dict()


@tool(Ability.WRITE_MEMORY, has_user, has_fields, takes=_one_field)
def forget_user_memory(session: Session, field: str) -> Result:
    """Erase one profile field for good, with its history, when the user asks you to forget it."""
    receipt = privacy.forget_field(
        session.caller, session.person, field, thread=session.thread_name
    )
    return {"status": "forgotten", "receipt_id": receipt.id}


@tool(Ability.WRITE_MEMORY, has_user, memory_is_on, has_progress, takes=_new_progress)
def update_progress(
    session: Session, stage: str = "", goal: str = "", status: str = Progress.Status.DONE.value
) -> Result:
    """Move this user to another stage, or record progress on one of their goals."""
    if not (stage or goal):
        raise Invalid("Give a 'stage', a 'goal', or both.")
    check_recordable(session)
    moved: dict[str, Any] = {"stage": stage} if stage else {}
    goals = {goal: status} if goal else {}
    origin = services.Origin(Source.TOOL)
    return services.update_profile(
        session.caller, session.person, origin=origin, goals=goals, **moved
    ).as_dict()


def _read(session: Session) -> selectors.Profile:
    profile = selectors.profile_of(session.caller, session.person)
    _audit_read(session, "profile.read", profile.ids)
    return profile


def _audit_read(session: Session, event: str, ids: list[Any]) -> None:
    subject_id = session.subject.id if session.subject else None
    audit.retrieved(session.caller, event, ids, agent_id=session.agent.id, subject_id=subject_id)


TOOLS = [
    get_user_memory,
    query_user_memory_field,
    get_user_adaptations,
    update_user_memory,
    forget_user_memory,
    update_progress,
]
