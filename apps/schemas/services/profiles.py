"""Profiles as people, programs and the agent's tools write them."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any
from uuid import UUID

from django.db import transaction
from django.utils import timezone

from apps.audit import services as audit
from apps.core import limits
from apps.core.errors import Forbidden, Invalid
from apps.language import storable
from apps.schemas import selectors
from apps.schemas.coercion import coerce
from apps.schemas.fields import Field
from apps.schemas.models import FieldValue, Progress, Schema, Source
from apps.schemas.services.locking import held_schema
from apps.schemas.services.values import Origin, checked, find_or_start, put
from apps.schemas.signals import value_corrected
from apps.workspaces.callers import Caller
from apps.workspaces.identities import Identity
from apps.workspaces.models import Subject
from apps.workspaces.services import check_may_learn, ensure_subject

REASON_BYTES = 2 * limits.KIB


@transaction.atomic
def update_profile(
    caller: Caller,
    who: Identity,
    *,
    values: Mapping[str, Any] | None = None,
    origin: Origin | None = None,
    **progress: Any,
) -> selectors.Profile:
    """Change values, ``stage`` and ``goals`` ({name: status}), all or none. None clears one."""
    subject = ensure_subject(caller, who)
    schema = held_schema(who.agent)
    origin = origin or Origin(caller.kind)
    # Timed under the lock, so that of two writers the one who came second is the later.
    source = Source.USER if caller.kind == "user" else origin.source
    origin = replace(origin, source=source, said_at=timezone.now(), via=who.via)
    storable.check_value(origin.reason, "reason", REASON_BYTES)
    if source == Source.USER:
        _check_theirs_to_edit(schema, values or {}, progress)
    changes = {name: checked(schema.field(name), given) for name, given in (values or {}).items()}
    steps = _checked_progress(schema, **progress)
    if any(value is not None for value in (*changes.values(), *steps.values())):
        check_may_learn(who)
    for name, value in changes.items():
        row = find_or_start(subject, name)
        before = row.value
        put(caller, row, value, origin)
        if row.value != before:
            value_corrected.send(FieldValue, caller=caller, row=row, at=origin.said_at)
    if steps:
        _move(caller, subject, steps, who.via)
    profile = selectors.profile_of(caller, who)
    record_read(caller, profile)
    return profile


def record_read(caller: Caller, profile: selectors.Profile) -> None:
    agent_id, subject_id = profile.schema.agent_id, profile.subject_id
    audit.retrieved(caller, "profile.read", profile.ids, agent_id=agent_id, subject_id=subject_id)


def _check_theirs_to_edit(
    schema: Schema, values: Mapping[str, Any], progress: Mapping[str, Any]
) -> None:
    for name in progress:
        raise Forbidden("A user may not change their own stage or goals.", field=name)
    for name in values:
        # One answer for private and unknown names, and no list that would give the private away.
        if name not in schema.by_name or not schema.by_name[name].is_public:
            raise Forbidden("A user may change only their public fields.", field=name[:64])


def _checked_progress(
    schema: Schema, *, goals: Mapping[str, Any] | None = None, **moved: str | None
) -> dict[str | None, str | None]:
    """The status of each goal by name, and under None the stage."""
    steps: dict[str | None, str | None] = {}
    for name, stage in moved.items():
        if name != "stage":
            raise Invalid(f"A profile has no '{name}' to set.", field=name)
        steps[None] = None if stage is None else _one_of(schema.stages, stage, "stage")
    for name, status in (goals or {}).items():
        if isinstance(status, bool):
            status = Progress.Status.DONE.value if status else Progress.Status.OPEN.value
        steps[_one_of(schema.goals, name, "goals")] = (
            None if status is None else _one_of(Progress.Status.values, status, f"goals.{name}")
        )
    return steps


def _one_of(names: Sequence[str], given: Any, field: str) -> str:
    if not names:
        raise Invalid(f"'{field}' cannot be set: this agent's schema lists none.", field=field)
    return str(coerce(Field(field, "choice", choices=names), given))


def _move(
    caller: Caller, subject: Subject, steps: Mapping[str | None, str | None], via: UUID | None
) -> None:
    ids = []
    for goal, state in steps.items():
        which = (
            {"kind": Progress.Kind.GOAL, "name": goal} if goal else {"kind": Progress.Kind.STAGE}
        )
        row = subject.progress.filter(**which).first() or Progress(subject=subject, **which)
        ids.append(row.id)
        if state is None:
            subject.progress.filter(id=row.id).delete()
            continue
        setattr(row, "status" if goal else "name", state)
        row.renewed_at, row.via = timezone.now(), via
        row.save()
    audit.changed(caller, "progress.update", ids, agent_id=subject.agent_id, subject_id=subject.id)
