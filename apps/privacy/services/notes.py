"""Deletes notes and mends what was merged from them or superseded by them.

The caller must hold the subject's lock.
"""

from collections.abc import Collection, Iterable
from uuid import UUID

from django.db.models import Exists, OuterRef, Q, QuerySet

from apps.conversations.models import Thread
from apps.memories.models import Evidence, Note
from apps.memories.services import set_status
from apps.privacy.erasure import Erasure
from apps.workspaces.callers import Caller
from apps.workspaces.models import Subject

_LEARNED = (Note.Source.EXTRACTED, Note.Source.REQUESTED, Note.Source.REVIEW, Note.Source.TOOL)


def with_duplicates(subject: Subject, notes: Iterable[Note]) -> dict[UUID, Note]:
    """These notes, those merged into them, and those that they were found to repeat."""
    found: dict[UUID, Note] = {}
    new = list(notes)
    while new:
        found |= {note.id: note for note in new}
        sources = Q(merged=True, superseded_by__in=new)
        absorbers = Q(id__in=[note.superseded_by_id for note in new if note.merged])
        related = sources | (absorbers & ~Q(source=Note.Source.MERGED))
        new = list(subject.notes.filter(related).exclude(id__in=found))
    return found


def delete_notes(erasure: Erasure, subject: Subject, ids: Collection[UUID]) -> None:
    """A merge that drew on one of them goes too, and its other sources take its place."""
    going: dict[UUID, Note] = {}
    new = list(subject.notes.filter(id__in=ids))
    while new:
        going |= {note.id: note for note in new}
        merges = [note.superseded_by_id for note in new if note.merged and note.superseded_by_id]
        new = list(
            subject.notes.filter(id__in=merges, source=Note.Source.MERGED).exclude(id__in=going)
        )
    left = list(subject.notes.filter(superseded_by__in=going).exclude(id__in=going))
    erasure.traces.texts += [note.text for note in going.values()]
    erasure.delete(subject.notes.filter(id__in=going), index_scope=subject.id)
    for note in left:
        last = going[note.superseded_by_id]  # type: ignore[index]
        for _ in going:  # bounded, as imported links could run in a circle
            if last.superseded_by_id in going:
                last = going[last.superseded_by_id]
        if note.merged:
            _take_place(erasure.caller, note, last)
        elif last.superseded_by_id not in going:
            subject.notes.filter(id=note.id).update(superseded_by=last.superseded_by_id)


def learned_only_in(thread: Thread) -> QuerySet[Note]:
    evidence = Evidence.objects.filter(note=OuterRef("id"))
    said_there = _said_in(thread)
    only_there = Exists(evidence.filter(said_there)) & ~Exists(evidence.exclude(said_there))
    notes = Note.objects.filter(subject_id=thread.subject_id)
    return notes.filter(Q(only_there, source__in=_LEARNED) | Q(lesson_of=thread))


def delete_learned_in(erasure: Erasure, subject: Subject, thread: Thread) -> None:
    """Delete a thread's quotes, and the notes that rest on nothing else."""
    delete_notes(erasure, subject, list(learned_only_in(thread).values_list("id", flat=True)))
    erasure.delete(Evidence.objects.filter(_said_in(thread), note__subject=subject))


def _said_in(thread: Thread) -> Q:
    return Q(message__thread=thread) | Q(feedback__thread=thread)


def _take_place(caller: Caller, source: Note, merge: Note) -> None:
    notes = source.subject.notes
    current = notes.exclude(status=Note.Status.SUPERSEDED)
    same = Q(key=source.key) if source.key else Q(key="", text_digest=source.text_digest)
    if merge.status == Note.Status.SUPERSEDED:
        successor = (
            notes.filter(id=merge.superseded_by_id).first() if merge.superseded_by_id else None
        )
        set_status(
            caller,
            source,
            merge.status,
            successor=successor,
            valid_until=merge.valid_until,
            merged=merge.merged and successor is not None,
        )
    elif written_since := current.filter(same).first():
        set_status(caller, source, Note.Status.SUPERSEDED, successor=written_since, merged=True)
    else:
        source.renewed_at = max(source.renewed_at, merge.renewed_at)
        set_status(caller, source, merge.status)
