from typing import Any

from django import template
from django.urls import reverse

from apps.core.limits import rounded_size
from apps.workspaces import access
from apps.workspaces.callers import Ability, Caller
from apps.workspaces.pages.times import when
from apps.workspaces.sessions import memberships

register = template.Library()
register.filter(when)
register.filter(rounded_size)

# Each tab of an agent: its address, its label and what a member needs to see it.
AGENT_TABS = [
    ("agent-memory", "Memory", Ability.READ_SETTINGS),
    ("agent-users", "Users", Ability.READ_MEMORY),
    ("agent-knowledge", "Knowledge", Ability.READ_SHARED),
    ("agent-insights", "Insights", Ability.READ_SETTINGS),
    ("agent-playground", "Playground", Ability.WRITE_MEMORY),
    ("agent-erasures", "Requests to forget", Ability.READ_MEMORY),
    ("agent-diagnosis", "Why doesn’t it remember?", Ability.READ_MEMORY),
]
# The parts of an agent's Memory tab: address, label and what a member needs to see it.
MEMORY_TABS = [
    ("agent-memory", "Settings", Ability.READ_SETTINGS),
    ("agent-schema", "Schema", Ability.READ_SETTINGS),
    ("agent-keys", "Keys", Ability.MANAGE),
    ("agent-subscribers", "Subscribers", Ability.MANAGE),
    ("agent-catalog", "Catalog", Ability.READ_SHARED),
    ("agent-public", "Public chat", Ability.READ_SETTINGS),
    ("agent-contacts", "Contacts", Ability.READ_MEMORY),
]


@register.filter
def can(caller: Caller, ability: str) -> bool:
    return caller.can(Ability[ability])


@register.filter
def figure(number: int | None) -> str:
    return f"{number or 0:,}"


@register.filter
def percent(share: float) -> str:
    return f"{share:.1%}" if 0 < share < 0.1 else f"{share:.0%}"


@register.inclusion_tag("components/sidebar.html", takes_context=True)
def sidebar(context: template.RequestContext) -> dict[str, Any]:
    request: Any = context.request
    return {
        "request": request,
        "csrf_token": context.get("csrf_token"),
        "current_agent": context.get("agent"),
        "agents": access.agents(request.caller).order_by("name"),
        "memberships": memberships(request),
    }


@register.inclusion_tag("components/tabs.html", takes_context=True)
def agent_tabs(context: template.RequestContext) -> dict[str, Any]:
    links = _links(context, AGENT_TABS)
    tabs = [(url, label, context.request.path.startswith(url)) for url, label in links]
    return {"label": "Agent", "tabs": tabs}


@register.simple_tag(takes_context=True)
def memory_tabs(context: template.RequestContext) -> list[tuple[str, str]]:
    return _links(context, MEMORY_TABS)


def _links(
    context: template.RequestContext, tabs: list[tuple[str, str, Ability]]
) -> list[tuple[str, str]]:
    request: Any = context.request
    return [
        (reverse(name, args=[context["agent"].slug]), label)
        for name, label, needs in tabs
        if request.caller.can(needs)
    ]
