from typing import Any

from django.db import IntegrityError, transaction

from apps.audit import ledger
from apps.audit import services as audit
from apps.audit.actors import acting
from apps.core.errors import Conflict
from apps.workspaces import access
from apps.workspaces.callers import Ability, Caller
from apps.workspaces.models import Agent
from apps.workspaces.services.settings import assign

_WHAT_IS_REMEMBERED = ("memory_enabled", "auto_extract", "sensitive_topics", "search_past_threads")


def create_agent(caller: Caller, *, slug: str, name: str = "", **settings: Any) -> Agent:
    caller.require(Ability.MANAGE)
    agent = Agent(workspace=caller.workspace, slug=slug)
    assign(agent, {"name": name or slug, **settings}, Agent.SETTINGS)
    try:
        with transaction.atomic(), acting(caller):
            agent.save()
    except IntegrityError:
        raise Conflict(f"The slug '{slug}' is taken.", code="slug_taken", field="slug") from None
    return agent


@transaction.atomic
def update_agent(caller: Caller, agent: Agent, **changes: Any) -> Agent:
    caller.require(Ability.MANAGE)
    agent = access.one(access.agents(caller).select_for_update(no_key=True), id=agent.id)
    wording = (agent.name, agent.focus_instructions)
    retention = agent.retention_days
    with ledger.watching(caller.workspace_id, agent, *_WHAT_IS_REMEMBERED):
        assign(agent, changes, Agent.SETTINGS)
    if agent.retention_days != retention:
        ledger.record(ledger.Kind.RETENTION, agent=agent, details={"days": agent.retention_days})
    with acting(caller):
        agent.save()
    if (agent.name, agent.focus_instructions) != wording:
        audit.changed(caller, "agent.reword", [agent.id], agent_id=agent.id)
    return agent
