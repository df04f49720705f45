"""What changes do to the known notes, worked out with no table."""

from collections.abc import Collection, Iterable
from dataclasses import replace
from uuid import UUID

from apps.memories.statements import ACTIVE, RETIRED, SUPERSEDED, Action, Change, Known

Notes = dict[UUID, Known]


def undo(gone: Collection[Known], left: Iterable[Known]) -> list[Change]:
    """What puts right the notes that were superseded by, or merged into, notes that are erased."""
    erased, changes = {note.id: note for note in gone}, []
    for note in left:
        if note.successor not in erased:
            continue
        last = erased[note.successor]
        for _ in erased:  # bounded, as imported links could run in a circle
            last = erased.get(last.successor or last.id, last)
        if last.status == SUPERSEDED:
            heir = None if last.successor in erased else last.successor
            until = note.until or last.until
            changes.append(Change(Action.SUPERSEDE, note.id, other_id=heir, until=until))
        else:
            was_retired_in_it = last.status == RETIRED and note.until is None
            changes.append(Change(Action.RETIRE if was_retired_in_it else Action.RESTORE, note.id))
    return changes


def after(known: Iterable[Known], changes: Iterable[Change]) -> list[Known]:
    """The notes as they stand once the changes are made."""
    notes = {note.id: note for note in known}
    for change in changes:
        apply(notes, change)
    return list(notes.values())


def apply(notes: Notes, change: Change) -> None:
    said, note = change.said, notes.get(change.note_id)
    match change.action:
        case Action.ADD | Action.ADD_AS_HISTORY if said:
            status = SUPERSEDED if change.other_id else ACTIVE
            note = replace(
                Known.of(said), status=status, successor=change.other_id, until=change.until
            )
        case Action.CONFIRM if said and note:
            new = Known.of(said)
            note = replace(
                note,
                said_at=min(note.said_at, new.said_at),
                last_said_at=max(note.last_said_at, new.said_at),
                valid_from=min(note.valid_from, new.valid_from),
                key=new.key or note.key,
                metadata={**note.metadata, **new.metadata},
                source_ids=note.source_ids | new.source_ids,
            )
        case Action.REWORD if said and note:
            kept = {"kind": note.kind, "key": note.key, "metadata": note.metadata}
            new = Known.of(replace(said, details={**kept, **said.details}, id=note.id))
            note = replace(new, status=note.status, until=note.until)
        case Action.SUPERSEDE if note:
            note = replace(note, status=SUPERSEDED, successor=change.other_id, until=change.until)
        case Action.LINK if note:
            note = replace(note, reviser=change.other_id)
        case Action.RETIRE if note:
            note = replace(note, status=RETIRED, successor=None)
        case Action.RESTORE:
            parts = notes[change.other_id].parts if change.other_id else ()
            if note := note or next((it for it in parts if it.id == change.note_id), None):
                note = replace(note, status=ACTIVE, successor=None, until=None)
    if note:
        notes[note.id] = note
