from django.contrib.postgres.fields import ArrayField
from django.db import models
from django.db.models.functions import MD5, Cast
from django.utils import timezone

from apps.conversations.models import Feedback, Message, Thread
from apps.core.limits import NAME_CHARS
from apps.core.models import Record
from apps.core.serving import Rule
from apps.schemas.models import FieldChange
from apps.workspaces.models import Attributed, Subject, Workspace


class Note(Attributed):
    class Kind(models.TextChoices):
        FACT = "fact"
        PREFERENCE = "preference"
        CORRECTION = "correction"
        DEFINITION = "definition"
        PROJECT = "project"
        RECOVERY = "recovery"

    class Status(models.TextChoices):
        ACTIVE = "active"
        SUPERSEDED = "superseded"
        RETIRED = "retired"

    class Scope(models.TextChoices):
        USER = "user"
        PROJECT = "project"  # a label for admins to act on; it shares nothing

    class Source(models.TextChoices):
        EXTRACTED = "extracted", "Learned from a message"
        REQUESTED = "requested", "The user asked for it to be remembered"
        TAUGHT = "taught", "Picked from a message by a person"
        REVIEW = "review", "Learned when the thread was reviewed"
        MERGED = "merged", "Merged from other notes"
        ASSISTANT = "assistant", "What the assistant did or promised"
        TOOL = "tool", "Recorded by the agent"
        KEY = "key", "Written through the API"
        MEMBER = "member", "Written by a member"
        USER = "user", "Written by the user"
        SYSTEM = "system", "Written by memoryhub"

    RULE = Rule("renewed_at", pin="pinned", state={"status": Status.ACTIVE.value})

    subject = models.ForeignKey(Subject, models.CASCADE, related_name="notes", db_index=False)
    title = models.CharField(max_length=120)
    text = models.TextField()
    text_digest = models.CharField(max_length=32, editable=False)
    kind = models.CharField(max_length=16, choices=Kind, default=Kind.FACT)
    status = models.CharField(max_length=16, choices=Status, default=Status.ACTIVE)
    scope = models.CharField(max_length=8, choices=Scope, default=Scope.USER)
    key = models.CharField(max_length=NAME_CHARS, blank=True)
    entities = ArrayField(models.CharField(max_length=NAME_CHARS), default=list, blank=True)
    catalog_objects = ArrayField(models.CharField(max_length=NAME_CHARS), default=list, blank=True)
    metadata = models.JSONField(default=dict, blank=True)
    slot = models.CharField(max_length=NAME_CHARS, blank=True)  # its topic, such as "work"
    value = models.CharField(max_length=NAME_CHARS, blank=True)  # its key words, where known
    sense = models.BinaryField(default=b"", blank=True)  # what the built-in model made of the text
    pinned = models.BooleanField(default=False)

    source = models.CharField(max_length=16, choices=Source)
    author_id = models.UUIDField(null=True, blank=True)  # the key or member that wrote it
    lesson_of = models.OneToOneField(
        Thread, models.SET_NULL, null=True, blank=True, related_name="lesson"
    )
    superseded_by = models.ForeignKey(
        "self", models.SET_NULL, null=True, blank=True, related_name="predecessors"
    )
    # A later note that may have changed this one. Both stay active, and are served together.
    revised_by = models.ForeignKey(
        "self", models.SET_NULL, null=True, blank=True, related_name="may_revise"
    )
    merged = models.BooleanField(default=False)  # its successor is a merge, not a correction

    said_at = models.DateTimeField(default=timezone.now)
    valid_from = models.DateTimeField(default=timezone.now)
    valid_until = models.DateTimeField(null=True, blank=True)
    last_said_at = models.DateTimeField(default=timezone.now)  # a repeat moves it too
    # Retention counts from here: when it last arrived, was cited or was served.
    renewed_at = models.DateTimeField(default=timezone.now)
    updated_at = models.DateTimeField(default=timezone.now)
    version = models.PositiveIntegerField(default=1)  # moves with its wording and status

    confirmations = models.PositiveIntegerField(default=0)
    recall_count = models.PositiveIntegerField(default=0)
    last_recalled_at = models.DateTimeField(null=True, blank=True)
    citation_count = models.PositiveIntegerField(default=0)
    last_cited_at = models.DateTimeField(null=True, blank=True)

    class Meta:
        verbose_name = "note"
        indexes = [
            # Rows are wide, so pages count notes from this index alone.
            models.Index(fields=["subject", "id"], include=["said_at"], name="note_by_subject"),
            models.Index(fields=["updated_at"], name="note_changed"),  # for curation
            models.Index(
                fields=["subject", "kind", "-said_at", "-id"],
                condition=models.Q(status="active", kind__in=["correction", "preference"]),
                name="note_standing",
            ),
            models.Index(fields=["subject"], condition=models.Q(pinned=True), name="note_pinned"),
            models.Index(
                fields=["subject", "status", "-updated_at"],
                condition=~models.Q(status="active") & models.Q(merged=False),
                name="note_withdrawn",
            ),
        ]
        constraints = [
            models.UniqueConstraint(
                *("subject", "text_digest", "key"),
                MD5(Cast("metadata", models.TextField())),
                condition=models.Q(status="active"),
                name="note_text_once",
            ),
            models.UniqueConstraint(
                fields=["subject", "key"],
                condition=~models.Q(key="") & ~models.Q(status="superseded"),
                name="note_key_once",
            ),
        ]


