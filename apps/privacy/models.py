from datetime import datetime
from uuid import UUID

from django.contrib.postgres.fields import ArrayField
from django.db import models
from django.utils import timezone

from apps.core.models import Record
from apps.workspaces.models import Agent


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
    reviewed_at = models.DateTimeField(null=True)  # when an admin had dealt with those
    reviewer_id = models.UUIDField(null=True)
    job_id = models.UUIDField(null=True)  # of a large erasure: it deletes the rows
    # These three are set only for an erasure that was read from a message.
    standing = models.CharField(max_length=16, blank=True)  # the person's: it says who may undo it
    final_at = models.DateTimeField(null=True)  # cleared once it is final or undone
    undone_at = models.DateTimeField(null=True)

    class Meta:
        indexes = [models.Index(fields=["workspace_id", "id"], name="receipt_by_workspace")]

    @property
    def undoable_until(self) -> datetime | None:
        return self.final_at if self.final_at and self.final_at > timezone.now() else None


class Hold(Record):
    """What an erasure took, sealed for as long as it can be undone. Only undoing opens it."""

    receipt = models.OneToOneField(Receipt, models.CASCADE, related_name="hold")
    agent = models.ForeignKey(Agent, models.CASCADE, related_name="+", db_index=False)
    digest = models.CharField(max_length=64)  # the person's keyed hash
    linked_digests = ArrayField(models.CharField(max_length=64), default=list)  # their others
    subscriber_digest = models.CharField(max_length=64, blank=True)  # of whom they are under

    class Meta:
        indexes = [models.Index(fields=["agent", "digest"], name="hold_by_person")]

    @staticmethod
    def is_on(agent_id: UUID, digest: str, path: str = "") -> models.Q:
        """The holds on a person, by any of their identities. ``path`` leads to the hold."""
        own = models.Q(**{f"{path}digest": digest})
        linked = models.Q(**{f"{path}linked_digests__contains": [digest]})
        return models.Q(**{f"{path}agent_id": agent_id}) & (own | linked)


class Seal(Record):
    """One encrypted part of a hold: its rows, or one stored file."""

    hold = models.ForeignKey(Hold, models.CASCADE, related_name="seals")
    file = models.CharField(max_length=100, blank=True)  # the random name that the file had
    data = models.BinaryField()
