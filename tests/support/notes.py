"""Puts notes into a chosen state, without asking the reader or the deciding function."""

from dataclasses import replace

from django.utils import timezone

from apps.memories.services import make, planning
from apps.memories.statements import Action, Change, Statement

_COLUMNS = ("title", "kind", "scope", "key", "entities", "metadata", "slot", "value", "pinned")


def add_note(caller, note, evidence=None):
    """Takes both unsaved."""
    details = {name: getattr(note, name) for name in _COLUMNS if getattr(note, name)}
    said = Statement(note.text, note.said_at, note.source, details=details, id=note.id)
    if evidence:
        source_id = evidence.message_id or evidence.feedback_id
        is_comment = bool(evidence.feedback_id)
        said = replace(said, quote=evidence.quote, source_id=source_id, is_comment=is_comment)
    prepared = planning.prepared_for(note.subject.agent, [planning.draft(said)])
    _make(caller, note, Change(Action.ADD, note.id, said, valid_from=note.valid_from), prepared)
    note._state.adding = False
    return note


def confirm(caller, note, message):
    said = Statement(note.text, message.at, quote=message.content, source_id=message.id)
    _make(caller, note, Change(Action.CONFIRM, note.id, said))


def supersede(caller, old, new=None, until=None, *, merged=False):
    until = None if merged else until or (new.said_at if new else timezone.now())
    _make(caller, old, Change(Action.SUPERSEDE, old.id, None, new and new.id, until=until))


def dispute(caller, one, other):
    _make(caller, one, Change(Action.DISPUTE, one.id, None, other.id))


def merge(caller, sources, text):
    said, subject = planning.merged(sources, text, duplicates=False), sources[0].subject
    make(caller, subject, [Change(Action.MERGE, said.id, said, valid_from=said.valid_from)])
    return subject.notes.get(id=said.id)


def _make(caller, note, change, prepared=None):
    subject = note.subject
    make(caller, subject, [change], prepared)
    note.refresh_from_db()
