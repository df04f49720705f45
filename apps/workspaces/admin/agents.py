from typing import Any

from django import forms
from django.contrib import admin
from django.db.models import QuerySet
from django.urls import reverse
from django.utils.html import format_html

from apps.learning.services import request_curation
from apps.privacy import previews
from apps.privacy.services import forget_agent
from apps.transfer import services as transfer
from apps.workspaces import access
from apps.workspaces.admin_site import cells, prompts
from apps.workspaces.admin_site.base import Button, ScopedAdmin
from apps.workspaces.callers import Caller
from apps.workspaces.models import Agent


class CurationForm(forms.Form):
    dry_run = forms.BooleanField(
        required=False, initial=True, help_text="Record what would happen, and change nothing."
    )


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

    @Button("Curate", "curate")
    def curate(self, request: Any, agent: Agent) -> Any:
        def queue(dry_run: bool) -> Any:
            job = request_curation(request.caller, agent, dry_run=dry_run)
            return self.done(request, "Queued. What it finds appears under Curation runs.", job)

        says = "Curation merges duplicates and supersedes corrected notes. It also runs daily."
        title = "Curate this agent's notes"
        return prompts.ask(
            self, request, queue, form=CurationForm, title=title, says=says, submit="Curate"
        )

    @Button("Export", "export", at_once=True)
    def export(self, request: Any, agent: Agent) -> Any:
        return transfer.download(transfer.export_agent(request.caller, agent))

    @Button("Delete", "delete", tone="danger")
    def delete(self, request: Any, agent: Agent) -> Any:
        return prompts.ask_to_forget(
            self,
            request,
            lambda: forget_agent(request.caller, agent),
            form=prompts.typing(agent.slug),
            title="Delete this agent?",
            says="Its users' memory, its knowledge and its keys go with it.",
            erases=previews.of_agent(request.caller, agent),
            submit="Delete",
        )
