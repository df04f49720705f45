from typing import Any

from rest_framework import serializers

from apps.conversations.models import OpenRequest
from apps.privacy.models import Receipt


class SharedItemOut(serializers.Serializer[Any]):
    store = serializers.CharField()
    id = serializers.UUIDField()


class ReceiptOut(serializers.ModelSerializer[Receipt]):
    receipt_id = serializers.UUIDField(source="id")
    user_id = serializers.UUIDField(source="subject_id", allow_null=True)
    erased = serializers.DictField(child=serializers.IntegerField(), help_text="Counts by store.")
    shared = SharedItemOut(
        many=True, help_text="Shared items that came from what was erased. They stay, for review."
    )
    final_at = serializers.DateTimeField(
        source="undoable_until",
        allow_null=True,
        help_text="Until when it can be undone. Null once it is final or undone.",
    )

    class Meta:
        model = Receipt
        fields = [
            *("receipt_id", "kind", "erased", "shared", "agent_id", "user_id"),
            *("actor_kind", "actor_id", "created_at", "final_at", "undone_at"),
        ]


class OpenRequestOut(serializers.ModelSerializer[OpenRequest]):
    request_id = serializers.UUIDField(source="id")
    user_id = serializers.UUIDField(source="subject_id")
    thread_id = serializers.UUIDField(source="message.thread_id")

    class Meta:
        model = OpenRequest
        fields = ["request_id", "reason", "user_id", "thread_id", "message", "created_at"]


class CountsOut(serializers.Serializer[Any]):
    counts = serializers.DictField(child=serializers.IntegerField(), help_text="Rows by store.")
