"""How much an erasure or a shorter retention would take, by store. Counts only."""

from typing import Any

from django.db import models
from django.db.models import QuerySet

from apps.conversations import selectors as conversations
from apps.conversations.models import Thread
from apps.core.registry import Owner
from apps.privacy import tables
from apps.privacy.services.notes import learned_only_in
from apps.workspaces import access, selectors
from apps.workspaces.callers import Ability, Caller
from apps.workspaces.identities import Identity
from apps.workspaces.models import Agent, Subject, Subscriber, Workspace


def of_subject(caller: Caller, who: Identity) -> dict[str, int]:
    access.check_identity(caller, who)
    return _owned(Owner.SUBJECT, who.agent.subjects.filter(digest=who.digest))


def of_thread(caller: Caller, thread: Thread) -> dict[str, int]:
    thread = access.one(conversations.threads(caller), id=thread.id)
    counts = {"threads": 1, "notes": learned_only_in(thread).count()}
    for link in tables.links_to(Thread, models.CASCADE):
        if store := tables.store_of(link.model):
            counts[store] = link.model._base_manager.filter(**{link.name: thread}).count()
    return counts


def of_subscriber(caller: Caller, subscriber: Subscriber) -> dict[str, int]:
    subscriber = access.one(selectors.subscribers(caller, subscriber.agent), id=subscriber.id)
    return {"subscribers": 1, **_owned(Owner.SUBJECT, subscriber.subjects.all())}


def of_agent(caller: Caller, agent: Agent) -> dict[str, int]:
    caller.require(Ability.MANAGE)
    return _of_agents(access.agents(caller).filter(id=agent.id))


def of_workspace(caller: Caller) -> dict[str, int]:
    caller.require(Ability.ADMINISTER)
    own = _owned(Owner.WORKSPACE, Workspace.objects.filter(id=caller.workspace_id))
    return {**_of_agents(access.agents(caller)), **own}


def of_retention(caller: Caller, agent: Agent, days: int) -> dict[str, int]:
    """What is served now, and would expire at once if retention became this many days."""
    caller.require(Ability.READ_SETTINGS)
    access.check_agent(caller, agent)
    shorter = Agent(retention_days=days)
    owners: dict[Owner, Any] = {Owner.SUBJECT: agent.subjects.all(), Owner.AGENT: [agent.id]}
    return {
        table.store: tables.rows_of(table, rows)
        .filter(rule.kept(agent), rule.expired(shorter))
        .count()
        for owner, rows in owners.items()
        for table, rule in tables.expiring(owner)
    }


def _of_agents(agents: QuerySet[Agent]) -> dict[str, int]:
    subjects = Subject.objects.filter(agent__in=agents)
    return {**_owned(Owner.SUBJECT, subjects), **_owned(Owner.AGENT, agents)}


def _owned(owner: Owner, owners: QuerySet[Any]) -> dict[str, int]:
    """What people would recognise as theirs, which leaves out jobs, the index and the like."""
    exported = (table for table in tables.owned_by(owner) if table.exported)
    return {table.store: tables.rows_of(table, owners).count() for table in exported}
