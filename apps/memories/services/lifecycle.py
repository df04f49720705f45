"""The steps in a note's life. Each keeps its history, the index and the audit log in step.

The caller must hold the subject's lock, and must have checked the content and the user's pause.
"""

from collections.abc import Callable
from datetime import datetime
from typing import Any

from django.utils import timezone

from apps.audit import services as audit
from apps.index import services as index
from apps.memories import indexing, wording
from apps.memories.models import Evidence, Note, Revision
from apps.memories.signals import retirement_changed
from apps.workspaces.callers import Caller

_STATUS_EVENTS: dict[str, tuple[str, str]] = {
    Note.Status.ACTIVE: (Revision.Event.REACTIVATED, "note.reactivate"),
    Note.Status.RETIRED: (Revision.Event.RETIRED, "note.retire"),
    Note.Status.SUPERSEDED: (Revision.Event.SUPERSEDED, "note.supersede"),
}


def add_note(caller: Caller, note: Note, evidence: Evidence | None = None) -> Note:
    """Save a new note, given unsaved with its subject, text and source."""
    note.title = note.title or wording.title_for(note.text)
    note.text_digest = wording.digest(note.text)
    note.last_said_at, note.author_id = note.said_at, caller.id
    note.save(force_insert=True)
    _attach(note, evidence)
    _record(caller, note, Revision.Event.CREATED)
    _audit(audit.stored, caller, "note.store", note)
    return note


def confirm(caller: Caller, note: Note, evidence: Evidence | None = None) -> None:
    """It was said again: trust it more, and keep it longer."""
    note.confirmations += 1
    note.renewed_at = timezone.now()
    note.last_said_at = max(note.last_said_at, evidence.said_at if evidence else note.renewed_at)
    note.save(update_fields=["confirmations", "renewed_at", "last_said_at"])
    _attach(note, evidence)
    index.amend(note.subject_id, [note.id], at=note.last_said_at)
    _audit(audit.changed, caller, "note.confirm", note)


def reword(caller: Caller, note: Note, evidence: Evidence | None = None, **changes: Any) -> None:
    """Change a note in place. A new text counts as newly stated."""
    if changes.get("text", note.text) != note.text:
        note.title = wording.title_for(changes["text"])
        note.text_digest = wording.digest(changes["text"])
        note.said_at = evidence.said_at if evidence else timezone.now()
        note.last_said_at, note.renewed_at = max(note.last_said_at, note.said_at), timezone.now()
        note.slot = note.value = ""
    if "pinned" in changes:  # or it would expire the moment it is unpinned
        note.renewed_at = timezone.now()
    for name, value in changes.items():
        setattr(note, name, value)
    note.title = note.title or wording.title_for(note.text)
    _save(note)
    _attach(note, evidence)
    _record(caller, note, Revision.Event.EDITED)
    _audit(audit.changed, caller, "note.edit", note)


def set_status(
    caller: Caller,
    note: Note,
    status: str,
    *,
    successor: Note | None = None,
    valid_until: datetime | None = None,
    merged: bool = False,
) -> None:
    """Retire, reactivate or supersede. A fact that simply ended is superseded by nothing."""
    concerns_retirement = {note.status, status} == {Note.Status.ACTIVE, Note.Status.RETIRED}
    if note.pinned and status == Note.Status.SUPERSEDED:  # the pin follows the fact
        note.pinned = False
        if successor:
            successor.pinned = True
            successor.save(update_fields=["pinned"])
    note.status, note.superseded_by = status, successor
    note.valid_until, note.merged = valid_until, merged
    _save(note)
    event, audited_as = _STATUS_EVENTS[status]
    _record(caller, note, event)
    _audit(audit.changed, caller, audited_as, note)
    if concerns_retirement:
        retirement_changed.send(Note, caller=caller, note=note)


def supersede(caller: Caller, old: Note, successor: Note | None, ended: datetime) -> None:
    until = max(ended, old.valid_from)
    set_status(caller, old, Note.Status.SUPERSEDED, successor=successor, valid_until=until)


def _save(note: Note) -> None:
    note.version += 1
    note.updated_at = timezone.now()
    # Recall counts use without the subject's lock, so those columns are not ours to write.
    use = {"id", "recall_count", "last_recalled_at", "citation_count", "last_cited_at"}
    note.save(update_fields=[f.name for f in Note._meta.fields if f.name not in use])


def _attach(note: Note, evidence: Evidence | None) -> None:
    if evidence:
        evidence.note = note
        evidence.save(force_insert=True)


def _record(caller: Caller, note: Note, event: str) -> None:
    note.history.create(event=event, text=note.text, actor_kind=caller.kind, actor_id=caller.id)
    indexing.put(note)


def _audit(log: Callable[..., None], caller: Caller, event: str, note: Note) -> None:
    log(caller, event, [note.id], agent_id=note.subject.agent_id, subject_id=note.subject_id)
