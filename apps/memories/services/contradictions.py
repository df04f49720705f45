"""Settles a contradiction as a person decides, and opens it again if they change their mind."""

from dataclasses import replace
from datetime import datetime
from typing import Any

from django.db import transaction
from django.utils import timezone

from apps.audit import services as audit
from apps.core.errors import Conflict, Invalid, Refused
from apps.memories import selectors
from apps.memories.models import Contradiction, Note
from apps.memories.services import fields
from apps.memories.services.committing import commit, make
from apps.memories.services.notes import follow_correction, written
from apps.memories.services.planning import Plan, plan
from apps.memories.statements import Action, Change
from apps.schemas.fields import items
from apps.schemas.models import FieldChange, Source
from apps.schemas.services import values as profiles
from apps.schemas.services.locking import held_schema
from apps.workspaces import access
from apps.workspaces.callers import Ability, Caller
from apps.workspaces.models import Subject
from apps.workspaces.services import check_may_learn, lock_subject

Resolution = Contradiction.Resolution


def resolve_contradiction(
    caller: Caller, contradiction: Contradiction, resolution: str, *, new: Any = None
) -> Contradiction:
    """``new`` is the text of the note, or the value of the field, for ``write_new``."""
    caller.require(Ability.WRITE_MEMORY)
    if resolution not in Resolution.values:
        raise Invalid(f"Choose one of {', '.join(Resolution.values)}.", field="resolution")
    if (resolution == Resolution.WRITE_NEW) != (new is not None):
        raise Invalid("'new' goes with the resolution 'write_new', and only with it.", field="new")
    now = timezone.now()
    planned = _plan_for_notes(caller, contradiction, resolution, new, now)
    with transaction.atomic():
        subject = lock_subject(caller, contradiction.subject_id)
        found = _current(caller, contradiction)
        if not found.is_open:
            raise Conflict("This contradiction is settled already.")
        if new is not None:
            check_may_learn(subject)
        if found.change:
            _settle_field(caller, subject, found.change, resolution, new, now := timezone.now())
        commit(caller, subject, planned)
        return _record(caller, found, "contradiction.resolve", resolution, now)


@transaction.atomic
def reopen_contradiction(caller: Caller, contradiction: Contradiction) -> Contradiction:
    """Puts both sides back as they stood. A note that was written to settle it is retired."""
    subject = lock_subject(caller, contradiction.subject_id)
    found = _current(caller, contradiction)
    if found.is_open:
        raise Conflict("This contradiction is open already.")
    if not found.resolution:
        raise Conflict("Nobody resolved this one: a side was retired or replaced.")
    if found.change:
        _reopen_field(caller, subject, found.change, found.resolved_at)
    else:
        _reopen_notes(caller, subject, found)
    found.created_at = timezone.now()
    reopened = _record(caller, found, "contradiction.reopen", "", None)
    if not reopened.is_open:
        raise _overtaken()
    return reopened


def _plan_for_notes(
    caller: Caller, found: Contradiction, resolution: str, text: Any, now: datetime
) -> Plan:
    first, second = found.first, found.second
    if not (first and second):
        return Plan([])
    if resolution == Resolution.KEEP_BOTH:
        unlinked = [Change(Action.LINK, it.id) for it in (first, second) if it.revised_by_id]
        return Plan([], unlinked)
    if resolution != Resolution.WRITE_NEW:
        kept, lost = (first, second) if resolution == Resolution.KEEP_FIRST else (second, first)
        return Plan([], [Change(Action.SUPERSEDE, lost.id, None, kept.id, until=kept.valid_from)])
    if not (isinstance(text, str) and text.strip()):
        raise Invalid("'new' is the text of the note that replaces both.", field="new")
    said = written(caller, text=text, kind=second.kind, metadata=first.metadata | second.metadata)
    said = replace(said, said_at=now, replaces=(first.id, second.id))
    return plan(found.subject.agent, found.subject, [said])


def _reopen_notes(caller: Caller, subject: Subject, found: Any) -> None:
    sides = (found.first, found.second)
    lost = [side for side in sides if side.status == Note.Status.SUPERSEDED]
    winners = {side.superseded_by for side in lost}
    changes = [Change(Action.RESTORE, side.id) for side in lost]
    for winner in winners.difference(sides):
        if found.resolution != Resolution.WRITE_NEW or not winner:
            raise _overtaken()
        if winner.last_said_at != found.resolved_at or winner.status == Note.Status.SUPERSEDED:
            raise _overtaken()
        if winner.said_at == found.resolved_at:
            changes.insert(0, Change(Action.RETIRE, winner.id))
    make(caller, subject, changes)


def _settle_field(
    caller: Caller, subject: Subject, said: FieldChange, resolution: str, value: Any, now: datetime
) -> None:
    row = subject.values.get(id=said.value_id)
    if resolution == Resolution.KEEP_BOTH and not isinstance(said.new, list):
        raise Refused("This field holds one value. Keep one of the two, or write a new one.")
    if resolution != Resolution.KEEP_FIRST:
        check_may_learn(subject)
        if resolution != Resolution.WRITE_NEW:
            # What was said only added to a list, so keeping it takes nothing away.
            value = [*items(row.value), *said.stated] if isinstance(said.new, list) else said.new
        value = profiles.checked(held_schema(subject.agent).field(row.name), value)
        origin = profiles.Origin(caller.kind, "A contradiction was resolved.", now)
        profiles.put(caller, row, value, origin)
    follow_correction(caller, row, now)


def _reopen_field(
    caller: Caller, subject: Subject, said: FieldChange, resolved_at: datetime
) -> None:
    row = subject.values.get(id=said.value_id)
    if row.said_at > resolved_at or row.history.filter(contradictions__resolution="").exists():
        raise _overtaken()
    value = profiles.checked(held_schema(subject.agent).field(row.name), said.old)
    origin = profiles.Origin(Source.USER, "A contradiction was reopened.")
    profiles.put(caller, row, value, origin)
    tied = {tie.note for tie in fields.ties(subject) if tie.row == row}
    lost = [it.id for it in tied if it.valid_until == resolved_at and not it.superseded_by_id]
    make(caller, subject, [Change(Action.RESTORE, it) for it in sorted(lost)], with_values=False)


def _overtaken() -> Conflict:
    return Conflict("A side has changed since this was resolved, so it cannot be reopened.")


def _current(caller: Caller, contradiction: Contradiction) -> Any:
    return access.one(selectors.contradictions(caller), id=contradiction.id)


def _record(
    caller: Caller, found: Contradiction, event: str, resolution: str, at: datetime | None
) -> Any:
    found.resolution, found.resolved_at = resolution, at
    found.save(update_fields=["resolution", "resolved_at", "created_at"])
    ids = filter(None, [found.id, found.first_id, found.second_id])
    audit.changed(caller, event, ids, agent_id=found.subject.agent_id, subject_id=found.subject_id)
    return _current(caller, found)
