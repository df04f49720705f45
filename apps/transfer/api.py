from typing import Any

from django.http import FileResponse
from django.urls import path
from drf_spectacular.types import OpenApiTypes
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response

from apps.core import limits
from apps.core.errors import TooLarge
from apps.knowledge.api.uploads import UploadParser
from apps.privacy.api.forgetting import PrivacyView
from apps.transfer import services as transfer
from apps.transfer.services.layout import MEDIA_TYPE
from apps.workspaces.api.base import IdentityIn, operation
from apps.workspaces.api.serializers import Input
from apps.workspaces.callers import Ability

EXPORT = {(200, MEDIA_TYPE): OpenApiTypes.BINARY}


class ImportParser(UploadParser):
    def check_size(self, size: int) -> None:
        if size > limits.IMPORT_BYTES:
            raise TooLarge(
                f"The file is over the limit of {limits.describe_size(limits.IMPORT_BYTES)}. "
                "`memoryhub import` has none.",
                field="file",
            )


class FileIn(Input):
    file = serializers.FileField(help_text="An export, in JSON Lines.")
    restore_erased = serializers.BooleanField(
        default=False, help_text="Also bring back what has been erased since the file was made."
    )


class IntoAgentIn(FileIn, IdentityIn):
    pass


class IntoWorkspaceIn(FileIn):
    slug = serializers.SlugField(
        required=False, max_length=64, help_text="For an agent's export: the slug to give it here."
    )


class ImportCountsOut(serializers.Serializer[Any]):
    added = serializers.DictField(child=serializers.IntegerField(), help_text="Rows by store.")
    already_there = serializers.DictField(child=serializers.IntegerField())
    skipped = serializers.DictField(
        child=serializers.IntegerField(), help_text="Erased since the file was made."
    )


class ExportUser(PrivacyView):
    @operation(Ability.READ_MEMORY, query=IdentityIn, returns=EXPORT)
    def get(self, request: Request, slug: str) -> FileResponse:
        """Export a user"""
        return transfer.download(transfer.export_subject(self.caller, self.identify()))


class ExportAgent(PrivacyView):
    @operation(Ability.MANAGE, returns=EXPORT)
    def get(self, request: Request, slug: str) -> FileResponse:
        """Export an agent with its knowledge and its users"""
        return transfer.download(transfer.export_agent(self.caller, self.agent))


class ExportWorkspace(PrivacyView):
    @operation(Ability.ADMINISTER, returns=EXPORT)
    def get(self, request: Request) -> FileResponse:
        """Export the workspace

        Members, keys and the audit log are not part of it.
        """
        return transfer.download(transfer.export_workspace(self.caller))


class ImportIntoAgent(PrivacyView):
    parser_classes = [ImportParser]

    @operation(Ability.WRITE_MEMORY, body=IntoAgentIn, returns=ImportCountsOut)
    def post(self, request: Request, slug: str) -> Response:
        """Import into an agent

        Takes a user's export, an agent's, or what mem0's `get_all` returns. Name a `user` to
        import one person under another id. It adds everything or nothing, and is safe to repeat.
        """
        who = self.identify() if self.names_someone() or self.caller.pin else None
        imported = transfer.import_file(self.caller, agent=self.agent, who=who, **self.body)
        return Response(ImportCountsOut(imported).data)


class ImportIntoWorkspace(PrivacyView):
    parser_classes = [ImportParser]

    @operation(Ability.MANAGE, body=IntoWorkspaceIn, returns=ImportCountsOut)
    def post(self, request: Request) -> Response:
        """Import an agent or a workspace

        It adds everything or nothing, and is safe to repeat.
        """
        return Response(ImportCountsOut(transfer.import_file(self.caller, **self.body)).data)


urlpatterns = [
    path("agents/<slug:slug>/export", ExportUser.as_view()),
    path("agents/<slug:slug>/export/all", ExportAgent.as_view()),
    path("agents/<slug:slug>/import", ImportIntoAgent.as_view()),
    path("workspace/export", ExportWorkspace.as_view()),
    path("workspace/import", ImportIntoWorkspace.as_view()),
]
