"""Notes as people and programs write them."""

from typing import Any

from django.db import transaction

from apps.core.errors import Conflict, Invalid
from apps.language import storable
from apps.memories import wording
from apps.memories.models import Note
from apps.memories.services.lifecycle import add_note, confirm, reword, set_status
from apps.workspaces import access
from apps.workspaces.callers import Caller
from apps.workspaces.identities import Identity
from apps.workspaces.models import Subject
from apps.workspaces.services import check_may_learn, ensure_subject, lock_subject

EDITABLE = (
    "text",
    "title",
    "kind",
    "scope",
    "key",
    "entities",
    "catalog_objects",
    "metadata",
    "pinned",
)


@transaction.atomic
def write_note(
    caller: Caller, who: Identity, *, text: str, source: str = "", **details: Any
) -> tuple[Note, bool]:
    """The note, and whether it is new. The same key updates a note; the same text confirms it."""
    details = _checked({"text": text, **details})
    subject = ensure_subject(caller, who)
    check_may_learn(who)
    note = _existing(subject, details["text"], details.get("key", ""))
    if note is None:
        return add_note(
            caller, Note(subject=subject, source=source or caller.kind, **details)
        ), True
    if wording.digest(details["text"]) == note.text_digest:
        confirm(caller, note)
        if not details.get("key"):
            details.pop("text")
            details.pop("key", None)
    if changes := _differences(note, details):
        reword(caller, note, **changes)
    if note.status == Note.Status.RETIRED:
        set_status(caller, note, Note.Status.ACTIVE)
    return note, False


@transaction.atomic
def edit_note(caller: Caller, note: Note, **changes: Any) -> Note:
    changes = _checked(changes)
    note = _locked(caller, note)
    if note.status == Note.Status.SUPERSEDED:
        raise Conflict("A superseded note is history. Edit the note that replaced it.")
    if changes := _differences(note, changes):
        _check_unique(note, changes.get("text", note.text), changes.get("key", note.key))
        reword(caller, note, **changes)
    return note


@transaction.atomic
def retire_note(caller: Caller, note: Note) -> Note:
    note = _locked(caller, note)
    if note.status == Note.Status.SUPERSEDED:
        raise Conflict("This note was superseded, so it is not served anyway.")
    if note.status == Note.Status.ACTIVE:
        set_status(caller, note, Note.Status.RETIRED)
    return note


@transaction.atomic
def reactivate_note(caller: Caller, note: Note) -> Note:
    note = _locked(caller, note)
    if note.status == Note.Status.SUPERSEDED:
        raise Conflict("This note was superseded. Only a retired note can be reactivated.")
    if note.status == Note.Status.RETIRED:
        _check_unique(note, note.text, note.key)
        set_status(caller, note, Note.Status.ACTIVE)
    return note


def _locked(caller: Caller, note: Note) -> Note:
    return access.one(lock_subject(caller, note.subject_id).notes.all(), id=note.id)


def _existing(subject: Subject, text: str, key: str) -> Note | None:
    current = subject.notes.exclude(status=Note.Status.SUPERSEDED).order_by("status", "id")
    if key and (keyed := current.filter(key=key).first()):
        return keyed
    same_text = current.filter(text_digest=wording.digest(text))
    return (same_text.filter(key="") if key else same_text).first()


def _differences(note: Note, details: dict[str, Any]) -> dict[str, Any]:
    return {name: value for name, value in details.items() if getattr(note, name) != value}


def _check_unique(note: Note, text: str, key: str) -> None:
    others = note.subject.notes.exclude(id=note.id).exclude(status=Note.Status.SUPERSEDED)
    if key and others.filter(key=key).exists():
        raise Conflict("Another of this user's notes has that key.", field="key")
    if others.filter(status=Note.Status.ACTIVE, text_digest=wording.digest(text), key=key).exists():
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
