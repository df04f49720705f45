from typing import Any

from django.db.models import BooleanField, ExpressionWrapper, F, Q, QuerySet

from apps.learning.models import CatalogObject, Contradiction, CurationRun, Review, TokenUsage
from apps.memories.models import Note
from apps.schemas.models import FieldChange, FieldValue
from apps.workspaces import access
from apps.workspaces.callers import Ability, Caller
from apps.workspaces.identities import Identity
from apps.workspaces.models import Agent

# Retiring or replacing either side settles a contradiction as well as resolving it does.
OPEN = Q(resolution="") & (
    Q(first__isnull=False, first__status=Note.Status.ACTIVE, second__status=Note.Status.ACTIVE)
    | Q(change__isnull=False, change__value__said_at__lte=F("created_at"))
)


def contradictions(caller: Caller) -> QuerySet[Any]:
    """Each with ``is_open`` and both of its sides."""
    found = Contradiction.objects.filter(access.subject_scope(caller, "subject"))
    sides = found.select_related("first", "second", "change__value")
    return sides.annotate(is_open=ExpressionWrapper(OPEN, BooleanField()))


def contradictions_of(caller: Caller, who: Identity) -> QuerySet[Any]:
    return contradictions(caller).filter(access.person_scope(caller, who, "subject"))


def unexpired(agent: Agent) -> Q:
    """Limits contradictions to those whose sides are both within retention."""
    notes = Note.RULE.kept(agent, "first") & Note.RULE.kept(agent, "second")
    value = FieldValue.RULE.kept(agent, "change__value") & FieldChange.RULE.kept(agent, "change")
    return notes | value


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
