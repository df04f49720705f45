from django.db import models

from apps.core.models import Record


class Receipt(Record):
    """What one erasure removed. It holds ids and counts, and outlives what it speaks of."""

    class Kind(models.TextChoices):
        NOTE = "note"
        FIELD = "field"
        WORDS = "words"
        THREAD = "thread"
        USER = "user"
        SUBSCRIBER = "subscriber"
        AGENT = "agent"
        WORKSPACE = "workspace"

    kind = models.CharField(max_length=16, choices=Kind)
    workspace_id = models.UUIDField()
    agent_id = models.UUIDField(null=True)
    subject_id = models.UUIDField(null=True)
    actor_kind = models.CharField(max_length=16)
    actor_id = models.UUIDField(null=True)
    erased = models.JSONField(default=dict)  # a count for each store
    shared = models.JSONField(default=list)  # the store and id of each shared item that stays

    class Meta:
        indexes = [models.Index(fields=["workspace_id", "id"], name="receipt_by_workspace")]
