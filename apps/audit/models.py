from typing import Any
from uuid import UUID

from auditlog.models import AbstractLogEntry, LogEntryManager
from django.contrib.postgres.fields import ArrayField
from django.contrib.postgres.indexes import GinIndex
from django.core.serializers.json import DjangoJSONEncoder
from django.db import models
from django.utils import timezone

from apps.audit.actors import current_actor
from apps.core.ids import uuid7
from apps.core.models import Record

ACTION_NAMES = ("store", "change", "delete", "retrieve")  # by django-auditlog's numbers


class EntryManager(LogEntryManager):
    def log_create(self, instance: Any, force_log: bool = False, **kwargs: Any) -> Any:
        """Write a configuration model's change with its actor, and without its text."""
        actor, name = current_actor.get(), instance._meta.verbose_name
        return self.create(
            workspace_id=getattr(instance, "workspace_id", instance.pk),
            agent_id=instance.pk if name == "agent" else getattr(instance, "agent_id", None),
            actor_kind=actor.kind if actor else "system",
            actor_id=actor.id if actor else None,
            action=kwargs["action"],
            event=f"{name}.{('create', 'update', 'delete')[kwargs['action']]}",
            object_ids=[instance.pk],
            changes=kwargs["changes"],
        )


class Entry(AbstractLogEntry):
    """Who did what, to which ids, when. It has no foreign keys, so it outlives every erasure."""

    NO_WORKSPACE = UUID(int=0)  # for what concerns the whole installation

    id = models.UUIDField(primary_key=True, default=uuid7, editable=False)
    timestamp = models.DateTimeField(default=timezone.now)
    workspace_id = models.UUIDField()
    agent_id = models.UUIDField(null=True)
    subject_id = models.UUIDField(null=True)
    # The people whose memory it touched, when they are several and ``subject_id`` is null.
    subject_ids = ArrayField(models.UUIDField(), null=True)
    thread_id = models.UUIDField(null=True)  # of a recall that was made for a stored thread
    actor_kind = models.CharField(max_length=16)
    actor_id = models.UUIDField(null=True)
    action = models.PositiveSmallIntegerField(choices=AbstractLogEntry.Action.choices)
    event = models.CharField(max_length=48)
    object_ids = ArrayField(models.UUIDField(), default=list)
    counts = models.JSONField(default=dict)

    # Inherited columns that would hold content, a name or an address, or that ours replace.
    actor = actor_email = remote_addr = remote_port = cid = None
    content_type = object_pk = object_id = object_repr = None
    serialized_data = additional_data = changes_text = None

    objects = EntryManager()

    class Meta:
        verbose_name = "audit entry"
        verbose_name_plural = "audit entries"
        indexes = [
            models.Index(fields=["workspace_id", "id"], name="audit_by_workspace"),
            models.Index(fields=["subject_id", "id"], name="audit_by_subject"),
            models.Index(fields=["agent_id", "id"], name="audit_by_agent"),
            models.Index(fields=["workspace_id", "timestamp"], name="audit_by_time"),
            GinIndex(
                fields=["subject_ids"],
                condition=models.Q(subject_ids__isnull=False),
                name="audit_by_subjects",
            ),
        ]

    def __str__(self) -> str:
        return f"{self.event} {self.pk}"


class LedgerEntry(Record):
    """An erasure or a revocation, in enough detail to make it again. See ``ledger``."""

    class Kind(models.TextChoices):
        FACT = "fact"
        THREAD = "thread"
        USER = "user"
        SUBSCRIBER = "subscriber"
        AGENT = "agent"
        WORKSPACE = "workspace"
        ROWS = "rows"
        KEY = "key"
        INVITATION = "invitation"
        MEMBER = "member"
        ROLE = "role"
        WEBHOOK = "webhook"
        CLOSED = "closed"  # a switch was turned off, or access withdrawn
        UNLINKED = "unlinked"  # the identity with this id was parted from its subject
        PAUSE = "pause"
        PASSWORD = "password"
        RETENTION = "retention"
        CARRIED = "carried"  # forgotten from the memory that a browser holds
        UNDONE = "undone"  # the erasure with this receipt was undone
        FINAL = "final"  # it can no longer be

    kind = models.CharField(max_length=16, choices=Kind)
    ids = ArrayField(models.UUIDField(), default=list, blank=True)  # of what it concerns
    workspace_id = models.UUIDField(null=True, blank=True)
    agent_id = models.UUIDField(null=True, blank=True)
    digest = models.CharField(max_length=64, blank=True)  # the person's keyed hash
    receipt_id = models.UUIDField(null=True, blank=True)
    details = models.JSONField(default=dict, blank=True, encoder=DjangoJSONEncoder)

    class Meta:
        verbose_name_plural = "ledger entries"
        indexes = [
            GinIndex(fields=["ids"], name="ledger_by_id"),
            models.Index(fields=["agent_id", "digest"], name="ledger_by_person"),
            models.Index(fields=["receipt_id"], name="ledger_by_receipt"),
        ]
