"""The steps in a value's life. Each keeps its history and the audit log in step.

The caller must hold the subject's lock and, to add anything, must have checked the user's pause.
"""

from collections.abc import Callable
from dataclasses import asdict, dataclass, field
from datetime import datetime
from enum import StrEnum
from typing import Any, NamedTuple
from uuid import UUID

from django.utils import timezone

from apps.audit import services as audit
from apps.core.errors import Invalid
from apps.language import storable
from apps.schemas.coercion import coerce, same
from apps.schemas.fields import Field, readable
from apps.schemas.models import FieldChange, FieldValue, Source
from apps.schemas.services.locking import held_schema
from apps.workspaces.callers import Caller
from apps.workspaces.models import Subject

Event = FieldChange.Event


@dataclass(frozen=True)
class Origin:
    """Who gave a value, why, when and in which words."""

    source: str = Source.EXTRACTED
    reason: str = ""
    said_at: datetime = field(default_factory=timezone.now)
    message_id: UUID | None = None
    feedback_id: UUID | None = None
    quote: str = ""
    via: UUID | None = None  # the linked identity that it came through


class Outcome(StrEnum):
    SET = "set"
    CONFIRMED = "confirmed"
    OUTDATED = "outdated"  # something said later stands
    DISAGREES = "contradicted"  # with what the user set by hand, which stays


class Learned(NamedTuple):
    outcome: Outcome
    row: FieldValue
    dispute: FieldChange | None = None  # the step in its history that disagrees


def checked(spec: Field, given: Any) -> Any:
    """The value to store, or None to clear the field."""
    if given is None or given == [] or (isinstance(given, str) and not given.strip()):
        return None
    storable.check_value(given if isinstance(given, list | dict) else str(given), spec.name)
    value = coerce(spec, given)
    if not isinstance(value, bool):
        storable.check_no_labelled_secret(spec.name, readable(value), spec.name)
    return value


def learn_value(caller: Caller, subject: Subject, name: str, given: Any, origin: Origin) -> Learned:
    """Apply an extracted value; a list gains items. Raises a Problem if it does not fit."""
    spec = held_schema(subject.agent).field(name)
    value = checked(spec, given)
    if value is None:
        raise Invalid(f"'{name}' takes {spec.takes}.", code="wrong_value", field=name)
    row = find_or_start(subject, name)
    current = _unexpired(row)
    adds = spec.type == "list" and current is not None
    if adds:
        value = checked(spec, [*current, *value])
    if same(current, value):
        put(caller, row, current, origin)
        return Learned(Outcome.CONFIRMED, row)
    if row.set_by_user and current is not None:
        dispute = _record(caller, row, Event.DISPUTED, current, value, origin)
        return Learned(Outcome.DISAGREES, row, dispute)
    is_older = not row._state.adding and origin.said_at < row.last_said_at
    if is_older and not (adds and row.source == Source.EXTRACTED):
        if not _is_recorded(row, origin):
            _record(caller, row, Event.OUTDATED, None, value, origin)
            _audit(audit.changed, caller, "profile.outdated", row)
        return Learned(Outcome.OUTDATED, row)
    put(caller, row, value, origin)
    return Learned(Outcome.SET, row)


def amend_value(caller: Caller, row: FieldValue, value: Any, reason: str) -> None:
    """Change a value without it counting as stated, so its source and retention stay."""
    old, row.value = row.value, value
    row.save(update_fields=["value"])
    event = Event.CLEARED if value is None else Event.SET
    _record(caller, row, event, old, value, Origin(Source.SYSTEM, reason))
    _audit(audit.changed, caller, "profile.clear" if value is None else "profile.set", row)


def find_or_start(subject: Subject, name: str) -> FieldValue:
    return subject.values.filter(name=name).first() or FieldValue(subject=subject, name=name)


def put(caller: Caller, row: FieldValue, value: Any, origin: Origin) -> None:
    """Set, confirm or clear a value that has been checked."""
    is_new = row._state.adding
    if value is None and row.value is None:
        return
    old, repeats = _unexpired(row), row.value == value
    row.renewed_at = timezone.now()
    row.last_said_at = origin.said_at if is_new else max(row.last_said_at, origin.said_at)
    if not repeats:
        row.value, row.said_at = value, row.last_said_at
    if not repeats or old is None or origin.source == Source.USER:
        row.source = origin.source
    row.save(force_insert=is_new, force_update=not is_new)
    if not repeats:
        event = Event.CLEARED if value is None else Event.SET
        _record(caller, row, event, old, value, origin)
    elif not _is_recorded(row, origin) if origin.quote else _is_anothers(row, origin):
        _record(caller, row, Event.CONFIRMED, value, value, origin)
    name = "confirm" if repeats else "clear" if value is None else "set"
    _audit(audit.stored if is_new else audit.changed, caller, f"profile.{name}", row)


def erase_field(caller: Caller, subject: Subject, name: str) -> dict[str, int]:
    """Erase a value and its history. The counts are by store, as a receipt gives them."""
    held_schema(subject.agent)
    row = subject.values.filter(name=name).first()
    if row is None:
        return {"profile": 0, "profile_history": 0}
    counts = {"profile": 1, "profile_history": row.history.all().delete()[0]}
    _audit(audit.deleted, caller, "profile.forget", row, counts=counts)
    row.delete()
    return counts


def _unexpired(row: FieldValue) -> Any:
    return None if FieldValue.RULE.has_expired(row, row.subject.agent) else row.value


def _is_recorded(row: FieldValue, origin: Origin) -> bool:
    """A pass that runs twice must not write its history twice."""
    return row.history.filter(
        message=origin.message_id, feedback=origin.feedback_id, quote=origin.quote
    ).exists()


def _is_anothers(row: FieldValue, origin: Origin) -> bool:
    """Whether a linked identity gave the value last. The repeat must then outlast that link."""
    return any(via != origin.via for via in row.history.reverse().values_list("via", flat=True)[:1])


def _record(
    caller: Caller, row: FieldValue, event: str, old: Any, new: Any, origin: Origin
) -> FieldChange:
    return row.history.create(event=event, old=old, new=new, actor_id=caller.id, **asdict(origin))


def _audit(
    log: Callable[..., None], caller: Caller, event: str, row: FieldValue, **more: Any
) -> None:
    log(caller, event, [row.id], agent_id=row.subject.agent_id, subject_id=row.subject_id, **more)
