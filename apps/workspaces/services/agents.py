from typing import Any

from django.db import IntegrityError, transaction

from apps.audit import services as audit
from apps.audit.actors import acting
from apps.core.errors import Conflict
from apps.workspaces import access
from apps.workspaces.callers import Ability, Caller
from apps.workspaces.models import Agent
from apps.workspaces.services.settings import assign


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
    assign(agent, changes, Agent.SETTINGS)
    with acting(caller):
        agent.save()
    if (agent.name, agent.focus_instructions) != wording:
        audit.changed(caller, "agent.reword", [agent.id], agent_id=agent.id)
    return agent
