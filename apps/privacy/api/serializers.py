from typing import Any

from rest_framework import serializers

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

    class Meta:
        model = Receipt
        fields = [
            *("receipt_id", "kind", "erased", "shared", "agent_id", "user_id"),
            *("actor_kind", "actor_id", "created_at"),
        ]


class CountsOut(serializers.Serializer[Any]):
    counts = serializers.DictField(child=serializers.IntegerField(), help_text="Rows by store.")
