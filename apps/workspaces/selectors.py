from django.db.models import Count, Exists, OuterRef, Q, QuerySet

from apps.workspaces import access
from apps.workspaces.callers import Ability, Caller
from apps.workspaces.identities import Identity
from apps.workspaces.models import Agent, ApiKey, Pause, Standing, Subject, Subscriber


def keys(caller: Caller) -> QuerySet[ApiKey]:
    caller.require(Ability.MANAGE)
    found = caller.workspace.keys.select_related("agent", "pinned_subscriber")
    if caller.can(Ability.ADMINISTER):
        return found
    return found.filter(agent__isnull=False, pinned_subscriber=None)


def subscribers(caller: Caller, agent: Agent) -> QuerySet[Subscriber]:
    """With the number of visitors beneath each, which is all that members see of those."""
    caller.require(Ability.MANAGE)
    access.check_agent(caller, agent)
    visitors = Count("subjects", filter=Q(subjects__standing=Standing.NESTED))
    return agent.subscribers.select_related("login").annotate(visitors=visitors)


def subjects(caller: Caller, agent: Agent) -> QuerySet[Subject]:
    pause = Pause.objects.filter(agent=agent, digest=OuterRef("digest"))
    found = access.subjects(caller).filter(agent=agent)
    return found.select_related("subscriber").annotate(paused=Exists(pause))


def is_paused(who: Identity | Subject) -> bool:
    return Pause.objects.filter(agent=who.agent, digest=who.digest).exists()


def may_learn(who: Identity | Subject) -> bool:
    return who.agent.remembers and not is_paused(who)
