import secrets
from datetime import UTC, datetime, timedelta

from django.core.validators import MaxLengthValidator, MaxValueValidator, MinValueValidator
from django.db import models
from django.utils import timezone

from apps.core.models import Record
from apps.workspaces.models.members import Workspace

RETENTION_CHOICES = [(30, "30 days"), (90, "90 days"), (180, "180 days")]
BEGINNING_OF_TIME = datetime(1000, 1, 1, tzinfo=UTC)


def new_identity_key() -> str:
    return secrets.token_hex(32)


class Agent(Record):
    SWITCHES = (
        "memory_enabled",
        "retention_days",
        "auto_cleanup",
        "renew_on_use",
        "undo_hours",
        "auto_extract",
        "semantic_search",
        "dedup_and_merge",
        "compression",
        "search_past_threads",
        "sensitive_topics",
        "review_idle_minutes",
    )
    SETTINGS = ("name", "focus_instructions", *SWITCHES)

    workspace = models.ForeignKey(Workspace, models.CASCADE, related_name="agents")
    slug = models.SlugField(max_length=64, db_index=False)
    name = models.CharField(max_length=200)
    memory_enabled = models.BooleanField(
        default=True,
        help_text="Learn and serve per-user memory. Retention keeps counting when off.",
    )
    retention_days = models.PositiveSmallIntegerField(
        choices=RETENTION_CHOICES,
        default=90,
        null=True,
        blank=True,
        help_text="How long per-user memory is served; none means without limit.",
    )
    auto_cleanup = models.BooleanField(default=True, help_text="Delete memory once it expires.")
    renew_on_use = models.BooleanField(
        default=True, help_text="Keep a note or profile value for as long as it is being served."
    )
    undo_hours = models.PositiveSmallIntegerField(
        default=72,
        validators=[MaxValueValidator(24 * 30)],
        help_text="How long an erasure that was read from a message can be undone; 0 is never.",
    )
    auto_extract = models.BooleanField(default=True, help_text="Learn after every turn.")
    semantic_search = models.BooleanField(
        default=True, help_text="Search by meaning as well as by keyword."
    )
    dedup_and_merge = models.BooleanField(default=True, help_text="Merge duplicate notes daily.")
    compression = models.BooleanField(default=False, help_text="Condense crowded topics daily.")
    search_past_threads = models.BooleanField(
        default=True, help_text="Recall from a user's other conversations."
    )
    sensitive_topics = models.BooleanField(
        default=False, help_text="Learn about health, religion, sexuality and politics."
    )
    focus_instructions = models.TextField(
        blank=True,
        validators=[MaxLengthValidator(4000)],
        help_text="What a language model should look for when it learns.",
    )
    review_idle_minutes = models.PositiveIntegerField(
        default=180,
        validators=[MinValueValidator(1), MaxValueValidator(60 * 24 * 30)],
        help_text="How long a thread is quiet before its review.",
    )
    # Keys the hashes of this agent's identities. Unlike SECRET_KEY, it never has to change.
    identity_key = models.CharField(max_length=64, default=new_identity_key, editable=False)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["workspace", "slug"], name="agent_slug")]

    def __str__(self) -> str:
        return self.slug

    @property
    def remembers(self) -> bool:
        """Whether per-user memory is on, for both the agent and its workspace."""
        return self.memory_enabled and self.workspace.memory_enabled

    def retained_since(self) -> datetime:
        """For ``core.serving``, which says what this moment means for each store."""
        if self.retention_days is None:
            return BEGINNING_OF_TIME
        return timezone.now() - timedelta(days=self.retention_days)
