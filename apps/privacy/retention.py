"""Deletes what has expired. Selectors stop serving it the moment it does, cleanup or not."""

from collections.abc import Iterator
from contextlib import suppress
from datetime import datetime, timedelta
from typing import Any
from uuid import UUID

from django.contrib.sessions.backends.db import SessionStore
from django.db import models, transaction
from django.db.models import Exists, OuterRef, QuerySet
from django.utils import timezone

from apps.audit import services as audit
from apps.audit.models import Entry
from apps.conversations import unrecorded
from apps.conversations.models import Thread
from apps.core.errors import NotFound
from apps.core.registry import Owner, Table
from apps.privacy import tables
from apps.privacy.erasure import Erasure, batches
from apps.privacy.models import Receipt
from apps.privacy.services.people import delete_unused
from apps.workspaces.callers import Caller
from apps.workspaces.models import Agent, Subject, Subscriber, Workspace
from apps.workspaces.services import lock_subject

SUBJECTS_PER_QUERY = 500
KEEP_PROOF_OF_ERASED_WORKSPACE = timedelta(days=365)


def clean_up() -> None:
    cleaned = Agent.objects.filter(auto_cleanup=True, retention_days__isnull=False)
    for agent in cleaned.select_related("workspace").iterator():
        caller = Caller.system(agent.workspace)
        for subject_id in _with_something_expired(agent):
            with suppress(NotFound):  # erased meanwhile
                _clean_subject(caller, subject_id)
        _clean_agent(caller, agent.id)
    _prune_records()
    unrecorded.prune()
    SessionStore.clear_expired()


def _with_something_expired(agent: Agent) -> Iterator[UUID]:
    since = agent.retained_since()
    subjects = agent.subjects.order_by("id").values_list("id", flat=True)
    ids = list(subjects[:SUBJECTS_PER_QUERY])
    while ids:
        found = set(_idle_and_empty(agent.subjects.filter(id__in=ids), since).values_list("id"))
        for table in tables.expiring():
            found |= set(_expired(table, ids, since).order_by().values_list(table.path).distinct())
        yield from (subject_id for (subject_id,) in found)
        ids = list(subjects.filter(id__gt=ids[-1])[:SUBJECTS_PER_QUERY])


@transaction.atomic
def _clean_subject(caller: Caller, subject_id: UUID) -> None:
    subject = lock_subject(caller, subject_id)
    # Read under the lock: a setting that was changed during a long round holds at once.
    if not subject.agent.auto_cleanup:
        return
    since, erasure = subject.agent.retained_since(), Erasure(caller)
    for table in reversed(tables.expiring()):
        erasure.delete(_expired(table, [subject.id], since), index_scope=subject.id)
    if _idle_and_empty(Subject.objects.filter(id=subject.id), since).exists():
        erasure.delete_owners(Owner.SUBJECT, [subject.id])
        if subject.subscriber_id:
            delete_unused(erasure, Subscriber.objects.filter(id=subject.subscriber_id))
    if counts := dict(+erasure.counts):
        ids: dict[str, Any] = {"agent_id": subject.agent_id, "subject_id": subject.id}
        audit.deleted(caller, "retention.expire", counts=counts, **ids)


@transaction.atomic
def _clean_agent(caller: Caller, agent_id: UUID) -> None:
    """What the agent keeps of people who are not its subjects."""
    for agent in Agent.objects.filter(id=agent_id, auto_cleanup=True):
        erasure = Erasure(caller)
        for table in reversed(tables.expiring(Owner.AGENT)):
            erasure.delete(_expired(table, [agent.id], agent.retained_since()), owner=Owner.AGENT)
        if counts := dict(+erasure.counts):
            audit.deleted(caller, "retention.expire", agent_id=agent.id, counts=counts)


def _expired(table: Table, owner_ids: list[UUID], since: datetime) -> QuerySet[Any]:
    rows = tables.rows_of(table, owner_ids).filter(**{f"{table.expires}__lt": since})
    if table.model is Thread:  # it only holds things, and waits for the last of them
        expiring = {each.model for each in tables.expiring()}
        for link in tables.links_to(Thread, models.CASCADE):
            if link.model in expiring:
                held = link.model._base_manager.filter(**{link.name: OuterRef("id")})
                rows = rows.filter(~Exists(held))
    return rows


def _idle_and_empty(subjects: QuerySet[Subject], since: datetime) -> QuerySet[Subject]:
    subjects = subjects.filter(last_seen_at__lt=since)
    for table in tables.expiring():
        held = table.model._base_manager.filter(**{table.path: OuterRef("id")})
        # A row with no date only supports others, and is no reason to keep the subject.
        subjects = subjects.filter(~Exists(held.filter(**{f"{table.expires}__isnull": False})))
    return subjects


def _prune_records() -> None:
    """The audit log and the receipts follow their workspace's own setting."""
    now = timezone.now()
    limited = Workspace.objects.exclude(audit_retention_days=None)
    for workspace_id, days in limited.values_list("id", "audit_retention_days"):
        if days and days < (now - datetime.fromtimestamp(0, now.tzinfo)).days:
            _delete_records(workspace_id, now - timedelta(days=days))
    erased = Receipt.objects.filter(
        kind=Receipt.Kind.WORKSPACE, created_at__lt=now - KEEP_PROOF_OF_ERASED_WORKSPACE
    )
    for workspace_id in erased.values_list("workspace_id", flat=True):
        _delete_records(workspace_id, now)


def _delete_records(workspace_id: UUID, before: datetime) -> None:
    # Ids begin with their time, so a bound on the id lets the index find the old rows.
    bound = UUID(int=int((before.timestamp() + 1) * 1000) << 80)
    entries = Entry.objects.filter(workspace_id=workspace_id, id__lt=bound, timestamp__lt=before)
    for ids in batches(entries):
        Entry.objects.filter(id__in=ids).delete()
    Receipt.objects.filter(workspace_id=workspace_id, created_at__lt=before).delete()
