from datetime import datetime

from django.db.models import Prefetch, Q, QuerySet

from apps.memories.models import Evidence, Note, ProjectStatement
from apps.workspaces import access
from apps.workspaces.callers import Ability, Caller
from apps.workspaces.identities import Identity
from apps.workspaces.models import Agent, Subject


def notes(caller: Caller) -> QuerySet[Note]:
    """Of every status, and expired ones too: people may read and erase whatever is kept."""
    return Note.objects.filter(access.subject_scope(caller, "subject"))


def notes_of(caller: Caller, who: Identity) -> QuerySet[Note]:
    return Note.objects.filter(access.person_scope(caller, who, "subject"))


def in_force(agent: Agent) -> Q:
    """Limits an agent's notes to those that are active and within retention."""
    return Note.RULE.served(agent)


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
    evidence = Evidence.objects.select_related("message").defer("message__content")
    merged_from = Note.objects.filter(merged=True).only("id", "superseded_by")
    return found.prefetch_related(
        Prefetch("evidence", evidence), Prefetch("predecessors", merged_from, "merged_from")
    )


def project_context(caller: Caller) -> QuerySet[ProjectStatement]:
    caller.require(Ability.READ_SHARED)
    return caller.workspace.project_context.filter(access.public_scope(caller))
