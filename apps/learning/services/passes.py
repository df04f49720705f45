"""Starts reviews and curation: now for a caller, or when they are due."""

from datetime import timedelta
from typing import Any

from django.db import transaction
from django.utils import timezone

from apps.audit import services as audit
from apps.conversations import selectors as conversations
from apps.conversations.models import Thread
from apps.core import locks
from apps.jobs import services as jobs
from apps.jobs.models import Job
from apps.learning.models import CatalogObject, CurationRound
from apps.memories.models import Note
from apps.workspaces import access
from apps.workspaces.callers import Ability, Caller
from apps.workspaces.identities import Identity
from apps.workspaces.models import Agent
from apps.workspaces.models.agents import BEGINNING_OF_TIME

REVIEWS_AT_ONCE = 500
BETWEEN_ROUNDS = timedelta(days=1)
# A change is stamped before it commits, so a round looks a little further back than the last one.
_OVERLAP = timedelta(minutes=10)


@transaction.atomic
def request_review(caller: Caller, who: Identity, thread: str | None = None) -> Job:
    """Of one thread, or of each of the user's that has something new."""
    caller.require(Ability.WRITE_MEMORY)
    if thread is None:
        return _request_for(caller, who, "review")
    found = access.one(conversations.threads_of(caller, who), name=thread)
    return _request_for(caller, who, "review", thread_id=found.id)


@transaction.atomic
def request_curation(
    caller: Caller, agent: Agent, who: Identity | None = None, *, dry_run: bool = False
) -> Job:
    """Of one user's notes, or of those of every user whom the caller reaches."""
    caller.require(Ability.WRITE_MEMORY)
    access.check_agent(caller, agent)
    if who := who or caller.pin:
        return _request_for(caller, who, "curate", dry_run=dry_run)
    caller.require(Ability.WRITE_SHARED)
    everyone = {"queue": jobs.BULK, "standings": sorted(caller.reach)}
    return _request(caller, agent, "curate", dry_run=dry_run, **everyone)


@transaction.atomic
def queue_due_reviews() -> int:
    due = Thread.objects.filter(review_due_at__lte=timezone.now()).order_by("review_due_at")
    free = due.select_for_update(of=["self"], skip_locked=True, no_key=True)
    columns = ("id", "subject_id", "subject__agent_id", "subject__agent__workspace_id")
    rows = list(free.values_list(*columns)[:REVIEWS_AT_ONCE])
    for thread_id, subject_id, agent_id, workspace_id in rows:
        jobs.enqueue(
            "learning.review",
            workspace_id=workspace_id,
            agent_id=agent_id,
            subject_id=subject_id,
            queue=jobs.BULK,
            thread_id=thread_id,
        )
    Thread.objects.filter(id__in=[row[0] for row in rows]).update(review_due_at=None)
    return len(rows)


@transaction.atomic
def queue_daily_curation() -> int:
    """Once a day, however often it is called: one job for each agent at which anything changed."""
    locks.lock_until_commit("learning:daily-curation")
    last = CurationRound.objects.order_by("created_at").last()
    if last and timezone.now() - last.created_at < BETWEEN_ROUNDS:
        return 0
    since = last.created_at - _OVERLAP if last else BEGINNING_OF_TIME
    CurationRound.objects.all().delete()
    CurationRound.objects.create()
    changed = Note.objects.filter(updated_at__gte=since).values_list("subject__agent_id", flat=True)
    uploads = CatalogObject.objects.filter(changed_at__gte=since).values_list("agent_id", flat=True)
    new_catalog = set(uploads.distinct())
    agents = Agent.objects.filter(id__in=new_catalog.union(changed.distinct()))
    for agent in agents:
        jobs.enqueue(
            "learning.curate",
            workspace_id=agent.workspace_id,
            agent_id=agent.id,
            queue=jobs.BULK,
            since=None if agent.id in new_catalog else since,
        )
    return len(agents)


def _request_for(caller: Caller, who: Identity, which: str, **payload: Any) -> Job:
    """For a person who is not known yet, the job finds nobody."""
    subject = access.find_subject(caller, who)
    subject_id = subject.id if subject else None
    return _request(caller, who.agent, which, subject_id=subject_id, one_user=True, **payload)


def _request(caller: Caller, agent: Agent, which: str, **options: Any) -> Job:
    job = jobs.enqueue(
        f"learning.{which}", workspace_id=caller.workspace_id, agent_id=agent.id, **options
    )
    audit.stored(caller, f"{which}.request", [job.id], agent_id=agent.id, subject_id=job.subject_id)
    return job
