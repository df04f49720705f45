"""Notes as people and programs write them. Each call plans, then locks, then commits."""

from collections.abc import Collection, Sequence
from copy import copy
from dataclasses import replace
from datetime import datetime
from typing import Any

from django.db import transaction
from django.utils import timezone

from apps.core.errors import Conflict, Invalid
from apps.language import storable
from apps.memories import effects, wording
from apps.memories.models import Note
from apps.memories.services import fields
from apps.memories.services.committing import commit, make, standing_for
from apps.memories.services.planning import Plan, as_known, plan, prepared_for
from apps.memories.statements import Action, Change, Statement
from apps.schemas.models import FieldValue
from apps.workspaces import access
from apps.workspaces.callers import Ability, Caller
from apps.workspaces.identities import Identity
from apps.workspaces.models import Subject
from apps.workspaces.services import check_may_learn, ensure_subject, lock_subject

EDITABLE = (
    *("text", "title", "kind", "scope", "key"),
    *("entities", "catalog_objects", "metadata", "pinned"),
)
_NEW = (Action.ADD, Action.ADD_AS_HISTORY)
OWN_ACTIONS = (*_NEW, Action.CONFIRM, Action.REWORD, Action.SKIP)


def write_note(caller: Caller, who: Identity, **details: Any) -> tuple[Note, bool]:
    """The note, and whether it is new. The same key updates a note; the same text confirms it."""
    return write_notes(caller, who, [written(caller, **details)])[0]


def written(
    caller: Caller, *, text: str, source: str = "", raw: bool = False, **details: Any
) -> Statement:
    """What a caller writes now, checked."""
    details = _checked({"text": text, **details})
    if not details.get("key"):
        details.pop("key", None)
    text, source = details.pop("text"), source or caller.kind
    return Statement(text, timezone.now(), source, details=details, raw=raw)


def write_notes(
    caller: Caller, who: Identity, statements: Sequence[Statement], *, embed: bool = True
) -> list[tuple[Note, bool]]:
    """All of them or none."""
    caller.require(Ability.WRITE_MEMORY)
    statements = [replace(said, via=who.via) for said in statements]
    planned = plan(who.agent, access.find_subject(caller, who), statements, embed=embed)
    with transaction.atomic():
        subject = ensure_subject(caller, who)
        check_may_learn(who)
        done = [it for it in commit(caller, subject, planned) if it.action in OWN_ACTIONS]
        own = {change.said.id: change for change in reversed(done) if change.said}
        changes = [own[said.id] for said in statements]
        notes = subject.notes.in_bulk([change.note_id for change in changes])
    return [(notes[change.note_id], change.action in _NEW) for change in changes]


def edit_note(caller: Caller, note: Note, *, source: str = "", **changes: Any) -> Note:
    """New words are credited to the editor, and count as newly stated."""
    caller.require(Ability.WRITE_MEMORY)
    changes, subject = _checked(changes), note.subject
    if wording.digest(changes.get("text", note.text)) == note.text_digest:
        planned = Plan([], [Change(Action.AMEND, note.id, details=changes)])
    else:
        details = {name: value for name, value in changes.items() if name != "text"}
        now, source = timezone.now(), source or caller.kind
        said = Statement(
            changes["text"],
            now,
            source,
            details=details,
            edits=note.id,
            via=(caller.pin or note).via,
        )
        planned = plan(subject.agent, subject, [said], embed=False)
    planned.prepared = prepared_for(subject.agent, [_edited(note, changes)])
    with transaction.atomic():
        current = _locked(caller, note)
        if current.status == Note.Status.SUPERSEDED:
            raise Conflict("A superseded note is history. Edit the note that replaced it.")
        if not planned.statements and "text" in changes and current.text_digest != note.text_digest:
            raise Conflict("Someone else has just edited this note. Read it again.")
        _check_unique(_edited(current, changes))
        commit(caller, current.subject, planned)
        return current.subject.notes.get(id=note.id)


@transaction.atomic
def retire_note(caller: Caller, note: Note) -> Note:
    note = _locked(caller, note)
    if note.status == Note.Status.SUPERSEDED:
        raise Conflict("This note was superseded, so it is not served anyway.")
    if note.status == Note.Status.ACTIVE:
        make(caller, note.subject, [Change(Action.RETIRE, note.id)])
    return note.subject.notes.get(id=note.id)


def reactivate_note(caller: Caller, note: Note) -> Note:
    prepared = prepared_for(note.subject.agent, [note])
    with transaction.atomic():
        note = _locked(caller, note)
        if note.status == Note.Status.SUPERSEDED:
            raise Conflict("This note was superseded. Only a retired note can be reactivated.")
        if note.status == Note.Status.RETIRED:
            _check_unique(note)
            make(caller, note.subject, [Change(Action.RESTORE, note.id)], prepared)
        return note.subject.notes.get(id=note.id)


def mend_after_erasure(
    caller: Caller, subject: Subject, erased: Collection[Note], left: Collection[Note]
) -> None:
    """Notes that erased ones had replaced, or had been merged from, hold again.

    Pass both as they were read before the erasure, and hold the subject's lock.
    """
    heirs = {note.id: note for note in erased}
    successors = {note.id: heirs[note.superseded_by_id] for note in left if note.superseded_by_id}
    changes = []
    for change in effects.undo(list(map(as_known, erased)), map(as_known, left)):
        heir = successors[change.note_id]
        changes.append(
            replace(change, details={"renewed_at": heir.renewed_at, "pinned": heir.pinned})
        )
    make(caller, subject, changes)


def follow_correction(caller: Caller, row: FieldValue, at: datetime, **_: Any) -> None:
    """Someone has set a field, so a note that gave it another value becomes history."""
    losers = [Change(Action.SUPERSEDE, it, until=at) for it in sorted(fields.contradicted_by(row))]
    make(caller, row.subject, losers, with_values=False)


def _locked(caller: Caller, note: Note) -> Note:
    return access.one(lock_subject(caller, note.subject_id).notes.all(), id=note.id)


def _edited(note: Note, changes: dict[str, Any]) -> Note:
    edited = copy(note)
    if changes.get("text", note.text) != note.text:
        edited.title = wording.title_for(changes["text"])
    vars(edited).update(changes)
    return edited


def _check_unique(note: Note) -> None:
    if not standing_for(note):
        return
    if note.key:
        raise Conflict("Another of this user's notes has that key.", field="key")
    raise Conflict("Another active note of this user says the same.", field="text")


def _checked(details: dict[str, Any]) -> dict[str, Any]:
    for name, value in details.items():
        if name not in EDITABLE:
            raise Invalid(f"A note has no '{name}' to set.", field=name)
        storable.check_value(value, name)
    if "text" in details:
        details = {**details, "text": details["text"].strip()}
    given = {name for name, value in details.items() if value or name != "title"}
    Note(**details).clean_fields(exclude={field.name for field in Note._meta.fields} - given)
    return details
