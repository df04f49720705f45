from datetime import datetime, timedelta

from django.db import models
from django.utils import timezone

from apps.core.models import Record
from apps.teams.blueprints import BLUEPRINTS
from apps.workspaces.models import Agent, Subject, Workspace

KEY_BYTES = 255
CATEGORY_BYTES = 64
CORE, DAILY, CONVERSATION = "core", "daily", "conversation"
DAILY_LIFETIME = timedelta(hours=72)


class Team(Record):
    class Kind(models.TextChoices):
        TEAM = "team"
        FLEET = "fleet"

    workspace = models.ForeignKey(Workspace, models.CASCADE, related_name="teams", db_index=False)
    slug = models.SlugField(max_length=64, db_index=False)
    name = models.CharField(max_length=200)
    kind = models.CharField(max_length=8, choices=Kind, default=Kind.TEAM)
    blueprint = models.CharField(
        max_length=32, blank=True, choices=[(each.slug, each.name) for each in BLUEPRINTS.values()]
    )
    # New entries count on from here, so a version read before a deletion never matches again.
    highest_deleted_version = models.PositiveIntegerField(default=0, editable=False)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["workspace", "slug"], name="team_slug")]

    def __str__(self) -> str:
        return self.slug

    @property
    def is_fleet(self) -> bool:
        return self.kind == self.Kind.FLEET

    @property
    def suggested_keys(self) -> dict[str, str]:
        return BLUEPRINTS[self.blueprint].keys if self.blueprint else {}


class Membership(Record):
    team = models.ForeignKey(Team, models.CASCADE, related_name="members", db_index=False)
    agent = models.ForeignKey(Agent, models.CASCADE, related_name="memberships")
    can_write = models.BooleanField(default=False)
    is_lead = models.BooleanField(default=False)

    class Meta:
        verbose_name = "team member"
        ordering = ["id"]
        constraints = [models.UniqueConstraint(fields=["team", "agent"], name="membership_once")]


class Entry(Record):
    team = models.ForeignKey(Team, models.CASCADE, related_name="entries", db_index=False)
    # Byte order, so that pages come out alike under any locale of the database.
    key = models.CharField(max_length=KEY_BYTES, db_collation="C")
    content = models.TextField()
    category = models.CharField(max_length=CATEGORY_BYTES, blank=True)  # in fleets only
    version = models.PositiveIntegerField(default=1)
    updated_at = models.DateTimeField(default=timezone.now)
    author_kind = models.CharField(max_length=16)
    author_id = models.UUIDField(null=True, blank=True)  # the key or member that wrote it
    author_agent = models.ForeignKey(
        Agent, models.SET_NULL, null=True, blank=True, related_name="team_entries"
    )
    # Whose conversation it came from. It outlives them, and their receipt lists it for review.
    subject = models.ForeignKey(
        Subject, models.SET_NULL, null=True, blank=True, related_name="team_entries"
    )

    class Meta:
        verbose_name_plural = "entries"
        constraints = [models.UniqueConstraint(fields=["team", "key"], name="entry_key")]

    @property
    def expires_at(self) -> datetime | None:
        return self.updated_at + DAILY_LIFETIME if self.category == DAILY else None


def expired() -> models.Q:
    return models.Q(category=DAILY, updated_at__lte=timezone.now() - DAILY_LIFETIME)
