from django.db import models
from django.utils import timezone

from apps.conversations.models import Thread
from apps.core.limits import NAME_CHARS
from apps.core.models import Record
from apps.core.serving import Rule
from apps.memories.models import Note
from apps.workspaces.models import Agent, Subject, Workspace


class Review(Record):
    """A thread's latest review: how far it read, and why it saved nothing if it did not."""

    thread = models.OneToOneField(Thread, models.CASCADE, related_name="review")
    messages_read = models.PositiveIntegerField()
    comments_read = models.PositiveIntegerField()
    reason = models.CharField(max_length=32, blank=True)
    reviewed_at = models.DateTimeField(default=timezone.now)


class CatalogObject(Record):
    """A name that the integrator uploaded. One that has gone is kept, to know its notes by."""

    agent = models.ForeignKey(Agent, models.CASCADE, related_name="catalog", db_index=False)
    name = models.CharField(max_length=NAME_CHARS)
    key = models.CharField(max_length=NAME_CHARS)  # the name as it is matched
    gone_at = models.DateTimeField(null=True, blank=True)
    changed_at = models.DateTimeField(default=timezone.now, db_index=True)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["agent", "key"], name="catalog_name_once")]


class CurationRun(Record):
    """One pass over one user's notes that did something, or as a dry run would have."""

    RULE = Rule("expires_from")

    subject = models.ForeignKey(Subject, models.CASCADE, related_name="curation_runs")
    job_id = models.UUIDField(db_index=True)
    dry_run = models.BooleanField(default=False)
    active_before = models.PositiveIntegerField()
    active_after = models.PositiveIntegerField()
    # None for a run that later ones must heed, so as not to do again what was undone or refused.
    expires_from = models.DateTimeField(null=True, blank=True, default=timezone.now)


class CurationStep(Record):
    class Action(models.TextChoices):
        MERGE = "merge"
        COMPRESS = "compress"
        SUPERSEDE = "supersede"
        RETIRE = "retire"
        CONTRADICT = "contradict"

    run = models.ForeignKey(CurationRun, models.CASCADE, related_name="steps")
    action = models.CharField(max_length=16, choices=Action)
    result = models.ForeignKey(Note, models.SET_NULL, null=True, blank=True, related_name="+")
    refusal = models.CharField(max_length=32, blank=True)
    undone_at = models.DateTimeField(null=True, blank=True)

    class Meta:
        ordering = ["id"]


class CurationSource(Record):
    """A note that a step acted on."""

    step = models.ForeignKey(CurationStep, models.CASCADE, related_name="sources")
    note = models.ForeignKey(Note, models.CASCADE, related_name="+")

    class Meta:
        ordering = ["id"]


class CurationRound(Record):
    """A daily round. The next one looks only at what has changed since."""


class TokenUsage(Record):
    workspace = models.ForeignKey(
        Workspace, models.CASCADE, related_name="token_usage", db_index=False
    )
    day = models.DateField()  # in UTC
    tokens = models.PositiveBigIntegerField(default=0)

    class Meta:
        verbose_name_plural = "token usage"
        constraints = [models.UniqueConstraint(fields=["workspace", "day"], name="usage_once")]
