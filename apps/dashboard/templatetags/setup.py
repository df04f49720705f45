from typing import Any

from django import template
from django.urls import reverse

from apps.workspaces.callers import Ability

register = template.Library()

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


@register.simple_tag(takes_context=True)
def memory_tabs(context: template.RequestContext) -> list[tuple[str, str]]:
    request: Any = context.request
    return [
        (reverse(name, args=[context["agent"].slug]), label)
        for name, label, needs in MEMORY_TABS
        if request.caller.can(needs)
    ]
