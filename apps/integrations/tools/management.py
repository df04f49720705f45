"""Tools with which a management key sets agents up, over MCP."""

from typing import Any

from apps.integrations.tools.base import Result, Setting, arguments, string, tool
from apps.schemas.selectors import schema_of
from apps.schemas.services import save_schema
from apps.workspaces import access
from apps.workspaces.api.agents import AgentChange
from apps.workspaces.callers import Ability
from apps.workspaces.models import Agent
from apps.workspaces.services import update_agent

AGENT = string("The agent's slug, from list_agents.")


@tool(Ability.READ_SETTINGS)
def list_agents(setting: Setting) -> Result:
    """List the workspace's agents."""
    return {"agents": list(access.agents(setting.caller).order_by("slug").values("slug", "name"))}


@tool(Ability.READ_SETTINGS, takes=arguments("agent", agent=AGENT))
def get_agent_settings(setting: Setting, agent: str) -> Result:
    """Read an agent's memory settings."""
    return _settings(access.agent(setting.caller, agent))


@tool(
    Ability.MANAGE,
    takes=arguments(
        "agent",
        "settings",
        agent=AGENT,
        settings={
            "type": "object",
            "description": f"Only those to change, among: {', '.join(Agent.SETTINGS)}. "
            "retention_days is 30, 90, 180, or null for no limit.",
        },
    ),
)
def update_agent_settings(setting: Setting, agent: str, settings: dict[str, Any]) -> Result:
    """Change an agent's memory settings. A shorter retention makes older memory expire at once, so
    ask before you shorten it."""
    change = AgentChange(data=settings)
    change.is_valid(raise_exception=True)
    found = access.agent(setting.caller, agent)
    return _settings(update_agent(setting.caller, found, **change.validated_data))


@tool(Ability.READ_SETTINGS, takes=arguments("agent", agent=AGENT))
def get_memory_schema(setting: Setting, agent: str) -> Result:
    """Read an agent's memory_schema: the profile fields, stages and goals kept for each user."""
    return _schema(access.agent(setting.caller, agent))


@tool(
    Ability.MANAGE,
    takes=arguments(
        "agent",
        "memory_schema",
        agent=AGENT,
        memory_schema={
            "type": "object",
            "description": "The whole schema: {fields: [{name, type, visibility, description?, "
            "choices?}], stages?: [names], goals?: [names]}. A type is text, number, boolean, "
            "date, choice or list; a visibility is public or private.",
        },
        confirm={"type": "boolean", "description": "Go ahead although users' values will be lost."},
    ),
)
def update_memory_schema(
    setting: Setting, agent: str, memory_schema: dict[str, Any], confirm: bool = False
) -> Result:
    """Replace an agent's memory_schema. Read it first, since fields that you leave out are removed.
    A change that would lose values is refused with their number, until you confirm it."""
    found = access.agent(setting.caller, agent)
    save_schema(setting.caller, found, memory_schema, confirm=confirm)
    return _schema(found)


def _settings(agent: Agent) -> Result:
    return {name: getattr(agent, name) for name in ("slug", *Agent.SETTINGS)}


def _schema(agent: Agent) -> Result:
    schema = schema_of(agent)
    written = {"fields": schema.fields, "stages": schema.stages, "goals": schema.goals}
    return {"memory_schema": written, "version": schema.version}


TOOLS = [
    list_agents,
    get_agent_settings,
    update_agent_settings,
    get_memory_schema,
    update_memory_schema,
]
