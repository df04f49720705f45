"""Gives a linked identity a subject of its own again, with what came through it."""

from contextlib import suppress
from datetime import datetime
from typing import Any

from django.db.models import Q

from apps.conversations.models import Feedback, Message
from apps.core.errors import Problem
from apps.index import services as index
from apps.jobs.models import Job
from apps.knowledge.models import Passage
from apps.memories.models import Contradiction, Evidence, Note
from apps.memories.services import mend_after_erasure
from apps.memories.services.fields import says
from apps.memories.services.summaries import withdraw_summaries
from apps.privacy import tables
from apps.privacy.erasure import Erasure
from apps.privacy.services.joining import IN_A_THREAD
from apps.privacy.services.notes import delete_notes
from apps.privacy.services.rebuilding import rebuild
from apps.schemas.fields import items
from apps.schemas.models import FieldChange, FieldValue, Source
from apps.schemas.selectors import schema_of
from apps.schemas.services.values import checked
from apps.workspaces.callers import Caller
from apps.workspaces.identities import Identity
from apps.workspaces.models import Attributed, LinkedIdentity, Subject

Event = FieldChange.Event


def part(caller: Caller, subject: Subject, link: LinkedIdentity) -> Subject:
    """The caller holds the subject's lock."""
    own = Subject.objects.create(
        standing=Identity.of(subject, link).as_named.standing,
        **{it: getattr(link, it) for it in ("id", "channel", "external_id", "digest", "speaker")},
        **{it: getattr(subject, it) for it in ("agent", "subscriber", "last_seen_at")},
    )
    withdraw_summaries(subject)
    theirs = subject.notes.filter(via=own.id)
    mixed = Q(id__in=theirs, predecessors__in=subject.notes.exclude(via=own.id).filter(merged=True))
    mixed |= ~Q(id__in=theirs) & Q(predecessors__in=theirs.filter(merged=True))
    merges = subject.notes.filter(mixed, source=Note.Source.MERGED)
    delete_notes(Erasure(caller), subject, list(merges.values_list("id", flat=True)))
    _part_values(subject, own, link.created_at)
    link.delete()
    for model in tables.with_a_subject():
        rows = model._base_manager.filter(subject=subject)
        if issubclass(model, Attributed):
            rows.filter(via=own.id).update(subject=own, via=None)
    passages = Passage.objects.filter(document__subject=own)
    for rows in (own.notes, own.messages, passages):
        index.move(subject.id, own.id, list(rows.order_by("id").values_list("id", flat=True)))
    for each in (subject, own):
        _part_threads(each)
    _hand_over_the_rest(subject, own)
    notes = {each: list(each.notes.order_by("-last_said_at")) for each in (subject, own)}
    for each, other in ((subject, own), (own, subject)):
        _cut_ties(each, other)
        gone = {note.id for note in notes[other]}
        left = [note for note in notes[each] if note.superseded_by_id in gone]
        mend_after_erasure(caller, each, notes[other], left)
        rebuild(caller, each)
    return own


def _part_threads(subject: Subject) -> None:
    """What they said in the other's thread gets a thread of its own, under the same name."""
    kept = ("throwaway", "replies_confined", "length", "last_active_at")
    for model in IN_A_THREAD:
        astray = model.objects.filter(subject=subject).exclude(thread__subject=subject)
        while row := astray.select_related("thread").first():
            shared: Any = row.thread
            like_it = {"via": row.via} | {name: getattr(shared, name) for name in kept}
            thread, _ = subject.threads.get_or_create(name=shared.name, defaults=like_it)
            moving = astray.filter(thread=shared)
            if model is Message:
                index.remove(subject.id, moving.values_list("id", flat=True))
            moving.update(thread=thread)
            shared.owner_name = ""
            shared.save(update_fields=["owner_name"])


