"""A workspace at a glance. Counts span every user; what needs attention is the caller's to fix."""

from dataclasses import dataclass
from typing import Any
from uuid import UUID

from django.db.models import Count, Q, QuerySet

from apps.dashboard.selectors.activity import Activity, activity
from apps.dashboard.selectors.jobs import failed_jobs
from apps.index import embedding, upkeep
from apps.knowledge.models import Document
from apps.knowledge.selectors import all_knowledge
from apps.memories import selectors as memories
from apps.memories.models import Note
from apps.workspaces import access
from apps.workspaces.callers import Ability, Caller
from apps.workspaces.models import Agent, Subject


@dataclass(frozen=True)
class AgentFigures:
    agent: Agent
    users: int
    notes: int  # active, and within retention
    documents: int
    failed_documents: int
    open_contradictions: int


@dataclass(frozen=True)
class Overview:
    agents: list[AgentFigures]
    activity: Activity
    failed_jobs: int
    embedding: str
    embedded_percent: int | None  # None unless vectors are being filled in

    @property
    def totals(self) -> dict[str, int]:
        names = ("users", "notes", "documents", "failed_documents", "open_contradictions")
        return {name: sum(getattr(row, name) for row in self.agents) for name in names}


def overview(caller: Caller) -> Overview:
    caller.require(Ability.READ_SETTINGS)
    agents = list(access.agents(caller).order_by("name"))
    kept = unexpired = Q(pk__in=[])
    for agent in agents:
        kept |= Q(subject__agent=agent) & Note.RULE.kept(agent)
        unexpired |= Q(subject__agent=agent) & memories.unexpired(agent)
    documents = all_knowledge(caller)
    columns = (
        _count_by(Subject.objects.filter(agent__in=agents), "agent"),
        _count_by(Note.objects.filter(kept, status=Note.Status.ACTIVE), "subject__agent"),
        _count_by(documents, "agent"),
        _count_by(documents.filter(status=Document.Status.FAILED), "agent"),
        _count_by(
            memories.contradictions(caller).filter(memories.OPEN, unexpired), "subject__agent"
        ),
    )
    return Overview(
        [AgentFigures(each, *(counts.get(each.id, 0) for counts in columns)) for each in agents],
        activity(caller),
        failed_jobs(caller).count(),
        embedding.state(),
        _embedded_percent(),
    )


def _count_by(rows: QuerySet[Any], agent: str) -> dict[UUID, int]:
    return dict(rows.values_list(agent).annotate(Count("id")))


def _embedded_percent() -> int | None:
    """A share and no counts, since the index holds every workspace's items."""
    progress = upkeep.progress() if embedding.state() == "ready" else None
    if not (progress and progress.waiting):
        return None
    return 100 * progress.embedded // (progress.embedded + progress.waiting)
