from typing import Any

from django.contrib import admin
from django.db.models import QuerySet
from django.urls import reverse
from django.utils.html import format_html

from apps.workspaces import access
from apps.workspaces.admin_site import cells
from apps.workspaces.admin_site.base import ScopedAdmin
from apps.workspaces.callers import Caller
from apps.workspaces.models import Agent


@admin.register(Agent)
class AgentAdmin(ScopedAdmin):
    title = "Agents"
    empty = "Create your first agent in the dashboard."
    search_fields = ["slug", "name"]
    list_display = [
        *(cells.text_column("name"), "slug", "memory", "retention"),
        cells.time_column("created_at", "Created"),
    ]

    def rows(self, caller: Caller) -> QuerySet[Agent]:
        return access.agents(caller)

    @admin.display(description="Memory")
    def memory(self, agent: Agent) -> Any:
        return cells.switch(agent.remembers)

    @admin.display(description="Retention")
    def retention(self, agent: Agent) -> str:
        return agent.get_retention_days_display() or "Unlimited"

    def heading(self, agent: Agent) -> str:
        return agent.name

    def facts(self, caller: Caller, agent: Agent) -> dict[str, Any]:
        switches = {
            name.replace("_", " ").capitalize(): cells.switch(getattr(agent, name))
            for name in Agent.SWITCHES[1:]
            if isinstance(getattr(agent, name), bool)
        }
        change = '<a class="mh-link" href="{}">Change them in the dashboard</a>'
        return {
            "Slug": agent.slug,
            "Memory": self.memory(agent),
            "Retention": self.retention(agent),
            **switches,
            "Review after": f"{agent.review_idle_minutes:,} idle minutes",
            "Focus instructions": agent.focus_instructions,
            "Settings": format_html(change, reverse("agent-memory", args=[agent.slug])),
        }
