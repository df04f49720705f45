from typing import Any

from rest_framework import serializers

from apps.learning.models import (
    CatalogObject,
    CurationRun,
    CurationStep,
    Review,
    TokenUsage,
)
from apps.learning.reasons import explain
from apps.learning.services.catalog import MOST_NAMES
from apps.workspaces.api.base import IdentityIn
from apps.workspaces.api.serializers import Input, NameField


class Explanation(serializers.CharField):
    """The sentence for a reason's fixed word."""

    def to_representation(self, value: str) -> str:
        return explain(value) if value else ""


class ReviewIn(IdentityIn):
    thread = NameField(required=False, help_text="Default: each thread that has something new.")


class ReviewOut(serializers.ModelSerializer[Review]):
    thread_id = serializers.UUIDField()
    lesson_id = serializers.UUIDField(source="thread.lesson.id", allow_null=True)
    explanation = Explanation(source="reason")

    class Meta:
        model = Review
        fields = ["thread_id", "lesson_id", "reason", "explanation", "reviewed_at"]


class CurateIn(IdentityIn):
    dry_run = serializers.BooleanField(default=False, help_text="Say what would be done.")


class StepOut(serializers.ModelSerializer[CurationStep]):
    source_ids: Any = serializers.SlugRelatedField(
        "note_id", source="sources", many=True, read_only=True
    )
    note_id = serializers.UUIDField(source="result_id", allow_null=True)
    explanation = Explanation(source="refusal")

    class Meta:
        model = CurationStep
        fields = ["action", "source_ids", "note_id", "refusal", "explanation", "undone_at"]


class RunOut(serializers.ModelSerializer[CurationRun]):
    user_id = serializers.UUIDField(source="subject_id")
    steps = StepOut(many=True)

    class Meta:
        model = CurationRun
        fields = [
            *("id", "job_id", "user_id", "dry_run", "active_before", "active_after", "steps"),
            "created_at",
        ]


class UnmergedOut(serializers.Serializer[Any]):
    restored = serializers.ListField(child=serializers.UUIDField())


class CatalogIn(Input):
    names = serializers.ListField(
        child=NameField(), max_length=MOST_NAMES, help_text="Every object that exists now."
    )


class CatalogOut(serializers.Serializer[Any]):
    count = serializers.IntegerField()
    added = serializers.IntegerField()
    removed = serializers.IntegerField()


class CatalogObjectOut(serializers.ModelSerializer[CatalogObject]):
    class Meta:
        model = CatalogObject
        fields = ["name", "created_at"]


class UsageOut(serializers.ModelSerializer[TokenUsage]):
    class Meta:
        model = TokenUsage
        fields = ["day", "tokens"]
