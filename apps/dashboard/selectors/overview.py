"""A workspace at a glance. Counts span every user; what needs attention is the caller's to fix."""

from dataclasses import dataclass, fields
from typing import Any
from uuid import UUID

from django.conf import settings
from django.db.models import Count, Q, QuerySet

from apps import llm
from apps.conversations.models import OpenRequest
from apps.dashboard.selectors.activity import Activity, activity
from apps.dashboard.selectors.jobs import failed_jobs
from apps.index import embedding, upkeep
from apps.jobs.models import Job
from apps.knowledge.models import Document
from apps.knowledge.selectors import all_knowledge
from apps.learning.selectors import token_usage
from apps.memories import selectors as memories
from apps.memories.models import Note
from apps.privacy import selectors as privacy
from apps.webhooks import services as webhooks
from apps.webhooks.models import Delivery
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
    open_requests: int  # to forget, which erased nothing
    undoable_erasures: int


@dataclass(frozen=True)
class LanguageModel:
    name: str
    tokens: list[int]  # on each of the activity's days
    daily_cap: int | None

    @property
    def is_used(self) -> bool:
        return any(self.tokens)

    @property
    def is_capped(self) -> bool:
        return self.daily_cap is not None and self.tokens[-1] >= self.daily_cap


@dataclass(frozen=True)
class Overview:
    agents: list[AgentFigures]
    activity: Activity
    failed_jobs: int
    failed_deliveries: int  # to webhooks, which only admins see
    language_model: LanguageModel | None
    embedding: str
    embedded_percent: int | None  # None unless vectors are being filled in

    @property
    def totals(self) -> dict[str, int]:
        names = [field.name for field in fields(AgentFigures) if field.name != "agent"]
        return {name: sum(getattr(row, name) for row in self.agents) for name in names}


def overview(caller: Caller) -> Overview:
    caller.require(Ability.READ_SETTINGS)
    agents = list(access.agents(caller).order_by("name"))
    kept = unexpired = Q(pk__in=[])
    for agent in agents:
        kept |= Q(subject__agent=agent) & Note.RULE.kept(agent)
        unexpired |= Q(subject__agent=agent) & memories.unexpired(agent)
    documents = all_knowledge(caller)
    asked = set(
        OpenRequest.objects.filter(subject__agent__in=agents).values_list(
            "subject__agent", flat=True
        )
    )
    asked_to_forget = [each for each in agents if each.id in asked]
    columns = (
        _count_by(Subject.objects.filter(agent__in=agents), "agent"),
        _count_by(Note.objects.filter(kept, status=Note.Status.ACTIVE), "subject__agent"),
        _count_by(documents, "agent"),
        _count_by(documents.filter(status=Document.Status.FAILED), "agent"),
        _count_by(
            memories.contradictions(caller).filter(memories.OPEN, unexpired), "subject__agent"
        ),
        {each.id: privacy.open_requests(caller, each).count() for each in asked_to_forget},
        _count_by(privacy.undoable(caller).order_by(), "agent_id"),
    )
    recent = activity(caller)
    return Overview(
        [AgentFigures(each, *(counts.get(each.id, 0) for counts in columns)) for each in agents],
        recent,
        failed_jobs(caller).count(),
        _failed_deliveries(caller),
        _language_model(caller, recent),
        embedding.state(),
        _embedded_percent(),
    )


def long_jobs(caller: Caller) -> QuerySet[Job]:
    """Those under way that tell their progress."""
    return access.jobs(caller).filter(status__in=Job.UNFINISHED, total__gt=0).order_by("id")


def _failed_deliveries(caller: Caller) -> int:
    if not caller.can(Ability.ADMINISTER):
        return 0
    return webhooks.deliveries(caller).filter(status=Delivery.Status.FAILED).count()


def _language_model(caller: Caller, recent: Activity) -> LanguageModel | None:
    if not llm.is_configured():
        return None
    used = dict(token_usage(caller).filter(day__gte=recent.days[0]).values_list("day", "tokens"))
    tokens = [used.get(day, 0) for day in recent.days]
    return LanguageModel(settings.LLM_MODEL, tokens, caller.workspace.daily_token_cap)


def _count_by(rows: QuerySet[Any], agent: str) -> dict[UUID, int]:
    return dict(rows.values_list(agent).annotate(Count("id")))


def _embedded_percent() -> int | None:
    """A share and no counts, since the index holds every workspace's items."""
    progress = upkeep.progress() if embedding.state() == "ready" else None
    if not (progress and progress.waiting):
        return None
    return 100 * progress.embedded // (progress.embedded + progress.waiting)
