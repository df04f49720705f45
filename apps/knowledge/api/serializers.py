from typing import Any

from rest_framework import serializers

from apps.knowledge.models import Document, Passage
from apps.workspaces.api.base import IdentityIn
from apps.workspaces.api.serializers import Input, NameField


class DocumentIn(Input):
    file = serializers.FileField(
        allow_empty_file=True, help_text="PDF, DOCX, PPTX, XLSX, CSV, HTML, Markdown or text."
    )


class PublicIn(Input):
    public = serializers.BooleanField(help_text="Whether visitors' answers may draw on it.")


class KnowledgeIn(DocumentIn):
    public = serializers.BooleanField(
        default=None,
        allow_null=True,
        help_text="Whether visitors' answers may draw on it. A new document is private by default.",
    )


class AttachmentIn(DocumentIn, IdentityIn):
    thread = NameField(help_text="Your name for the thread.")
    throwaway = serializers.BooleanField(default=False)


class DocumentOut(serializers.ModelSerializer[Document]):
    job = serializers.UUIDField(source="job_id", allow_null=True, help_text="Its latest parse job.")
    user_id = serializers.UUIDField(source="subject_id", allow_null=True)
    thread_id = serializers.UUIDField(allow_null=True)
    reason = serializers.SerializerMethodField(help_text="A stable code for `error`.")
    error = serializers.SerializerMethodField(help_text="Why it failed, and what to do.")
    warning = serializers.SerializerMethodField(help_text="What part of it could not be read.")

    class Meta:
        model = Document
        fields = [
            *("id", "job", "status", "reason", "error", "name", "size", "format", "characters"),
            *("passage_count", "replacement_name", "user_id", "thread_id", "uploaded_at"),
            *("warning", "public", "created_at"),
        ]

    def get_reason(self, document: Document) -> str | None:
        return document.reason or None

    def get_error(self, document: Document) -> str | None:
        return document.error or None

    def get_warning(self, document: Document) -> str | None:
        return document.warning or None


class DocumentTextOut(serializers.Serializer[Any]):
    text = serializers.CharField()


class PassageOut(serializers.ModelSerializer[Passage]):
    location = serializers.CharField()

    class Meta:
        model = Passage
        fields = ["id", "position", "text", "location", "page", "slide", "sheet", "heading"]
