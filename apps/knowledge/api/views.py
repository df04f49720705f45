from typing import Any
from uuid import UUID

import django_filters
from django.http import FileResponse
from drf_spectacular.types import OpenApiTypes
from rest_framework.request import Request
from rest_framework.response import Response

from apps.audit import services as audit
from apps.core.errors import Conflict
from apps.knowledge import selectors, services
from apps.knowledge.api.serializers import (
    AttachmentIn,
    DocumentIn,
    DocumentOut,
    DocumentTextOut,
    KnowledgeIn,
    PassageOut,
    PublicIn,
)
from apps.knowledge.api.uploads import UploadParser
from apps.knowledge.downloads import download
from apps.knowledge.models import Document
from apps.knowledge.services.lifecycle import event, ids
from apps.workspaces import access
from apps.workspaces.api.base import ApiView, IdentityIn, operation
from apps.workspaces.callers import Ability


class DocumentFilter(django_filters.FilterSet):
    q = django_filters.CharFilter("name", "icontains", help_text="Part of the name.")

    class Meta:
        model = Document
        fields = ["status", "reason", "format"]


class AttachmentFilter(DocumentFilter):
    thread = django_filters.CharFilter("thread__name", strip=False, help_text="Your name for it.")


class DocumentView(ApiView):
    tag = "Knowledge"

    def document(self) -> Document:
        """The document or attachment in the path. If a user is named, an attachment is theirs."""
        found = selectors.documents(self.caller, self.agent)
        if self.names_someone():
            theirs = selectors.attachments_of(self.caller, self.identify())
            found = selectors.knowledge(self.caller, self.agent) | theirs
        return access.one(found, id=self.kwargs["document_id"])

    def read(self, verb: str) -> Document:
        document = self.document()
        audit.retrieved(self.caller, event(document, verb), [document.id], **ids(document))
        return document


class Documents(DocumentView):
    parser_classes = [UploadParser]

    @operation(Ability.READ_SHARED, filters=DocumentFilter, lists=DocumentOut)
    def get(self, request: Request, slug: str) -> Response:
        """List an agent's knowledge"""
        page = self.page(selectors.knowledge(self.caller, self.agent))
        audit.retrieved_rows(self.caller, "document.list", page.rows, agent_id=self.agent.id)
        return self.respond_with(page)

    @operation(Ability.WRITE_SHARED, body=KnowledgeIn, returns={202: DocumentOut})
    def post(self, request: Request, slug: str) -> Response:
        """Upload knowledge for all of an agent's users

        It is parsed in the background. Bytes that the agent already has give the same document.
        """
        document = services.add_document(self.caller, self.agent, **self.body)
        return Response(DocumentOut(document).data, 202)


class OneDocument(DocumentView):
    def get_parsers(self) -> list[Any]:
        is_patch = getattr(self.request, "method", None) == "PATCH"
        return super().get_parsers() if is_patch else [UploadParser()]

    @operation(Ability.READ_SHARED, query=IdentityIn, returns=DocumentOut)
    def get(self, request: Request, slug: str, document_id: UUID) -> Response:
        """Read the status of a document or an attachment"""
        return Response(DocumentOut(self.read("read")).data)

    @operation(Ability.WRITE_SHARED, body=DocumentIn, returns={202: DocumentOut})
    def put(self, request: Request, slug: str, document_id: UUID) -> Response:
        """Replace a document

        The old version is served until the new one is parsed, and stays if that fails.
        """
        document = services.replace_document(self.caller, self.document(), **self.body)
        return Response(DocumentOut(document).data, 202)

    @operation(Ability.WRITE_SHARED, body=PublicIn, returns=DocumentOut)
    def patch(self, request: Request, slug: str, document_id: UUID) -> Response:
        """Make a document public or private"""
        document = services.set_public(self.caller, self.document(), **self.body)
        return Response(DocumentOut(document).data)

    @operation(Ability.WRITE_MEMORY, query=IdentityIn, returns={204: None})
    def delete(self, request: Request, slug: str, document_id: UUID) -> Response:
        """Delete a document or an attachment, with its file and passages"""
        services.delete_document(self.caller, self.document())
        return Response(status=204)


class RetryDocument(DocumentView):
    @operation(Ability.WRITE_MEMORY, body=IdentityIn, returns={202: DocumentOut})
    def post(self, request: Request, slug: str, document_id: UUID) -> Response:
        """Parse a failed document or attachment again"""
        document = services.retry_document(self.caller, self.document())
        return Response(DocumentOut(document).data, 202)


class DocumentText(DocumentView):
    @operation(Ability.READ_SHARED, query=IdentityIn, returns=DocumentTextOut)
    def get(self, request: Request, slug: str, document_id: UUID) -> Response:
        """Read the text of a document or an attachment"""
        document = self.read("read_text")
        if not document.passage_count:
            raise Conflict(document.error or "It has not been parsed yet.", code="not_ready")
        with_text = selectors.documents(self.caller, self.agent).defer(None)
        return Response(DocumentTextOut(access.one(with_text, id=document.id)).data)


class DocumentPassages(DocumentView):
    @operation(Ability.READ_SHARED, query=IdentityIn, lists=PassageOut)
    def get(self, request: Request, slug: str, document_id: UUID) -> Response:
        """List the passages of a document or an attachment, in order"""
        passages = self.read("read_passages").passages.all()
        return self.respond_with(self.page(passages, oldest_first=True))


class DocumentFile(DocumentView):
    def perform_content_negotiation(self, request: Request, force: bool = False) -> Any:
        """The answer is the file, so an Accept header that leaves out JSON is no error."""
        return super().perform_content_negotiation(request, force=True)

    @operation(
        Ability.READ_SHARED,
        query=IdentityIn,
        returns={(200, "application/octet-stream"): OpenApiTypes.BINARY},
    )
    def get(self, request: Request, slug: str, document_id: UUID) -> FileResponse:
        """Download the file of a document or an attachment"""
        return download(self.read("download"))


class Attachments(DocumentView):
    parser_classes = [UploadParser]

    @operation(Ability.READ_MEMORY, query=IdentityIn, filters=AttachmentFilter, lists=DocumentOut)
    def get(self, request: Request, slug: str) -> Response:
        """List a user's attachments"""
        page = self.page(selectors.attachments_of(self.caller, self.identify()))
        audit.retrieved_rows(self.caller, "attachment.list", page.rows, agent_id=self.agent.id)
        return self.respond_with(page)

    @operation(Ability.WRITE_MEMORY, body=AttachmentIn, returns={202: DocumentOut})
    def post(self, request: Request, slug: str) -> Response:
        """Attach a file to a user's thread

        Its id works with the routes under `documents`. Secrets in it are masked.
        """
        document = services.add_attachment(self.caller, self.identify(), **self.body)
        return Response(DocumentOut(document).data, 202)
