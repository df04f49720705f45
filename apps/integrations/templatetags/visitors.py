"""Shows owners what an agent's anonymous visitors can be told."""

from typing import Any

from django import template

from apps.audit import services as audit
from apps.integrations.models import PublicAccess
from apps.integrations.widget import doors
from apps.workspaces.callers import Caller
from apps.workspaces.models import Agent

register = template.Library()

MOST_SHOWN = 20


@register.filter
def has_open_door(agent: Agent) -> bool:
    return any(
        PublicAccess.objects.filter(agent=agent).values_list(*PublicAccess.SWITCHES).first() or ()
    )


@register.inclusion_tag("widget/reach.html")
def visitors_reach(caller: Caller, agent: Agent, *, listed: bool = False) -> dict[str, Any]:
    documents, statements = doors.reach_of_visitors(caller, agent)
    context = {"agent": agent, "documents": documents.count(), "statements": statements.count()}
    if not listed:
        return context
    names, texts = list(documents[:MOST_SHOWN]), list(statements[:MOST_SHOWN])
    audit.retrieved(
        caller, "public_access.read", [row.id for row in (*names, *texts)], agent_id=agent.id
    )
    more = documents.count() + statements.count() - len(names) - len(texts)
    return context | {"names": names, "texts": texts, "more": more}
