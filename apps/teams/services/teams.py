"""Teams, fleets and which agents belong to them."""

from collections.abc import Mapping, Sequence
from typing import Any

from django.db import IntegrityError, transaction

from apps.audit import ledger
from apps.audit import services as audit
from apps.core.errors import Conflict, Invalid, NotFound
from apps.teams import selectors
from apps.teams.models import Membership, Team
from apps.workspaces import access
from apps.workspaces.callers import Ability, Caller
from apps.workspaces.models import Agent

Members = Sequence[Mapping[str, Any]]  # each {agent: slug, can_write?, is_lead?}


@transaction.atomic
def create_team(
    caller: Caller,
    *,
    slug: str,
    name: str = "",
    kind: str = Team.Kind.TEAM,
    blueprint: str = "",
    members: Members = (),
) -> Team:
    """Under a blueprint the first member leads, unless another is named."""
    caller.require(Ability.MANAGE)
    team = Team(
        workspace=caller.workspace, slug=slug, name=name or slug, kind=kind, blueprint=blueprint
    )
    team.clean_fields(exclude=["workspace"])
    if blueprint and team.is_fleet:
        raise Invalid("A blueprint shapes a team, not a fleet.", field="blueprint")
    try:
        with transaction.atomic():
            team.save()
    except IntegrityError:
        raise Conflict(f"The slug '{slug}' is taken.", code="slug_taken", field="slug") from None
    audit.stored(caller, "team.create", [team.id])
    if blueprint and members and not any(member.get("is_lead") for member in members):
        members = [{"is_lead": True, **members[0]}, *members[1:]]
    _replace_members(caller, team, members)
    return team


@transaction.atomic
def update_team(
    caller: Caller, team: Team, *, name: str = "", members: Members | None = None
) -> Team:
    team = _managed(caller, team)
    if name and name != team.name:
        team.name = name
        team.clean_fields(exclude=["workspace"])
        team.save(update_fields=["name"])
        audit.changed(caller, "team.rename", [team.id])
    if members is not None:
        _replace_members(caller, team, members)
    return team


@transaction.atomic
def delete_team(caller: Caller, team: Team) -> None:
    team = _managed(caller, team)
    ids = list(team.entries.values_list("id", flat=True))
    audit.deleted(caller, "team.delete", [team.id, *ids], counts={"entries": len(ids)})
    team.delete()


@transaction.atomic
def set_member(
    caller: Caller,
    team: Team,
    agent: Agent,
    *,
    can_write: bool | None = None,
    is_lead: bool | None = None,
) -> Membership:
    """Add an agent or change its grant. Unless told otherwise, leads and fleet agents write."""
    team = _managed(caller, team)
    access.check_agent(caller, agent)
    member, _ = team.members.get_or_create(agent=agent, defaults={"can_write": team.is_fleet})
    with ledger.watching(caller.workspace_id, member, "can_write"):
        if is_lead is not None:
            member.is_lead, member.can_write = is_lead, is_lead or member.can_write
        if can_write is not None:
            member.can_write = can_write
    member.save()
    counts = {"can_write": int(member.can_write), "is_lead": int(member.is_lead)}
    audit.changed(caller, "team.member_set", [team.id], agent_id=agent.id, counts=counts)
    return member


@transaction.atomic
def remove_member(caller: Caller, team: Team, agent: Agent) -> None:
    team = _managed(caller, team)
    member = access.one(team.members.all(), agent=agent)
    ledger.record_closing(caller.workspace_id, member, removed=True)
    member.delete()
    audit.changed(caller, "team.member_remove", [team.id], agent_id=agent.id)


def locked(caller: Caller, team: Team, agent: Agent | None = None) -> Team:
    """Whatever changes a team's members or entries holds its row, so its limits are exact."""
    found = selectors.teams(caller, agent).select_for_update(of=["self"], no_key=True)
    return access.one(found, id=team.id)


def _managed(caller: Caller, team: Team) -> Team:
    caller.require(Ability.MANAGE)
    return locked(caller, team)


def _replace_members(caller: Caller, team: Team, members: Members) -> None:
    kept: list[Agent] = []
    for member in members:
        grants = dict(member)
        slug = grants.pop("agent")
        try:
            agent = access.agent(caller, slug)
        except NotFound:
            raise Invalid(f"There is no agent '{slug}'.", field="members") from None
        if agent in kept:
            raise Invalid(f"The agent '{slug}' is listed twice.", field="members")
        kept.append(agent)
        set_member(caller, team, agent, **grants)
    for gone in team.members.exclude(agent__in=kept).select_related("agent"):
        remove_member(caller, team, gone.agent)
