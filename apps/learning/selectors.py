from django.db.models import QuerySet

from apps.learning.models import CatalogObject, CurationRun, Review, TokenUsage
from apps.workspaces import access
from apps.workspaces.callers import Ability, Caller
from apps.workspaces.models import Agent


def reviews(caller: Caller) -> QuerySet[Review]:
    return Review.objects.filter(access.subject_scope(caller, "thread__subject"))


def all_curation_runs(caller: Caller) -> QuerySet[CurationRun]:
    return CurationRun.objects.filter(access.subject_scope(caller, "subject"))


def curation_runs(caller: Caller, agent: Agent) -> QuerySet[CurationRun]:
    return all_curation_runs(caller).filter(subject__agent=agent).prefetch_related("steps__sources")


def catalog(caller: Caller, agent: Agent) -> QuerySet[CatalogObject]:
    caller.require(Ability.READ_SHARED)
    access.check_agent(caller, agent)
    return agent.catalog.filter(gone_at=None)


def token_usage(caller: Caller) -> QuerySet[TokenUsage]:
    caller.require(Ability.READ_SETTINGS)
    return caller.workspace.token_usage.all()
