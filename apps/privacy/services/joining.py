"""Moves one subject's memory into another's. The caller holds the locks of both."""

from datetime import UTC, datetime
from uuid import UUID

import orjson
from django.db.models import F, Q

from apps.conversations.models import Feedback, Message
from apps.core.registry import Owner
from apps.index import services as index
from apps.index.models import Entry
from apps.jobs.models import Job
from apps.knowledge.models import Document
from apps.memories import services as memories
from apps.memories.models import Note
from apps.memories.services.summaries import withdraw_summaries
from apps.memories.statements import Action, Change
from apps.privacy import tables
from apps.privacy.erasure import Erasure
from apps.privacy.services.rebuilding import rebuild, weigh_the_news
from apps.privacy.services.restoring import joined
from apps.schemas.models import Progress
from apps.workspaces.callers import Caller
from apps.workspaces.models import Attributed, Subject

IN_A_THREAD = (Message, Feedback, Document)


def absorb(caller: Caller, subject: Subject, other: Subject, via: UUID) -> None:
    """``other`` is deleted. Its rows are marked as having come through the identity ``via``."""
    for table in tables.owned_by(Owner.SUBJECT):
        if issubclass(table.model, Attributed):
            table.rows(other.id).filter(via=None).update(via=via)
    both_have_notes = subject.notes.exists() and other.notes.exists()
    for each, rest in ((subject, other), (other, subject)):
        withdraw_summaries(each, Q(thread=None) | Q(thread__name__in=rest.threads.values("name")))
    if other.threads.exists():
        subject.last_seen_at = max(subject.last_seen_at, other.last_seen_at)
        subject.save(update_fields=["last_seen_at"])
    _join_threads(subject, other)
    _join_notes(caller, subject, other)
    _join_values(subject, other)
    _join_progress(subject, other)
    for model in tables.with_a_subject():
        model._base_manager.filter(subject=other).update(subject=subject)
    for link in tables.shared_links_to(Subject):
        link.model._base_manager.filter(**{link.name: other}).update(**{link.name: subject})
    Job.objects.filter(subject_id=other.id).update(subject_id=subject.id)
    indexed = Entry.objects.filter(scope_id=other.id).order_by("id")
    index.move(other.id, subject.id, list(indexed.values_list("item_id", flat=True)))
    Erasure(caller).delete_owners(Owner.SUBJECT, [other.id])
    rebuild(caller, subject)
    if both_have_notes:
        weigh_the_news(subject, datetime.min.replace(tzinfo=UTC))


def take_in_returned(caller: Caller, subject: Subject) -> None:
    """After an undo: an identity that was erased with the subject may have started afresh."""
    for link in subject.linked.all():
        for other in subject.agent.subjects.filter(digest=link.digest).select_for_update():
            absorb(caller, subject, other, link.id)


def _join_threads(subject: Subject, other: Subject) -> None:
    """Two threads of one name become one, with the later behind the earlier."""
    for theirs in other.threads.filter(name__in=subject.threads.values("name")):
        pair = (theirs, subject.threads.get(name=theirs.name))
        first, second = sorted(pair, key=lambda thread: thread.last_active_at)
        index.remove(second.subject_id, second.messages.values_list("id", flat=True))
        taken = first.messages.exclude(external_id="").values("external_id")
        second.messages.filter(external_id__in=taken).update(external_id="")
        second.messages.update(thread=first, position=F("position") + first.length)
        for model in IN_A_THREAD:
            model.objects.filter(thread=second).update(thread=first)
        first.length, first.last_active_at = first.length + second.length, second.last_active_at
        first.throwaway |= second.throwaway
        first.replies_confined |= second.replies_confined
        first.save()
        second.delete()


def _join_notes(caller: Caller, subject: Subject, other: Subject) -> None:
    """Of two notes with one key or one text, the later stands for both."""
    ours = _by_place(subject)
    for place, theirs in _by_place(other).items():
        if place in ours:
            old, new = sorted((ours[place], theirs), key=_standing)
            until = None if old.text_digest == new.text_digest else new.last_said_at
            Note.objects.filter(id=new.id).update(pinned=new.pinned or old.pinned)
            change = Change(Action.SUPERSEDE, old.id, other_id=new.id, until=until)
            memories.make(caller, old.subject, [change], with_values=False)


def _by_place(subject: Subject) -> dict[object, Note]:
    return {
        it.key or (it.text_digest, orjson.dumps(it.metadata, option=orjson.OPT_SORT_KEYS)): it
        for it in subject.notes.exclude(status=Note.Status.SUPERSEDED)
        if it.key or it.status == Note.Status.ACTIVE
    }


def _standing(note: Note) -> tuple[bool, datetime]:
    return note.status == Note.Status.ACTIVE, note.last_said_at


def _join_values(subject: Subject, other: Subject) -> None:
    for theirs in other.values.filter(name__in=subject.values.values("name")):
        pair = (theirs, subject.values.get(name=theirs.name))
        old, new = sorted(pair, key=lambda row: (row.value is not None, row.last_said_at))
        old.history.update(value=new)
        new.value = joined(old.value, new.value)
        new.save(update_fields=["value"])
        old.delete()


def _join_progress(subject: Subject, other: Subject) -> None:
    latest = {}
    rows = Progress.objects.filter(subject__in=[subject, other])
    for row in rows.order_by("renewed_at"):
        latest[row.name if row.kind == Progress.Kind.GOAL else None] = row.id
    rows.exclude(id__in=latest.values()).delete()
