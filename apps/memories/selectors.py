from datetime import datetime
from typing import Any

from django.db.models import BooleanField, ExpressionWrapper, F, Prefetch, Q, QuerySet

from apps.memories.models import Contradiction, Evidence, Note, ProjectStatement, Summary
from apps.schemas.models import FieldChange, FieldValue
from apps.workspaces import access
from apps.workspaces.callers import Ability, Caller
from apps.workspaces.finding import finds_users
from apps.workspaces.identities import Identity
from apps.workspaces.models import Agent, Subject

# Retiring or replacing either side settles a contradiction as well as resolving it does.
OPEN = Q(resolution="") & (
    Q(first__isnull=False, first__status=Note.Status.ACTIVE, second__status=Note.Status.ACTIVE)
    | Q(change__isnull=False, change__value__said_at__lte=F("created_at"))
)


def notes(caller: Caller) -> QuerySet[Note]:
    """Of every status, and expired ones too: people may read and erase whatever is kept."""
    return Note.objects.filter(access.subject_scope(caller, "subject"))


def notes_of(caller: Caller, who: Identity) -> QuerySet[Note]:
    return Note.objects.filter(access.person_scope(caller, who, "subject"))


def in_force(agent: Agent) -> Q:
    """Limits an agent's notes to those that are active and within retention."""
    return Note.RULE.served(agent)


@finds_users
def notes_naming(agent: Agent, word: str) -> QuerySet[Note]:
    """Those that give the person's name or, for a word that looks like one, an address."""
    found = Note.objects.filter(in_force(agent), subject__agent=agent, text__icontains=word)
    return found if "@" in word else found.filter(slot="name")


def servable_notes(subject: Subject) -> QuerySet[Note]:
    """What an agent may be given. The subject must have come from ``access``."""
    if not subject.agent.remembers:
        return Note.objects.none()
    return subject.notes.filter(in_force(subject.agent))


def notes_true_at(subject: Subject, moment: datetime) -> QuerySet[Note]:
    """As ``servable_notes``, but for a moment in the past, so superseded notes may count."""
    if not subject.agent.remembers:
        return Note.objects.none()
    ended_later = Q(status=Note.Status.SUPERSEDED, merged=False, valid_until__gt=moment)
    return subject.notes.filter(
        Q(status=Note.Status.ACTIVE) | ended_later,
        Note.RULE.kept(subject.agent),
        valid_from__lte=moment,
    )


def with_evidence(found: QuerySet[Note]) -> QuerySet[Note]:
    evidence = Evidence.objects.filter(reworded=False)
    evidence = evidence.select_related("message").defer("message__content")
    merged_from = Note.objects.filter(merged=True).only("id", "superseded_by")
    return found.prefetch_related(
        Prefetch("evidence", evidence), Prefetch("predecessors", merged_from, "merged_from")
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


def summaries(caller: Caller) -> QuerySet[Summary]:
    return Summary.objects.filter(access.subject_scope(caller, "subject"))


def project_context(caller: Caller) -> QuerySet[ProjectStatement]:
    caller.require(Ability.READ_SHARED)
    return caller.workspace.project_context.filter(access.public_scope(caller))
