"""Teams and fleets, and which agents belong to them."""

from typing import Any

from django import forms
from django.contrib import messages
from django.db import transaction
from django.http import HttpResponse
from django.shortcuts import render

from apps.dashboard.views.inputs import posted
from apps.dashboard.views.setup.base import NamedForm
from apps.teams import selectors, services
from apps.teams.blueprints import BLUEPRINTS
from apps.teams.models import Team
from apps.workspaces import access
from apps.workspaces.callers import Ability, Caller
from apps.workspaces.models import Agent
from apps.workspaces.pages.base import FORM, PageRequest, go_to, page, page_from, problems_in
from apps.workspaces.pages.forms import EditForm

GRANTS: dict[str, dict[str, bool]] = {
    "read": {"can_write": False, "is_lead": False},
    "write": {"can_write": True, "is_lead": False},
    "lead": {"can_write": True, "is_lead": True},
}
ROLES = [("", "Not a member"), ("read", "Reads"), ("write", "Reads and writes")]
TEAM_ROLES = [*ROLES, ("lead", "Leads and writes")]
SHAPES = [
    (Team.Kind.TEAM, "A team. A few entries, all of them in every member’s context."),
    *((each.slug, f"{each.name}. {each.description}") for each in BLUEPRINTS.values()),
    (Team.Kind.FLEET, "A fleet. Up to 1,000 entries that many runs write and search."),
]


class NewTeamForm(NamedForm):
    shape = forms.ChoiceField(choices=SHAPES, initial=Team.Kind.TEAM, widget=forms.RadioSelect)

    def __init__(self, *args: Any, agents: list[Agent]) -> None:
        super().__init__(*args)
        if choices := [(agent.slug, agent.name) for agent in agents]:
            self.fields["agents"] = forms.MultipleChoiceField(
                choices=choices, required=False, widget=forms.CheckboxSelectMultiple
            )
            self.fields["lead"] = forms.ChoiceField(
                choices=[("", "The first agent that is ticked"), *choices],
                required=False,
                help_text="It may write. The others read, until you grant more.",
            )

    def options(self) -> dict[str, Any]:
        given = self.cleaned_data
        is_fleet = given["shape"] == Team.Kind.FLEET
        members: dict[str, Any] = {slug: {"agent": slug} for slug in given.get("agents", ())}
        lead = given.get("lead") or next(iter(members), None)
        if lead and not is_fleet:
            members[lead] = {"agent": lead, "is_lead": True}
        return {
            "slug": given["slug"],
            "name": given["name"],
            "kind": Team.Kind.FLEET if is_fleet else Team.Kind.TEAM,
            "blueprint": given["shape"] if given["shape"] in BLUEPRINTS else "",
            "members": list(members.values()),
        }


class TeamForm(EditForm, forms.Form):
    name = forms.CharField(max_length=200)

    def __init__(self, data: Any, *, team: Team, agents: list[Agent]) -> None:
        super().__init__(data, initial={"name": team.name})
        self.agents = agents
        now = {
            member.agent_id: "read"
            if not member.can_write
            else "lead"
            if member.is_lead
            else "write"
            for member in team.members.all()
        }
        for agent in agents:
            role = now.get(agent.id, "")
            self.fields[f"agent_{agent.slug}"] = forms.ChoiceField(
                label=agent.name,
                choices=ROLES if team.is_fleet and role != "lead" else TEAM_ROLES,
                initial=role,
                required=False,
            )

    @transaction.atomic
    def save(self, caller: Caller, team: Team) -> None:
        changes = self.changes
        services.update_team(caller, team, name=changes.get("name", ""))
        for agent in self.agents:
            if role := changes.get(f"agent_{agent.slug}"):
                services.set_member(caller, team, agent, **GRANTS[role])
            elif role == "" and team.members.filter(agent=agent).exists():
                services.remove_member(caller, team, agent)


@page(Ability.READ_SHARED)
def teams(request: PageRequest) -> HttpResponse:
    found = selectors.with_usage(selectors.teams(request.caller))
    listed = page_from(request, found, oldest_first=True)
    return render(request, "teams/teams.html", {"page": listed})


@page(Ability.MANAGE, methods=FORM)
def create(request: PageRequest) -> HttpResponse:
    form = NewTeamForm(posted(request), agents=_agents(request))
    if form.is_valid():
        with problems_in(form):
            team = services.create_team(request.caller, **form.options())
            return go_to(request, "team", team.slug)
    return render(request, "teams/new_team.html", {"form": form})


@page(Ability.MANAGE, methods=FORM)
def edit(request: PageRequest, slug: str) -> HttpResponse:
    team = selectors.team(request.caller, slug)
    form = TeamForm(posted(request), team=team, agents=_agents(request))
    if form.is_valid():
        with problems_in(form):
            form.save(request.caller, team)
            messages.success(request, f"The {team.kind} is saved.")
            return go_to(request, "team", slug)
    return render(request, "teams/edit_team.html", {"team": team, "form": form})


@page(Ability.MANAGE, methods=FORM)
def delete(request: PageRequest, slug: str) -> HttpResponse:
    team = access.one(selectors.with_usage(selectors.teams(request.caller)), slug=slug)
    if request.method == "GET":
        return render(request, "teams/delete_team.html", {"team": team})
    services.delete_team(request.caller, team)
    messages.success(request, f"The {team.kind} is deleted.")
    return go_to(request, "teams")


def _agents(request: PageRequest) -> list[Agent]:
    return list(access.agents(request.caller).order_by("name"))
