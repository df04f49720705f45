from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response

from apps.core.api.serializers import Input
from apps.core.errors import Invalid
from apps.privacy.api.serializers import ReceiptOut
from apps.privacy.services import forget_agent, forget_workspace
from apps.workspaces import access, services
from apps.workspaces.api.base import ApiView, operation
from apps.workspaces.callers import Ability
from apps.workspaces.models import Agent, Workspace
from apps.workspaces.services.workspaces import SETTINGS as WORKSPACE_SETTINGS


class WorkspaceOut(serializers.ModelSerializer[Workspace]):
    class Meta:
        model = Workspace
        fields = ["id", *WORKSPACE_SETTINGS, "created_at"]


class WorkspaceChange(Input, serializers.ModelSerializer[Workspace]):
    class Meta:
        model = Workspace
        fields = WORKSPACE_SETTINGS
        extra_kwargs = {"name": {"required": False}, "audit_retention_days": {"min_value": 1}}


class Confirmation(Input):
    confirm = serializers.UUIDField(help_text="The workspace's id.")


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


class CurrentWorkspace(ApiView):
    tag = "Workspace"

    @operation(Ability.READ_SETTINGS, returns=WorkspaceOut)
    def get(self, request: Request) -> Response:
        """Read the key's workspace"""
        return Response(WorkspaceOut(self.caller.workspace).data)

    @operation(Ability.ADMINISTER, body=WorkspaceChange, returns=WorkspaceOut)
    def patch(self, request: Request) -> Response:
        """Change the workspace's settings

        `memory_enabled` is the master switch. Nothing is deleted when it goes off, and retention
        keeps counting.
        """
        return Response(WorkspaceOut(services.update_workspace(self.caller, **self.body)).data)

    @operation(Ability.ADMINISTER, query=Confirmation, returns=ReceiptOut)
    def delete(self, request: Request) -> Response:
        """Erase the workspace

        Everything in it goes, this key included, so keep the receipt. It cannot be undone.
        """
        if self.params["confirm"] != self.caller.workspace_id:
            raise Invalid("'confirm' must be the id of this key's workspace.", field="confirm")
        return Response(ReceiptOut(forget_workspace(self.caller)).data)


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

    @operation(Ability.MANAGE, returns=ReceiptOut)
    def delete(self, request: Request, slug: str) -> Response:
        """Erase an agent

        Its users, subscribers, knowledge and keys go with it. It cannot be undone.
        """
        return Response(ReceiptOut(forget_agent(self.caller, self.agent)).data)
