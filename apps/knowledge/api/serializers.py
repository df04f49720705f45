from typing import Any

from drf_spectacular.utils import extend_schema_field
from rest_framework import serializers

from apps.knowledge.models import Document, Passage
from apps.knowledge.parsing import is_encoding
from apps.knowledge.services.uploads import IF_EXISTS
from apps.workspaces.api.base import IdentityIn
from apps.workspaces.api.serializers import Input, NameField

PATH_CHARS = 1024


class FileIn(Input):
    file = serializers.FileField(
        allow_empty_file=True,
        help_text="A PDF, an Office or OpenDocument file, a picture of text, mail, EPUB or text.",
    )
    encoding = serializers.CharField(
        required=False, max_length=40, help_text="Of a text file, in place of the guess."
    )

    def validate_encoding(self, name: str) -> str:
        if not is_encoding(name):
            raise serializers.ValidationError(
                "This is not a known encoding. Use a name such as utf-8, windows-1252 or shift_jis."
            )
        return name


class DocumentIn(FileIn):
    path = serializers.CharField(
        required=False,
        max_length=PATH_CHARS,
        trim_whitespace=False,
        help_text="Where the file comes from, so that you can find its document again.",
    )


class PublicIn(Input):
    public = serializers.BooleanField(help_text="Whether visitors' answers may draw on it.")


class KnowledgeIn(DocumentIn):
    public = serializers.BooleanField(
        default=None,
        allow_null=True,
        help_text="Whether visitors' answers may draw on it. A new document is private by default.",
    )
    if_exists = serializers.ChoiceField(
        IF_EXISTS,
        default="keep_both",
        help_text="What to do if a document has this name. `refuse` answers 409 with the code "
        "`name_taken`, or `already_uploaded` for the same bytes.",
    )


class AttachmentIn(FileIn, IdentityIn):
    thread = NameField(help_text="Your name for the thread.")
    throwaway = serializers.BooleanField(default=False)


class DocumentProgressOut(serializers.Serializer[Any]):
    step = serializers.CharField(help_text="`ocr` counts pages, and `embedding` passages.")
    done = serializers.IntegerField(source="step_done")
    total = serializers.IntegerField(source="step_total")


class DocumentOut(serializers.ModelSerializer[Document]):
    job = serializers.UUIDField(source="job_id", allow_null=True, help_text="Its latest parse job.")
    user_id = serializers.UUIDField(source="subject_id", allow_null=True)
    thread_id = serializers.UUIDField(allow_null=True)
    reason = serializers.SerializerMethodField(help_text="A stable code for `error`.")
    error = serializers.SerializerMethodField(help_text="Why it failed, and what to do.")
    warning = serializers.SerializerMethodField(help_text="What part of it could not be read.")
    progress = serializers.SerializerMethodField(help_text="Of the slow work that is under way.")
    sha256 = serializers.CharField(source="digest", help_text="Of the file that is served.")

    class Meta:
        model = Document
        fields = [
            *("id", "job", "status", "reason", "error", "name", "size", "format", "characters"),
            *("passage_count", "replacement_name", "user_id", "thread_id", "uploaded_at"),
            *("warning", "public", "path", "encoding", "sha256", "progress", "created_at"),
        ]

    @extend_schema_field(DocumentProgressOut(allow_null=True))
    def get_progress(self, document: Document) -> Any:
        return DocumentProgressOut(document).data if document.step else None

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
        fields = ["id", "position", "text", "location", "page", "slide", "sheet", "heading", "ocr"]
