from functools import cached_property
from typing import Any

from django.db import models
from django.utils import timezone

from apps.conversations.models import Feedback, Message
from apps.core.errors import Invalid
from apps.core.models import Record
from apps.core.serving import Rule
from apps.schemas.fields import NAME_CHARS, Field, items
from apps.workspaces.models import Agent, Attributed, Subject

STEP_CHARS = 200


class Schema(Record):
    """One version of an agent's schema. Versions never change, and the highest is in force."""

    agent = models.ForeignKey(Agent, models.CASCADE, related_name="schemas", db_index=False)
    version = models.PositiveIntegerField()
    fields = models.JSONField(default=list, blank=True)
    stages = models.JSONField(default=list, blank=True)
    goals = models.JSONField(default=list, blank=True)
    author_id = models.UUIDField(null=True, blank=True)

    class Meta:
        verbose_name = "schema version"
        constraints = [models.UniqueConstraint(fields=["agent", "version"], name="schema_version")]

    @property
    def is_empty(self) -> bool:
        return not (self.fields or self.stages or self.goals)

    @cached_property
    def by_name(self) -> dict[str, Field]:
        return {field["name"]: Field(**field) for field in self.fields}

    def field(self, name: str) -> Field:
        if name not in self.by_name:
            known = ", ".join(self.by_name)
            hint = f"Its fields: {known}." if known else "It has no fields yet."
            raise Invalid(
                f"This agent's schema has no field '{name[:NAME_CHARS]}'. {hint}",
                code="unknown_field",
                field=name[:NAME_CHARS],
            )
        return self.by_name[name]


class Source(models.TextChoices):
    EXTRACTED = "extracted", "learned from a message"
    TOOL = "tool", "recorded by the agent"
    KEY = "key", "written through the API"
    MEMBER = "member", "written by a member"
    USER = "user", "set by the user"
    SYSTEM = "system", "written by memoryhub"


class FieldValue(Record):
    RULE = Rule("renewed_at")

    subject = models.ForeignKey(Subject, models.CASCADE, related_name="values", db_index=False)
    name = models.CharField(max_length=NAME_CHARS)
    # Null once cleared. The row stays for its history, and so that older words cannot refill it.
    value = models.JSONField(null=True, blank=True)
    source = models.CharField(max_length=16, choices=Source)
    said_at = models.DateTimeField(default=timezone.now)
    last_said_at = models.DateTimeField(default=timezone.now)  # a repeat moves it too
    # Retention counts from here: when it last arrived, was cited or was served.
    renewed_at = models.DateTimeField(default=timezone.now)

    class Meta:
        verbose_name = "profile value"
        constraints = [
            # Checked at the end of a statement, so that two fields can swap names in one.
            models.UniqueConstraint(
                fields=["subject", "name"],
                name="value_once",
                deferrable=models.Deferrable.IMMEDIATE,
            )
        ]

    @property
    def set_by_user(self) -> bool:
        return self.source == Source.USER


class FieldChange(Attributed):
    """One step in a value's history, with the words it came from."""

    class Event(models.TextChoices):
        SET = "set"
        CLEARED = "cleared"
        CONVERTED = "converted"
        # These change nothing. They are kept so that forgetting can find their words.
        CONFIRMED = "confirmed"
        OUTDATED = "outdated"
        DISPUTED = "disputed"  # said against a value that the user set by hand

    RULE = Rule("created_at")

    value = models.ForeignKey(FieldValue, models.CASCADE, related_name="history")
    event = models.CharField(max_length=16, choices=Event)
    old = models.JSONField(null=True, blank=True)
    new = models.JSONField(null=True, blank=True)
    source = models.CharField(max_length=16, choices=Source)
    actor_id = models.UUIDField(null=True, blank=True)
    reason = models.TextField(blank=True)
    said_at = models.DateTimeField(default=timezone.now)
    message = models.ForeignKey(
        Message, models.SET_NULL, null=True, blank=True, related_name="field_changes"
    )
    feedback = models.ForeignKey(
        Feedback, models.SET_NULL, null=True, blank=True, related_name="field_changes"
    )
    quote = models.TextField(blank=True)

    class Meta:
        verbose_name = "profile change"
        ordering = ["said_at", "id"]

    @property
    def stated(self) -> list[Any]:
        """A change that adds to a list states only what it adds."""
        return [item for item in items(self.new) if item not in items(self.old)] or items(self.new)


class Progress(Attributed):
    """The stage a subject is at, or how far they are with one goal."""

    class Kind(models.TextChoices):
        STAGE = "stage"
        GOAL = "goal"

    class Status(models.TextChoices):
        OPEN = "open"
        IN_PROGRESS = "in_progress"
        DONE = "done"

    RULE = Rule("renewed_at")

    subject = models.ForeignKey(Subject, models.CASCADE, related_name="progress", db_index=False)
    kind = models.CharField(max_length=8, choices=Kind)
    name = models.CharField(max_length=STEP_CHARS)
    status = models.CharField(max_length=16, choices=Status, default=Status.IN_PROGRESS)
    renewed_at = models.DateTimeField(default=timezone.now)

    class Meta:
        verbose_name_plural = "progress"
        constraints = [
            models.UniqueConstraint(
                fields=["subject", "kind", "name"],
                name="progress_once",
                deferrable=models.Deferrable.IMMEDIATE,
            ),
            models.UniqueConstraint(
                fields=["subject"], condition=models.Q(kind="stage"), name="one_stage"
            ),
        ]
