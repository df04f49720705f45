from functools import partial
from typing import Any

from django.db import transaction
from rest_framework import serializers
from rest_framework.response import Response

from apps.conversations.models import OpenRequest
from apps.jobs import services as jobs
from apps.jobs.models import Job
from apps.privacy.models import Receipt
from apps.workspaces.api.serializers import Input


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
    job = serializers.UUIDField(
        source="job_id", allow_null=True, help_text="Of a large erasure: the job that deletes."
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
            *("actor_kind", "actor_id", "created_at", "final_at", "undone_at", "job"),
            *("reviewed_at", "reviewer_id"),
        ]


class BackgroundIn(Input):
    background = serializers.BooleanField(
        default=False,
        help_text="For a large erasure: answer once nothing is served, while a job deletes.",
    )


def erased(receipt: Receipt, *, background: bool) -> Response:
    """The answer waits for the rows to be deleted, unless the caller would rather not."""
    if receipt.job_id and not background:
        for job in Job.objects.filter(id=receipt.job_id):
            transaction.on_commit(partial(jobs.see_through, job))
    return Response(ReceiptOut(receipt).data)


class OpenRequestOut(serializers.ModelSerializer[OpenRequest]):
    request_id = serializers.UUIDField(source="id")
    user_id = serializers.UUIDField(source="subject_id")
    thread_id = serializers.UUIDField(source="message.thread_id")

    class Meta:
        model = OpenRequest
        fields = ["request_id", "reason", "user_id", "thread_id", "message", "created_at"]


class CountsOut(serializers.Serializer[Any]):
    counts = serializers.DictField(child=serializers.IntegerField(), help_text="Rows by store.")
