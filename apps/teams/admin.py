from typing import Any

from django import forms
from django.contrib import admin
from django.db.models import QuerySet
from django.urls import reverse
from django.utils.html import format_html

from apps.core.limits import rounded_size
from apps.teams import selectors, services
from apps.teams.models import Entry, Team
from apps.workspaces.admin_site import cells, prompts
from apps.workspaces.admin_site.base import Button, ScopedAdmin
from apps.workspaces.admin_site.lists import Filters, owner
from apps.workspaces.callers import Caller
from apps.workspaces.pages.times import when


@admin.register(Team)
class TeamAdmin(ScopedAdmin):
    title = "Teams and fleets"
    empty = "Create a team or a fleet in the dashboard, so that agents can share entries."
    agent_path = "members__agent_id"
    list_display = [cells.text_column("name"), cells.badge_column("kind"), "agents", "entries_held"]

    def rows(self, caller: Caller) -> QuerySet[Team]:
        return selectors.with_usage(selectors.teams(caller))

    @admin.display(description="Agents")
    def agents(self, team: Team) -> Any:
        return cells.excerpt(", ".join(member.agent.slug for member in team.members.all()))

    @admin.display(description="Entries")
    def entries_held(self, team: Any) -> Any:
        entries = f"{reverse('admin:teams_entry_changelist')}?team={team.id}"
        shown = format_html(
            '<a class="mh-link" href="{}">{} entries</a>', entries, team.entry_count
        )
        return cells.aside(shown, rounded_size(team.entry_bytes))

    def heading(self, team: Team) -> str:
        return team.name

    def facts(self, caller: Caller, team: Team) -> dict[str, Any]:
        return {
            "Kind": cells.badge(team.kind),
            "Slug": team.slug,
            "Blueprint": team.get_blueprint_display(),
            "Entries": self.entries_held(team),
        }

    def tables(self, request: Any, team: Team) -> list[cells.Table]:
        members = [
            [cells.agent_link(member.agent), "Reads and writes" if member.can_write else "Reads"]
            for member in team.members.all()
        ]
        return [cells.Table("Agents", ["Agent", "Access"], members)]


class EntryFilters(Filters):
    def __init__(self, request: Any, *args: Any) -> None:
        super().__init__(request, *args)
        teams = selectors.teams(request.caller).order_by("slug")
        self.filters["team"] = owner("team_id", teams, label="Team or fleet", empty_label="Any")


@admin.register(Entry)
class EntryAdmin(ScopedAdmin):
    title = "Team and fleet entries"
    empty = "Entries appear when an agent with write access records something for its team."
    filters = EntryFilters
    agent_path, user_path, audited_as = "team__members__agent_id", "subject_id", "entry"
    search_fields = ["key", "content"]
    search_help_text = "Key or content"
    list_display = [
        *(cells.text_column("key"), cells.text_column("content"), "place"),
        cells.time_column("updated_at", "Updated"),
    ]

    def rows(self, caller: Caller) -> QuerySet[Entry]:
        return selectors.all_entries(caller).select_related("team", "author_agent")

    def get_search_results(self, request: Any, queryset: Any, search_term: str) -> Any:
        return selectors.containing(queryset, search_term.strip()), False

    def subject_id(self, entry: Entry) -> None:
        """An entry is shared, whoever's conversation it came from."""

    @admin.display(description="Team")
    def place(self, entry: Entry) -> Any:
        return cells.aside(cells.link(Team, entry.team_id, entry.team.slug), entry.category)

    def heading(self, entry: Entry) -> str:
        return entry.key

    def facts(self, caller: Caller, entry: Entry) -> dict[str, Any]:
        author = entry.author_agent
        return {
            "Content": cells.prose(entry.content),
            "Team": self.place(entry),
            "Written by": cells.agent_link(author) if author else f"A {entry.author_kind}",
            "Version": entry.version,
            "Updated": when(entry.updated_at),
            "Expires": entry.expires_at and when(entry.expires_at),
        }

    @Button("Forget", "delete", tone="danger")
    def forget(self, request: Any, entry: Entry) -> Any:
        return prompts.ask_to_remove(
            self,
            request,
            lambda version: services.delete_entry(
                request.caller, entry.team, entry.key, version=version
            ),
            form=VersionForm,
            initial={"version": entry.version},
            title="Forget this entry?",
            quotes=[f"{entry.key}: {entry.content}"],
            submit="Forget",
        )


class VersionForm(forms.Form):
    """So that an entry that was rewritten meanwhile is not forgotten unseen."""

    version = forms.IntegerField(required=False, widget=forms.HiddenInput)
