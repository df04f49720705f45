import django_filters
from rest_framework.request import Request
from rest_framework.response import Response

from apps.teams import selectors, services
from apps.teams.api.serializers import (
    BlueprintsOut,
    GrantIn,
    TeamChange,
    TeamDetailOut,
    TeamIn,
    TeamMemberOut,
    TeamOut,
)
from apps.teams.blueprints import BLUEPRINTS
from apps.teams.models import Team
from apps.workspaces import access
from apps.workspaces.api.base import ApiView, operation
from apps.workspaces.callers import Ability


class TeamFilter(django_filters.FilterSet):
    agent = django_filters.CharFilter("members__agent__slug")

    class Meta:
        model = Team
        fields = ["kind"]


class TeamView(ApiView):
    tag = "Teams and fleets"

    def team(self) -> Team:
        return selectors.team(self.caller, self.kwargs["team_slug"])

    def show(self, slug: str, status: int = 200) -> Response:
        team = access.one(selectors.with_usage(selectors.teams(self.caller)), slug=slug)
        warnings = [concern._asdict() for concern in selectors.concerns(self.caller, team)]
        return Response({**TeamOut(team).data, "warnings": warnings}, status)


class Teams(TeamView):
    @operation(Ability.READ_SHARED, filters=TeamFilter, lists=TeamOut)
    def get(self, request: Request) -> Response:
        """List teams and fleets"""
        return self.respond_with(self.page(selectors.with_usage(selectors.teams(self.caller))))

    @operation(Ability.MANAGE, body=TeamIn, returns={201: TeamDetailOut})
    def post(self, request: Request) -> Response:
        """Create a team or a fleet"""
        return self.show(services.create_team(self.caller, **self.body).slug, 201)


class OneTeam(TeamView):
    @operation(Ability.READ_SHARED, returns=TeamDetailOut)
    def get(self, request: Request, team_slug: str) -> Response:
        """Read a team, with warnings of many similar or stale keys"""
        return self.show(team_slug)

    @operation(Ability.MANAGE, body=TeamChange, returns=TeamDetailOut)
    def patch(self, request: Request, team_slug: str) -> Response:
        """Rename a team or replace its members"""
        services.update_team(self.caller, self.team(), **self.body)
        return self.show(team_slug)

    @operation(Ability.MANAGE, returns={204: None})
    def delete(self, request: Request, team_slug: str) -> Response:
        """Delete a team and its entries"""
        services.delete_team(self.caller, self.team())
        return Response(status=204)


class TeamMembers(TeamView):
    @operation(Ability.READ_SHARED, lists=TeamMemberOut)
    def get(self, request: Request, team_slug: str) -> Response:
        """List a team's agents"""
        members = self.team().members.select_related("agent")
        return self.respond_with(self.page(members, oldest_first=True))


class OneTeamMember(TeamView):
    @operation(Ability.MANAGE, body=GrantIn, returns=TeamMemberOut)
    def put(self, request: Request, team_slug: str, slug: str) -> Response:
        """Add an agent to a team, or change its grant"""
        member = services.set_member(self.caller, self.team(), self.agent, **self.body)
        return Response(TeamMemberOut(member).data)

    @operation(Ability.MANAGE, returns={204: None})
    def delete(self, request: Request, team_slug: str, slug: str) -> Response:
        """Take an agent out of a team

        The entries it wrote stay.
        """
        services.remove_member(self.caller, self.team(), self.agent)
        return Response(status=204)


class TeamBlueprints(TeamView):
    @operation(Ability.READ_SHARED, returns=BlueprintsOut)
    def get(self, request: Request) -> Response:
        """List starting shapes for a team"""
        return Response(BlueprintsOut({"results": BLUEPRINTS.values(), "next_cursor": None}).data)