class Evidence(Record):
    """The words a note came from. The quote outlasts a message that expires before the note."""

    note = models.ForeignKey(Note, models.CASCADE, related_name="evidence")
    message = models.ForeignKey(
        Message, models.SET_NULL, null=True, blank=True, related_name="evidence"
    )
    feedback = models.ForeignKey(
        Feedback, models.SET_NULL, null=True, blank=True, related_name="evidence"
    )
    quote = models.TextField()
    reworded = models.BooleanField(default=False)  # the note has been given other words since
    said_at = models.DateTimeField()

    class Meta:
        ordering = ["said_at", "id"]
        verbose_name_plural = "evidence"


# The steps in which a person, or a program on their behalf, changed a note that was there.
BY_HAND = models.Q(
    actor_kind__in=["member", "user", "key"], event__in=["edited", "retired", "rejected"]
)


class Revision(Record):
    """One step in a note's history, with its wording after that step."""

    class Event(models.TextChoices):
        CREATED = "created"
        EDITED = "edited"
        RETIRED = "retired"
        REJECTED = "rejected", "Marked wrong"  # and so retired
        REACTIVATED = "reactivated"
        SUPERSEDED = "superseded"

    note = models.ForeignKey(Note, models.CASCADE, related_name="history")
    event = models.CharField(max_length=16, choices=Event)
    text = models.TextField()
    actor_kind = models.CharField(max_length=16)
    actor_id = models.UUIDField(null=True, blank=True)

    class Meta:
        ordering = ["created_at", "id"]
        indexes = [models.Index(fields=["created_at"], condition=BY_HAND, name="revision_by_hand")]


class Contradiction(Record):
    """Two notes that disagree, or a value set by hand and what the user said since.

    It holds no content, and goes with either side.
    """

    class Resolution(models.TextChoices):
        KEEP_FIRST = "keep_first", "Keep the first"
        KEEP_SECOND = "keep_second", "Keep the second"
        KEEP_BOTH = "keep_both", "Keep both"
        WRITE_NEW = "write_new", "Write a new one"

    subject = models.ForeignKey(Subject, models.CASCADE, related_name="contradictions")
    first = models.ForeignKey(Note, models.CASCADE, null=True, blank=True, related_name="+")
    second = models.ForeignKey(Note, models.CASCADE, null=True, blank=True, related_name="+")
    change = models.ForeignKey(
        FieldChange, models.CASCADE, null=True, blank=True, related_name="contradictions"
    )
    resolution = models.CharField(max_length=16, choices=Resolution, blank=True)
    resolved_at = models.DateTimeField(null=True, blank=True)

    class Meta:
        constraints = [
            models.UniqueConstraint(fields=["first", "second"], name="contradiction_once")
        ]


class Summary(Record):
    """A language model's account of one thread or, without a thread, of the user's notes."""

    RULE = Rule("kept_from")

    subject = models.ForeignKey(Subject, models.CASCADE, related_name="summaries")
    thread = models.ForeignKey(Thread, models.CASCADE, null=True, blank=True, related_name="+")
    text = models.TextField()
    digest = models.CharField(max_length=32)  # of its sources, which need no second reading
    said_at = models.DateTimeField()  # its latest source
    kept_from = models.DateTimeField()  # it expires with the first of its sources

    class Meta:
        verbose_name_plural = "summaries"


class ProjectStatement(Record):
    """Project context: served to every agent of the workspace."""

    workspace = models.ForeignKey(Workspace, models.CASCADE, related_name="project_context")
    text = models.TextField()
    public = models.BooleanField(default=False)  # visitors' answers may draw on it
    promoted_from = models.ForeignKey(
        Note, models.SET_NULL, null=True, blank=True, related_name="promotions"
    )
    author_id = models.UUIDField(null=True, blank=True)
    updated_at = models.DateTimeField(default=timezone.now)
