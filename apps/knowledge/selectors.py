"""Documents come without their ``text``, which can be megabytes, until it is asked for."""

from uuid import UUID

from django.db.models import Q, QuerySet

from apps.knowledge.models import Document, Passage
from apps.workspaces import access
from apps.workspaces.callers import Ability, Caller
from apps.workspaces.identities import Identity
from apps.workspaces.models import Agent


def all_knowledge(caller: Caller) -> QuerySet[Document]:
    caller.require(Ability.READ_SHARED)
    return Document.objects.filter(agent__in=access.agents(caller)).defer("text")


def knowledge(caller: Caller, agent: Agent) -> QuerySet[Document]:
    access.check_agent(caller, agent)
    found = Document.objects.filter(access.public_scope(caller), agent=agent).defer("text")
    return found if caller.can(Ability.READ_SHARED) else found.none()


def attachments(caller: Caller) -> QuerySet[Document]:
    """Expired ones too."""
    return Document.objects.filter(access.subject_scope(caller, "subject")).defer("text")


def attachments_of(caller: Caller, who: Identity) -> QuerySet[Document]:
    return Document.objects.filter(
        access.person_scope(caller, who, "subject"), Document.RULE.kept(who.agent)
    ).defer("text")


def documents(caller: Caller, agent: Agent) -> QuerySet[Document]:
    """The agent's knowledge, and those of its users' attachments that the caller may read."""
    kept = attachments(caller).filter(Document.RULE.kept(agent), subject__agent=agent)
    return knowledge(caller, agent) | kept


def thread_attachments(caller: Caller, who: Identity, thread_id: UUID) -> QuerySet[Document]:
    """Those with text to serve, oldest first. ``characters`` is the length of each one's text."""
    found = attachments_of(caller, who).filter(thread_id=thread_id, passage_count__gt=0)
    return found.order_by("id")


def knowledge_passages(caller: Caller, agent: Agent) -> QuerySet[Passage]:
    return _passages_of(knowledge(caller, agent))


def attachment_passages(
    caller: Caller, who: Identity, thread_id: UUID | None = None
) -> QuerySet[Passage]:
    """What may be served to this person in this thread."""
    servable = Q(thread_id__in=[thread_id] if thread_id else [])
    if who.agent.remembers:
        servable |= Q(confined=False, thread__throwaway=False)
    return _passages_of(attachments_of(caller, who).filter(servable))


def _passages_of(found: QuerySet[Document]) -> QuerySet[Passage]:
    passages = Passage.objects.filter(document__in=found)
    return passages.select_related("document").defer("document__text")
