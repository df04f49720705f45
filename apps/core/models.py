from django.contrib.postgres.fields import ArrayField
from django.contrib.postgres.indexes import GinIndex
from django.db import models
from django.utils import timezone

from apps.core.ids import uuid7


class Record(models.Model):
    """The base of our models."""

    id = models.UUIDField(primary_key=True, default=uuid7, editable=False)
    created_at = models.DateTimeField(default=timezone.now, editable=False)

    class Meta:
        abstract = True

    def __str__(self) -> str:
        # Django's admin log and error messages store this, so it must hold no content.
        return f"{self._meta.verbose_name} {self.pk}"


class IdempotencyRecord(Record):
    """The answer to a write, kept for a day so that a retry gets it again."""

    workspace_id = models.UUIDField()
    key_digest = models.CharField(max_length=64, unique=True)
    request_digest = models.CharField(max_length=64)
    status = models.PositiveSmallIntegerField()
    answer = models.BinaryField(null=True)  # null once what it spoke of has been erased
    refers_to = ArrayField(models.UUIDField(), default=list)

    class Meta:
        indexes = [
            GinIndex(fields=["refers_to"], name="idempotency_refers_to"),
            models.Index(fields=["created_at"], name="idempotency_age"),
        ]


class RateWindow(models.Model):
    """How much of one minute's allowance the web processes have drawn."""

    pk = models.CompositePrimaryKey("bucket", "minute")
    bucket = models.CharField(max_length=64)
    minute = models.BigIntegerField()
    drawn = models.PositiveIntegerField()