def _hand_over_the_rest(subject: Subject, own: Subject) -> None:
    """The rows that follow a message, a note or a value."""
    subject.open_requests.filter(message__subject=own).update(subject=own)
    is_theirs = Q(first__subject=own, second__subject=own) | Q(change__value__subject=own)
    subject.contradictions.filter(is_theirs).update(subject=own)
    touched = Q(steps__sources__note__subject=own) | Q(steps__result__subject=own)
    subject.curation_runs.filter(touched).delete()
    threads = [str(id_) for id_ in own.threads.values_list("id", flat=True)]
    jobs = Q(payload__thread_id__in=threads) | Q(id__in=own.attachments.values("job_id"))
    Job.objects.filter(jobs, subject_id=subject.id).update(subject_id=own.id)


def _cut_ties(subject: Subject, other: Subject) -> None:
    subject.notes.filter(revised_by__subject=other).update(revised_by=None)
    subject.notes.filter(lesson_of__subject=other).update(lesson_of=None)
    subject.contradictions.filter(Q(first__subject=other) | Q(second__subject=other)).delete()
    quotes_them = Q(message__subject=other) | Q(feedback__subject=other)
    Evidence.objects.filter(quotes_them, note__subject=subject).delete()
    FieldChange.objects.filter(quotes_them, value__subject=subject).delete()
    Feedback.objects.filter(subject=subject, message__subject=other).update(message=None)


def _part_values(subject: Subject, own: Subject, linked_at: datetime) -> None:
    """A field that both have set is worked out again for each, from their steps in its history."""
    for row in subject.values.filter(history__via=own.id).distinct():
        history = list(row.history.all())
        if all(step.via == own.id for step in history):
            FieldValue.objects.filter(id=row.id).update(subject=own)
            continue
        Contradiction.objects.filter(change__value=row).delete()
        # What memoryhub itself changed while they were linked concerns both.
        common = [it for it in history if it.source == Source.SYSTEM and it.reason and not it.via]
        common = [it for it in common if it.created_at > linked_at]
        theirs = FieldValue(subject=own, name=row.name, renewed_at=row.renewed_at)
        _replay(theirs, [it for it in history if it.via == own.id or it in common], common)
        _replay(row, [it for it in history if it.via != own.id], common)
        FieldChange.objects.filter(id__in=[it.id for it in common]).delete()
    FieldChange.objects.filter(value__subject=own).update(via=None)


def _replay(row: FieldValue, history: list[FieldChange], common: list[FieldChange]) -> None:
    """Each step is rewritten to hold only this side's values."""
    stated: list[Any] = []
    value, steps = None, [it for it in history if it not in common]
    for step in history:
        if step in common:
            held = [it for it in items(value) if it not in items(step.old) or it in items(step.new)]
            held += [it for it in items(step.new) if it in stated and it not in held]
            is_list = isinstance(step.old or step.new, list)
            value = (held or None) if is_list else next(iter(held), None)
            continue
        step.old, step.new = value, _after(value, step)
        if step.event != Event.DISPUTED or row.source != Source.USER:
            value, row.source, stated = step.new, step.source, [*stated, *items(step.new)]
            row.said_at = row.last_said_at = step.said_at
    if not steps:
        FieldValue.objects.filter(id=row.id).delete()
        return
    row.value = None
    with suppress(Problem):  # the field may have changed its type, or left the schema
        row.value = checked(schema_of(row.subject.agent).field(row.name), value)
    row.save()
    for step in steps:
        step.value = row
    FieldChange.objects.bulk_update(steps, ["value", "old", "new"])


def _after(value: Any, step: FieldChange) -> Any:
    """Of a list, a step owns only the items that it added or that its quote names."""
    if not isinstance(step.new, list):
        return step.new
    is_repeat = step.event == Event.CONFIRMED and not step.quote
    said = [it for it in step.new if is_repeat or it not in items(step.old) or says(step.quote, it)]
    kept = [it for it in items(value) if it in step.new or it not in items(step.old)]
    return list(dict.fromkeys([*kept, *said])) or None
