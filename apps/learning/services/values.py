"""Keeps a learned profile value in step with the note that was learned from the same words.

The caller must hold the subject's lock. A value that someone wrote is never touched.
"""

from contextlib import suppress
from datetime import datetime
from typing import Any

from apps.core.errors import Problem
from apps.language.terms import terms
from apps.memories.models import Note
from apps.privacy.services.profiles import items, stated_by
from apps.privacy.services.trail import Trail
from apps.schemas.models import FieldValue, Source
from apps.schemas.services import values as profiles
from apps.schemas.services.locking import held_schema
from apps.workspaces.callers import Caller


def follow_retirement(caller: Caller, note: Note, **_: Any) -> None:
    if not note.subject.values.filter(source=Source.EXTRACTED).exists():
        return
    schema = held_schema(note.subject.agent)
    trail = Trail(note.subject)
    trail.add_notes([note])
    for row, found in trail.values_alike():
        if row.source != Source.EXTRACTED or row.name not in schema.by_name:
            continue
        held, is_list = items(row.value), schema.by_name[row.name].type == "list"
        if note.status == Note.Status.RETIRED:
            reason = "Its note was retired."
            now = [item for item in held if item not in found or not _was_learned(row, item)]
        else:
            reason = "Its note was reactivated."
            now = held + [item for item in _withdrawn(row, is_list=is_list) if item in found]
        if now != held:
            with suppress(Problem):  # the field has changed since, and no longer takes it
                given = now if is_list else next(iter(now), None)
                value = profiles.checked(schema.by_name[row.name], given)
                profiles.amend_value(caller, row, value, reason)


def end_with(caller: Caller, note: Note, at: datetime, *, still_true: str = "") -> None:
    """A note's words no longer hold, and neither does a value that they gave."""
    said, kept = set(terms(note.text)), set(terms(still_true))

    def is_over(item: str) -> bool:
        return set(terms(item)) <= said and not set(terms(item)) <= kept

    origin = profiles.Origin(said_at=at, reason="Its note no longer holds.")
    sources = note.evidence.exclude(message=None).values("message")
    for row in note.subject.values.filter(history__message__in=sources).distinct():
        profiles.end_value(caller, row, is_over, origin)


def _was_learned(row: FieldValue, item: Any) -> bool:
    """A list may also hold items that someone wrote."""
    written = (it for it in row.history.all() if it.source not in (Source.EXTRACTED, Source.SYSTEM))
    return not any(item in stated_by(change) for change in written)


def _withdrawn(row: FieldValue, *, is_list: bool) -> list[Any]:
    """What a retirement took out, unless something said or written since has settled it."""
    withdrawn: list[Any] = []
    for change in sorted(row.history.all(), key=lambda it: it.id):
        old, new = items(change.old), items(change.new)
        if change.event in (change.Event.SET, change.Event.CLEARED):
            withdrawn = [item for item in withdrawn if is_list and item not in new]
            if change.source == Source.SYSTEM:
                withdrawn += [item for item in old if item not in new]
    return withdrawn
