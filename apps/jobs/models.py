from django.core.serializers.json import DjangoJSONEncoder
from django.db import models

from apps.core.models import Record


class Job(Record):
    """Background work, written with the request that needs it. It holds ids, never content."""

    class Status(models.TextChoices):
        QUEUED = "queued"
        RUNNING = "running"
        DONE = "done"
        FAILED = "failed"

    UNFINISHED = (Status.QUEUED, Status.RUNNING)

    kind = models.CharField(max_length=64)
    queue = models.CharField(max_length=32, default="default")
    workspace_id = models.UUIDField()
    agent_id = models.UUIDField(null=True)
    subject_id = models.UUIDField(null=True, db_index=True)
    payload = models.JSONField(default=dict, encoder=DjangoJSONEncoder)
    status = models.CharField(max_length=8, choices=Status, default=Status.QUEUED)
    attempts = models.PositiveSmallIntegerField(default=0)
    result = models.JSONField(default=dict, encoder=DjangoJSONEncoder)
    error = models.TextField(blank=True)
    urgent = models.BooleanField(default=False)
    done = models.PositiveBigIntegerField(default=0)  # of `total`, in a unit of the kind's own
    total = models.PositiveBigIntegerField(default=0)
    traceparent = models.CharField(max_length=55, blank=True, default="", db_default="")
    resend_at = models.DateTimeField()
    finished_at = models.DateTimeField(null=True)

    slice_began = 0.0  # by the clock of the process that is running it

    class Meta:
        db_table = "core_job"
        indexes = [
            models.Index(fields=["workspace_id", "id"], name="job_by_workspace"),
            models.Index(
                fields=["resend_at"],
                condition=models.Q(status__in=["queued", "running"]),
                name="job_unfinished",
            ),
            *(
                models.Index(
                    fields=[f"{owner}_id", "queue", "id"],
                    condition=models.Q(status__in=["queued", "running"]),
                    name=f"job_backlog_of_{owner}",
                )
                for owner in ("workspace", "subject")
            ),
            models.Index(
                fields=["workspace_id"], condition=models.Q(status="failed"), name="job_failed"
            ),
        ]
