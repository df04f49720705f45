from typing import Any

from rest_framework import serializers

from apps.memories.models import Contradiction, Evidence, Note, ProjectStatement, Revision
from apps.schemas.models import FieldChange
from apps.workspaces.api.base import IdentityIn
from apps.workspaces.api.serializers import Input, NameField

MOST_NAMES = 100


class EvidenceOut(serializers.ModelSerializer[Evidence]):
    message_id = serializers.CharField(
        source="message.external_id", allow_null=True, allow_blank=True, help_text="Your id for it."
    )
    thread_id = serializers.UUIDField(source="message.thread_id", allow_null=True)

    class Meta:
        model = Evidence
        fields = ["quote", "said_at", "message", "message_id", "thread_id", "feedback"]


class RevisionOut(serializers.ModelSerializer[Revision]):
    at = serializers.DateTimeField(source="created_at")

    class Meta:
        model = Revision
        fields = ["id", "event", "text", "actor_kind", "actor_id", "at"]


class TrustReasonOut(serializers.Serializer[Any]):
    code = serializers.CharField()
    effect = serializers.IntegerField(help_text="In steps of trust, up or down.")
    text = serializers.CharField()


class TrustOut(serializers.Serializer[Any]):
    level = serializers.ChoiceField(["low", "medium", "high"])
    reasons = TrustReasonOut(many=True)


class NoteOut(serializers.ModelSerializer[Note]):
    """Needs a note from ``selectors.with_evidence`` that has been given its trust."""

    user_id = serializers.UUIDField(source="subject_id")
    evidence = EvidenceOut(many=True)
    trust = TrustOut()
    merged_from: Any = serializers.PrimaryKeyRelatedField(
        many=True, read_only=True, pk_field=serializers.UUIDField()
    )

    class Meta:
        model = Note
        fields = [
            *("id", "user_id", "title", "text", "kind", "status", "scope", "key", "entities"),
            "pinned",
            *("catalog_objects", "metadata", "source", "author_id", "evidence", "merged_from"),
            *("superseded_by", "revised_by", "said_at", "valid_from", "valid_until", "renewed_at"),
            *("confirmations", "recall_count", "last_recalled_at", "citation_count"),
            *("last_cited_at", "trust", "version", "created_at", "updated_at"),
        ]


class NoteDetailOut(NoteOut):
    history = RevisionOut(many=True)

    class Meta(NoteOut.Meta):
        fields = [*NoteOut.Meta.fields, "history"]


class NoteChange(IdentityIn):
    text = serializers.CharField(required=False)
    title = serializers.CharField(required=False, allow_blank=True, max_length=120)
    kind = serializers.ChoiceField(Note.Kind.values, required=False)
    scope = serializers.ChoiceField(Note.Scope.values, required=False)
    key = NameField(required=False, allow_blank=True, help_text="The same key updates the note.")
    entities = serializers.ListField(child=NameField(), required=False, max_length=MOST_NAMES)
    catalog_objects = serializers.ListField(
        child=NameField(), required=False, max_length=MOST_NAMES
    )
    pinned = serializers.BooleanField(
        required=False, help_text="Serve it on every turn, and never let it expire."
    )
    metadata = serializers.DictField(
        required=False, help_text="Yours. Notes that differ in a value never replace each other."
    )


class NoteIn(NoteChange):
    text = serializers.CharField()


class RejectionIn(IdentityIn):
    text = serializers.CharField(required=False, help_text="What is true instead.")


class RememberIn(IdentityIn):
    text = serializers.CharField(required=False, help_text="Default: the whole message.")


class SideOut(serializers.ModelSerializer[Note]):
    class Meta:
        model = Note
        fields = ["id", "text", "status", "source", "said_at"]


class DisputedFieldOut(serializers.ModelSerializer[FieldChange]):
    name = serializers.CharField(source="value.name")
    first = serializers.JSONField(source="old", help_text="What the user set by hand.")
    second = serializers.JSONField(source="new", help_text="What they said since.")

    class Meta:
        model = FieldChange
        fields = ["name", "first", "second", "quote", "said_at"]


class ContradictionOut(serializers.ModelSerializer[Contradiction]):
    """Either ``first`` and ``second`` are notes, or ``field`` holds both sides."""

    user_id = serializers.UUIDField(source="subject_id")
    status = serializers.SerializerMethodField()
    first = SideOut(allow_null=True)
    second = SideOut(allow_null=True)
    field = DisputedFieldOut(source="change", allow_null=True)

    class Meta:
        model = Contradiction
        fields = [
            *("id", "user_id", "status", "first", "second", "field", "resolution"),
            *("created_at", "resolved_at"),
        ]

    def get_status(self, contradiction: Any) -> str:
        return "open" if contradiction.is_open else "resolved"


class ResolutionIn(Input):
    resolution = serializers.ChoiceField(Contradiction.Resolution.values)
    new = serializers.JSONField(
        required=False, help_text="For `write_new`: the note's text, or the field's value."
    )


class StatementOut(serializers.ModelSerializer[ProjectStatement]):
    class Meta:
        model = ProjectStatement
        fields = ["id", "text", "public", "created_at", "updated_at"]


class StatementChange(Input):
    text = serializers.CharField(required=False)
    public = serializers.BooleanField(
        required=False, help_text="Whether visitors' answers may draw on it. At first, false."
    )


class StatementIn(StatementChange):
    text = serializers.CharField()


class PromotionIn(StatementChange):
    text = serializers.CharField(required=False, help_text="Default: the note's own wording.")
