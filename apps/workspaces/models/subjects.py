from django.db import models
from django.utils import timezone

from apps.core.limits import NAME_CHARS
from apps.core.models import Record
from apps.core.serving import Rule
from apps.workspaces.models.agents import Agent
from apps.workspaces.models.members import Login


class Channel(models.TextChoices):
    API = "api", "API"
    WEB = "web"
    WHATSAPP = "whatsapp", "WhatsApp"
    TELEGRAM = "telegram"
    SLACK = "slack"
    IM = "im", "IM"
    EMAIL = "email"
    VISITOR = "visitor"
    WIDGET = "widget"
    PREVIEW = "preview"


# A widget's users are a subscriber's visitors, whose memory no member reads.
MEMBERS_CHANNELS = [each for each in Channel.choices if each[0] != Channel.WIDGET]


class Standing(models.TextChoices):
    """Whose side a subject is on, which decides who may read their memory."""

    DIRECT = "direct", "The owner's side"
    SUBSCRIBER = "subscriber", "A subscriber's own"
    NESTED = "nested", "A subscriber's visitor"


class Subscriber(Record):
    agent = models.ForeignKey(Agent, models.CASCADE, related_name="subscribers", db_index=False)
    external_id = models.CharField(max_length=NAME_CHARS)
    name = models.CharField(max_length=200, blank=True)
    registered = models.BooleanField(default=False)  # otherwise a write made it in passing
    login = models.ForeignKey(
        Login, models.SET_NULL, null=True, blank=True, related_name="subscriptions"
    )

    class Meta:
        constraints = [
            models.UniqueConstraint(fields=["agent", "external_id"], name="subscriber_once")
        ]


class Subject(Record):
    """One person as one agent knows them. Whatever writes or erases their memory locks this row."""

    RULE = Rule("oldest_at")  # whether anything of theirs may have expired

    agent = models.ForeignKey(Agent, models.CASCADE, related_name="subjects", db_index=False)
    subscriber = models.ForeignKey(
        Subscriber, models.CASCADE, null=True, blank=True, related_name="subjects"
    )
    channel = models.CharField(max_length=16, choices=Channel)
    external_id = models.CharField(max_length=NAME_CHARS)
    # The keyed hash of subscriber, channel and external id.
    digest = models.CharField(max_length=64, editable=False)
    standing = models.CharField(max_length=16, choices=Standing)
    # The name under which they speak. Anyone else in their threads is a guest.
    speaker = models.CharField(max_length=NAME_CHARS, blank=True)
    last_seen_at = models.DateTimeField(default=timezone.now)
    # Nothing of theirs counts its retention from before this.
    oldest_at = models.DateTimeField(default=timezone.now, editable=False)
    # False spares each turn the search for a request to forget that is still open.
    has_open_request = models.BooleanField(default=False, editable=False)

    class Meta:
        verbose_name = "user"
        constraints = [models.UniqueConstraint(fields=["agent", "digest"], name="subject_once")]
        indexes = [
            models.Index(fields=["agent", "id"], name="subject_by_agent"),
            models.Index(fields=["agent", "oldest_at"], name="subject_to_clean"),
        ]


class LinkedIdentity(Record):
    """Another identity of a subject. It has the id of the subject that it was, and may be again."""

    subject = models.ForeignKey(Subject, models.CASCADE, related_name="linked")
    agent = models.ForeignKey(Agent, models.CASCADE, related_name="+", db_index=False)
    channel = models.CharField(max_length=16, choices=Channel)
    external_id = models.CharField(max_length=NAME_CHARS)
    digest = models.CharField(max_length=64, editable=False)
    speaker = models.CharField(max_length=NAME_CHARS, blank=True)

    class Meta:
        verbose_name_plural = "linked identities"
        constraints = [models.UniqueConstraint(fields=["agent", "digest"], name="linked_once")]


class Attributed(Record):
    """A row that knows which of a person's identities it came through, for when they are parted."""

    # A linked identity's id, or null for the subject's own. A foreign key would need an index.
    via = models.UUIDField(null=True, blank=True, editable=False)

    class Meta:
        abstract = True


class Pause(Record):
    """A person's wish that nothing new be learned. It names only a hash, and outlives erasure."""

    agent = models.ForeignKey(Agent, models.CASCADE, related_name="pauses", db_index=False)
    digest = models.CharField(max_length=64)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["agent", "digest"], name="pause_once")]
