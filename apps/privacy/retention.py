"""Deletes what has expired. Selectors stop serving it the moment it does, cleanup or not."""

from collections.abc import Iterator
from contextlib import suppress
from datetime import datetime
from typing import Any
from uuid import UUID

from django.contrib.sessions.backends.db import SessionStore
from django.db import models, transaction
from django.db.models import Case, Exists, Min, OuterRef, QuerySet, Value, When
from django.utils import timezone

from apps.audit import services as audit
from apps.conversations import unrecorded
from apps.conversations.models import Thread
from apps.core.errors import NotFound
from apps.core.registry import Owner, Table
from apps.core.serving import Rule
from apps.memories.models import Summary
from apps.memories.services.summaries import withdraw_summaries
from apps.privacy import locking, records, tables
from apps.privacy.erasure import Erasure
from apps.privacy.services.people import delete_unused
from apps.workspaces.callers import Caller
from apps.workspaces.models import Agent, Subject, Subscriber
from apps.workspaces.services import lock_subject

SUBJECTS_PER_QUERY = 500
_LAST_SEEN = Rule("last_seen_at")


def clean_up() -> None:
    cleaned = Agent.objects.filter(auto_cleanup=True, retention_days__isnull=False)
    for agent in cleaned.select_related("workspace").iterator():
        caller = Caller.system(agent.workspace)
        for subject_id, subscriber_id in _due(agent):
            with suppress(NotFound):  # erased meanwhile
                _clean_subject(caller, subject_id, subscriber_id)
        _clean_agent(caller, agent.id)
    records.prune()
    unrecorded.prune()
    SessionStore.clear_expired()


def date_oldest(subject: Subject) -> None:
    """Say when cleanup next has work with this subject. The caller must hold their lock."""
    oldest = _oldest(subject) or subject.last_seen_at
    Subject.objects.filter(id=subject.id).update(oldest_at=min(oldest, timezone.now()))


def _due(agent: Agent) -> Iterator[tuple[UUID, UUID | None]]:
    """Each subject and their subscriber. Cleaning one takes them off the list."""
    due = agent.subjects.filter(Subject.RULE.expired(agent)).order_by("oldest_at", "id")
    last: object = None
    # The same batch again means that the agent's settings have changed meanwhile.
    while (batch := list(due.values_list("id", "subscriber_id")[:SUBJECTS_PER_QUERY])) != last:
        yield from batch
        last = batch


@transaction.atomic
def _clean_subject(caller: Caller, subject_id: UUID, subscriber_id: UUID | None) -> None:
    subscriber = Subscriber.objects.filter(id__in=[subscriber_id] if subscriber_id else [])
    if subscriber_id:
        locking.in_order(caller)
        locking.lock_subscribers(subscriber)
    subject = lock_subject(caller, subject_id)
    # Read under the lock: a setting that was changed during a long round holds at once.
    if not subject.agent.auto_cleanup:
        return
    agent, erasure = subject.agent, Erasure(caller)
    erasure.counts["summaries"] += withdraw_summaries(subject, Summary.RULE.expired(agent))
    for table, rule in reversed(tables.expiring()):
        expired = _expiring(table, subject.id).filter(rule.expired(agent))
        erasure.delete(expired, index_scope=subject.id)
    if _LAST_SEEN.has_expired(subject, agent) and _oldest(subject) is None:
        erasure.delete_owners(Owner.SUBJECT, [subject.id])
        delete_unused(erasure, subscriber)
    else:
        date_oldest(subject)
    if counts := dict(+erasure.counts):
        ids: dict[str, Any] = {"agent_id": subject.agent_id, "subject_id": subject.id}
        audit.deleted(caller, "retention.expire", counts=counts, **ids)


@transaction.atomic
def _clean_agent(caller: Caller, agent_id: UUID) -> None:
    """What the agent keeps of people who are not its subjects."""
    for agent in Agent.objects.filter(id=agent_id, auto_cleanup=True):
        erasure = Erasure(caller)
        for table, rule in reversed(tables.expiring(Owner.AGENT)):
            erasure.delete(table.rows(agent.id).filter(rule.expired(agent)), owner=Owner.AGENT)
        if counts := dict(+erasure.counts):
            audit.deleted(caller, "retention.expire", agent_id=agent.id, counts=counts)


def _expiring(table: Table, owner_id: UUID) -> QuerySet[Any]:
    rows = tables.rows_of(table, [owner_id])
    if table.model is Thread:  # it only holds things, and waits for the last of them
        expiring = {each.model for each, _ in tables.expiring()}
        for link in tables.links_to(Thread, models.CASCADE):
            if link.model in expiring:
                held = link.model._base_manager.filter(**{link.name: OuterRef("id")})
                rows = rows.filter(~Exists(held))
    return rows


def _oldest(subject: Subject) -> datetime | None:
    """A row with no date only supports others, and is no reason to keep the subject."""
    dates = []
    for table, rule in tables.expiring():
        clock: Any = (
            Case(When(~rule.unpinned, then=Value(timezone.now())), default=rule.clock)
            if rule.pin
            else rule.clock
        )
        dates.append(_expiring(table, subject.id).aggregate(at=Min(clock))["at"])
    return min(filter(None, dates), default=None)
