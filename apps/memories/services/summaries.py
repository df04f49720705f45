"""A summary goes the moment that one of its sources changes, and is then written again."""

from collections.abc import Collection
from datetime import datetime, timedelta
from uuid import UUID

from django.db.models import Q
from django.utils import timezone

from apps.audit import services as audit
from apps.memories.models import Evidence, Summary
from apps.workspaces.callers import Caller
from apps.workspaces.models import Subject


def put_summary(caller: Caller, subject: Subject, summary: Summary) -> None:
    """The caller holds the subject's lock, and has checked that the sources still stand."""
    subject.summaries.filter(Q(thread_id=summary.thread_id)).delete()
    summary.save(force_insert=True)
    audit.stored(
        caller, "summary.store", [summary.id], agent_id=subject.agent_id, subject_id=subject.id
    )


def withdraw_summaries(subject: Subject, which: Q | None = None, *, wait: int = 0) -> int:
    """The caller holds the subject's lock, and audits the change that brought this about."""
    gone = subject.summaries.filter(which or Q())
    if thread_ids := list(gone.values_list("thread_id", flat=True)):
        gone.delete()
        summarise_at(subject, thread_ids, timezone.now() + timedelta(minutes=wait))
    return len(thread_ids)


def withdraw_summaries_of(subject: Subject, note_ids: Collection[UUID], *, in_talk: bool) -> None:
    """The user's own, and those of the threads in which these notes were said.

    While the user is talking, more changes are likely, so writing them again waits for a pause.
    """
    merged_in = Q(note__merged=True, note__superseded_by__in=note_ids)
    said = Evidence.objects.filter(Q(note__in=note_ids) | merged_in)
    which = Q(thread=None) | Q(thread__in=said.values("message__thread"))
    withdraw_summaries(subject, which, wait=subject.agent.review_idle_minutes if in_talk else 0)


def summarise_at(subject: Subject, thread_ids: Collection[UUID | None], moment: datetime) -> None:
    """A thread's review writes its summary and the user's, for which None stands."""
    threads, ids = subject.threads.filter(throwaway=False), {it for it in thread_ids if it}
    ids = ids or set(threads.order_by("-last_active_at").values_list("id", flat=True)[:1])
    threads.filter(id__in=ids, review_due_at=None).update(review_due_at=moment)
