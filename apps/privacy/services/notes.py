"""Deletes notes and mends what was merged from them or superseded by them.

The caller must hold the subject's lock.
"""

from collections.abc import Collection, Iterable
from uuid import UUID

from django.db.models import Exists, OuterRef, Q, QuerySet

from apps.conversations.models import Thread
from apps.memories.models import Evidence, Note
from apps.memories.services import mend_after_erasure
from apps.privacy.erasure import Erasure
from apps.workspaces.models import Subject

_LEARNED = (
    *(Note.Source.EXTRACTED, Note.Source.REQUESTED, Note.Source.TAUGHT),
    *(Note.Source.REVIEW, Note.Source.TOOL),
)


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


def with_merges(subject: Subject, ids: Collection[UUID]) -> dict[UUID, Note]:
    going: dict[UUID, Note] = {}
    new = list(subject.notes.filter(id__in=ids))
    while new:
        going |= {note.id: note for note in new}
        merges = [note.superseded_by_id for note in new if note.merged and note.superseded_by_id]
        new = list(
            subject.notes.filter(id__in=merges, source=Note.Source.MERGED).exclude(id__in=going)
        )
    return going


def delete_notes(erasure: Erasure, subject: Subject, ids: Collection[UUID]) -> None:
    """A merge that drew on one of them goes too, and its other sources take its place."""
    going = with_merges(subject, ids)
    left = list(subject.notes.filter(superseded_by__in=going).exclude(id__in=going))
    erasure.traces.texts += [note.text for note in going.values()]
    erasure.delete(subject.notes.filter(id__in=going), index_scope=subject.id)
    mend_after_erasure(erasure.caller, subject, going.values(), left)


def learned_only_in(thread: Thread) -> QuerySet[Note]:
    evidence = Evidence.objects.filter(note=OuterRef("id"))
    said_there = said_in(thread)
    only_there = Exists(evidence.filter(said_there)) & ~Exists(evidence.exclude(said_there))
    notes = Note.objects.filter(subject_id=thread.subject_id)
    return notes.filter(Q(only_there, source__in=_LEARNED) | Q(lesson_of=thread))


def delete_learned_in(erasure: Erasure, subject: Subject, thread: Thread) -> None:
    """Delete a thread's quotes, and the notes that rest on nothing else."""
    delete_notes(erasure, subject, list(learned_only_in(thread).values_list("id", flat=True)))
    erasure.delete(Evidence.objects.filter(said_in(thread), note__subject=subject))


def said_in(thread: Thread) -> Q:
    return Q(message__thread=thread) | Q(feedback__thread=thread)
