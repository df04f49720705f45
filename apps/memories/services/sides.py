"""Keeps each note to the words of one identity, so that a wrong link can be taken back.

Where two linked identities meet in one note, the one's words stand behind it, merged into it.
"""

from copy import copy

from apps.core.ids import uuid7
from apps.memories.models import Note
from apps.memories.services.planning import draft
from apps.memories.statements import Statement

_WORDS = ("via", "source", "text", "title", "text_digest", "sense", "slot", "value")
_LABELS = ("entities", "catalog_objects", "metadata")


def echo(note: Note, said: Statement) -> Note:
    """The note for the quotes of an identity that only repeats another's."""
    own = draft(said)
    known = note.predecessors.filter(merged=True, via=said.via, text_digest=own.text_digest)
    if found := known.first():
        known.update(renewed_at=own.renewed_at)
        return found
    return _put_behind(note, own)


def hand_over(note: Note, said: Statement) -> None:
    """The note takes the statement's words, unsaved. A copy keeps what it said and had."""
    kept = copy(note)
    kept.id = uuid7()
    _put_behind(note, kept)
    note.evidence.update(note=kept)
    note.history.update(note=kept)
    note.predecessors.filter(via=kept.via).exclude(id=kept.id).update(superseded_by=kept)
    own = draft(said)
    for name in _WORDS if said.edits else (*_WORDS, *_LABELS):
        setattr(note, name, getattr(own, name))


def _put_behind(note: Note, other: Note) -> Note:
    other.subject_id, other.status, other.merged = note.subject_id, Note.Status.SUPERSEDED, True
    other.superseded_by, other.lesson_of, other.revised_by, other.pinned = note, None, None, False
    other.save(force_insert=True)
    return other
