from typing import Any

import orjson
from django.http import FileResponse
from django.urls import path
from drf_spectacular.types import OpenApiTypes
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response

from apps.core import limits
from apps.core.errors import TooLarge
from apps.jobs.models import Job
from apps.knowledge.api.uploads import UploadParser
from apps.privacy.api.forgetting import PrivacyView
from apps.transfer import services as transfer
from apps.transfer.services import uploads
from apps.transfer.services.layout import MEDIA_TYPE
from apps.workspaces import access
from apps.workspaces.api.base import ApiView, IdentityIn, operation
from apps.workspaces.api.jobs import AcceptedOut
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
    file = serializers.FileField(help_text="An export, or a history of conversations.")
    restore_erased = serializers.BooleanField(
        default=False, help_text="Also bring back what has been erased since the file was made."
    )
    background = serializers.BooleanField(
        default=False, help_text="Answer at once with 202 and the job, whose result has the counts."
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


IMPORTED = {200: ImportCountsOut, 202: AcceptedOut}


def _counts_or_job(view: ApiView, accepted: Any) -> Any:
    if view.body["background"]:
        return accepted
    answer = accepted.data if isinstance(accepted, Response) else orjson.loads(accepted.content)
    job = access.one(Job.objects.filter(workspace_id=view.caller.workspace_id), id=answer["job"])
    return Response(uploads.outcome(job))


def _accept(view: ApiView, **target: Any) -> Response:
    options = {name: it for name, it in view.body.items() if name != "background"}
    return Response({"job": transfer.queue_import(view.caller, **target, **options).id}, 202)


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

    @operation(Ability.WRITE_MEMORY, body=IntoAgentIn, returns=IMPORTED, then=_counts_or_job)
    def post(self, request: Request, slug: str) -> Response:
        """Import into an agent

        Takes a user's export, an agent's, ChatGPT's or Claude's data export, JSON Lines of
        messages, or what mem0's `get_all` returns. Name the `user` whose file it is, or to import
        one person under another id. A faulty file adds nothing, and it is safe to repeat.
        """
        who = self.identify() if self.names_someone() or self.caller.pin else None
        return _accept(self, agent=self.agent, who=who)


class ImportIntoWorkspace(PrivacyView):
    parser_classes = [ImportParser]

    @operation(Ability.MANAGE, body=IntoWorkspaceIn, returns=IMPORTED, then=_counts_or_job)
    def post(self, request: Request) -> Response:
        """Import an agent or a workspace

        It adds everything or nothing, and is safe to repeat.
        """
        return _accept(self)


urlpatterns = [
    path("agents/<slug:slug>/export", ExportUser.as_view()),
    path("agents/<slug:slug>/export/all", ExportAgent.as_view()),
    path("agents/<slug:slug>/import", ImportIntoAgent.as_view()),
    path("workspace/export", ExportWorkspace.as_view()),
    path("workspace/import", ImportIntoWorkspace.as_view()),
]
