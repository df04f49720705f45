from typing import Any
from uuid import UUID

import django_filters
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response

from apps.jobs.models import Job
from apps.workspaces import selectors, services
from apps.workspaces.api.base import ApiView, operation
from apps.workspaces.callers import Ability


class JobProgressOut(serializers.Serializer[Any]):
    done = serializers.IntegerField()
    total = serializers.IntegerField(help_text="0 for a job that does not tell its progress.")


class JobOut(serializers.ModelSerializer[Job]):
    progress = JobProgressOut(source="*", read_only=True)
    result = serializers.DictField(help_text="What was learned or done, or why nothing was.")

    class Meta:
        model = Job
        fields = [
            "id",
            "kind",
            "status",
            "attempts",
            "progress",
            "result",
            "error",
            "created_at",
            "finished_at",
        ]


class AcceptedOut(serializers.Serializer[Any]):
    job = serializers.UUIDField()


class JobFilter(django_filters.FilterSet):
    class Meta:
        model = Job
        fields = ["status", "kind", "agent_id"]


class Jobs(ApiView):
    tag = "Jobs"

    @operation(Ability.READ_SHARED, filters=JobFilter, lists=JobOut)
    def get(self, request: Request) -> Response:
        """List jobs"""
        return self.respond_with(self.page(selectors.listed_jobs(self.caller)))


class RetryJob(ApiView):
    tag = "Jobs"

    @operation(Ability.WRITE_MEMORY, returns={202: JobOut})
    def post(self, request: Request, job_id: UUID) -> Response:
        """Retry a failed job"""
        return Response(JobOut(services.retry_job(self.caller, job_id)).data, 202)
