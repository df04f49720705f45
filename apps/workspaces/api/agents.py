from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response

from apps.workspaces import access, services
from apps.workspaces.api.base import ApiView, operation
from apps.workspaces.api.serializers import Input
from apps.workspaces.callers import Ability
from apps.workspaces.models import Agent


class AgentOut(serializers.ModelSerializer[Agent]):
    class Meta:
        model = Agent
        fields = ["id", "slug", *Agent.SETTINGS, "created_at"]


class AgentChange(Input, serializers.ModelSerializer[Agent]):
    class Meta:
        model = Agent
        fields = Agent.SETTINGS
        extra_kwargs = {"name": {"required": False}}


class AgentIn(AgentChange):
    class Meta(AgentChange.Meta):
        fields = ("slug", *Agent.SETTINGS)  # type: ignore[assignment]


class Agents(ApiView):
    tag = "Agents"

    @operation(Ability.READ_SETTINGS, lists=AgentOut)
    def get(self, request: Request) -> Response:
        """List agents"""
        return self.respond_with(self.page(access.agents(self.caller)))

    @operation(Ability.MANAGE, body=AgentIn, returns={201: AgentOut})
    def post(self, request: Request) -> Response:
        """Create an agent"""
        return Response(AgentOut(services.create_agent(self.caller, **self.body)).data, 201)


class OneAgent(ApiView):
    tag = "Agents"

    @operation(Ability.READ_SETTINGS, returns=AgentOut)
    def get(self, request: Request, slug: str) -> Response:
        """Read an agent's settings"""
        return Response(AgentOut(self.agent).data)

    @operation(Ability.MANAGE, body=AgentChange, returns=AgentOut)
    def patch(self, request: Request, slug: str) -> Response:
        """Change an agent's settings"""
        return Response(AgentOut(services.update_agent(self.caller, self.agent, **self.body)).data)
