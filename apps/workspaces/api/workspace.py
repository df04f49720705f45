from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response

from apps.workspaces import services
from apps.workspaces.api.base import ApiView, operation
from apps.workspaces.api.serializers import Input
from apps.workspaces.callers import Ability
from apps.workspaces.models import Workspace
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
