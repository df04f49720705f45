import base64

from django.contrib.postgres.fields import ArrayField
from django.db import models
from django.utils.crypto import salted_hmac

from apps.core.models import Record
from apps.workspaces.models import Workspace

URL_CHARS = 2000


class Webhook(Record):
    workspace = models.ForeignKey(Workspace, models.CASCADE, related_name="webhooks")
    url = models.CharField(max_length=URL_CHARS)
    events = ArrayField(models.CharField(max_length=48))

    @property
    def signing_key(self) -> bytes:
        """Derived, so that the database does not hold it."""
        return salted_hmac("webhooks.secret", self.id.bytes, algorithm="sha256").digest()

    @property
    def secret(self) -> str:
        return f"whsec_{base64.b64encode(self.signing_key).decode()}"


class Delivery(Record):
    """One event for one webhook. Like the audit entry behind it, it holds only ids."""

    class Status(models.TextChoices):
        QUEUED = "queued"
        DONE = "done"
        FAILED = "failed"

    # No constraint: removing a webhook must not fail a write whose event is on its way.
    webhook = models.ForeignKey(
        Webhook, models.CASCADE, related_name="deliveries", db_constraint=False
    )
    event = models.CharField(max_length=48)
    data = models.JSONField()
    status = models.CharField(max_length=8, choices=Status, default=Status.QUEUED)
    attempts = models.PositiveSmallIntegerField(default=0)
    outcome = models.CharField(max_length=200, blank=True)  # of the last attempt, in our words
    due_at = models.DateTimeField(null=True)  # null once it is done or has failed

    class Meta:
        verbose_name_plural = "deliveries"
        indexes = [
            models.Index(
                fields=["due_at"], condition=models.Q(due_at__isnull=False), name="delivery_due"
            )
        ]
