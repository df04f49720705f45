from datetime import datetime, timedelta
from datetime import timezone as fixed_offset

from django.db import models
from django.utils import timezone

from apps.core.limits import NAME_CHARS
from apps.core.models import Record
from apps.core.serving import Rule
from apps.workspaces.models import Agent, Attributed, Subject


def in_offset(moment: datetime, minutes: int) -> datetime:
    return moment.astimezone(fixed_offset(timedelta(minutes=max(-1439, min(minutes, 1439)))))


class Thread(Attributed):
    RULE = Rule("last_active_at")

    subject = models.ForeignKey(Subject, models.CASCADE, related_name="threads", db_index=False)
    name = models.CharField(max_length=NAME_CHARS)
    throwaway = models.BooleanField(default=False)
    owner_name = models.CharField(max_length=NAME_CHARS, blank=True)  # as it last stood here
    # For the notes learned from messages that were stored without metadata of their own.
    note_metadata = models.JSONField(default=dict, blank=True)
    # Something was said here while paused or off. Any later reply may repeat it, so is confined.
    replies_confined = models.BooleanField(default=False)
    length = models.PositiveIntegerField(default=0)  # the position of the next message
    last_active_at = models.DateTimeField(default=timezone.now)
    review_due_at = models.DateTimeField(null=True, blank=True)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["subject", "name"], name="thread_name")]
        indexes = [
            models.Index(
                fields=["review_due_at"],
                condition=models.Q(review_due_at__isnull=False),
                name="thread_review_due",
            )
        ]


class Message(Attributed):
    class Role(models.TextChoices):
        USER = "user"
        ASSISTANT = "assistant"
        SYSTEM = "system"
        TOOL = "tool"

    RULE = Rule("received_at")

    subject = models.ForeignKey(Subject, models.CASCADE, related_name="messages", db_index=False)
    thread = models.ForeignKey(Thread, models.CASCADE, related_name="messages", db_index=False)
    position = models.PositiveIntegerField()
    external_id = models.CharField(max_length=NAME_CHARS, blank=True)
    role = models.CharField(max_length=16, choices=Role)
    name = models.CharField(max_length=NAME_CHARS, blank=True)
    content = models.TextField(blank=True)
    at = models.DateTimeField()
    received_at = models.DateTimeField(default=timezone.now, editable=False)
    utc_offset = models.SmallIntegerField(default=0)  # the sender's, in minutes
    metadata = models.JSONField(default=dict, blank=True)
    by_owner = models.BooleanField(default=False)
    guest_digest = models.CharField(max_length=64, blank=True)  # erased with that person
    # The sender may change this guest's own memory, so a request to forget may reach it too.
    guest_in_reach = models.BooleanField(default=False, editable=False)
    from_mcp = models.BooleanField(default=False)
    tool_failed = models.BooleanField(default=False)
    # Said while paused or off, by the assistant after that, or in a throwaway thread. It serves
    # that thread alone, for good.
    confined = models.BooleanField(default=False)
    # It was said to another assistant, so a request to forget in it is not meant for us.
    imported = models.BooleanField(default=False, db_default=False)
    processed_at = models.DateTimeField(null=True, blank=True)  # learned from

    class Meta:
        constraints = [
            models.UniqueConstraint(fields=["thread", "position"], name="message_position"),
            models.UniqueConstraint(
                fields=["thread", "external_id"],
                condition=~models.Q(external_id=""),
                name="message_once",
            ),
        ]
        indexes = [
            models.Index(fields=["subject", "at"], name="message_by_subject"),
            models.Index(
                fields=["guest_digest"], condition=~models.Q(guest_digest=""), name="message_guest"
            ),
            models.Index(
                fields=["thread"], condition=models.Q(processed_at=None), name="message_unprocessed"
            ),
        ]

    @property
    def local_at(self) -> datetime:
        return in_offset(self.at, self.utc_offset)


class Feedback(Attributed):
    class Rating(models.TextChoices):
        UP = "up"
        DOWN = "down"

    RULE = Rule("created_at")

    subject = models.ForeignKey(Subject, models.CASCADE, related_name="feedback")
    thread = models.ForeignKey(Thread, models.CASCADE, related_name="feedback")
    message = models.ForeignKey(
        Message, models.CASCADE, null=True, blank=True, related_name="feedback"
    )
    rating = models.CharField(max_length=4, choices=Rating)
    comment = models.TextField(blank=True)
    confined = models.BooleanField(default=False)

    class Meta:
        verbose_name_plural = "feedback"


class SkippedTurn(Record):
    """A turn that asked for an erasure, and must not be stored. It holds only keyed hashes."""

    agent = models.ForeignKey(Agent, models.CASCADE, related_name="+", db_index=False)
    digest = models.CharField(max_length=64)  # of the person and the thread's name
    request_digest = models.CharField(max_length=64, blank=True)  # set once the request was seen

    class Meta:
        constraints = [
            models.UniqueConstraint(fields=["agent", "digest"], name="skipped_turn_once")
        ]


class OpenRequest(Record):
    """A request to forget that erased nothing. Its words stand only in its message."""

    class Reason(models.TextChoices):
        NO_MATCH = "no_match", "Nothing that is remembered matched it"
        UNCLEAR = "unclear", "It was not clear what was meant"

    subject = models.ForeignKey(Subject, models.CASCADE, related_name="open_requests")
    message = models.OneToOneField(Message, models.CASCADE, related_name="open_request")
    reason = models.CharField(max_length=16, choices=Reason)
