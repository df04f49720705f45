from typing import cast
from uuid import UUID

from django.db import models
from django.utils import timezone

from apps.conversations.models import Thread
from apps.core.limits import NAME_CHARS
from apps.core.models import Record
from apps.core.serving import Rule
from apps.knowledge.parsing import Location
from apps.workspaces.models import Agent, Attributed, Subject


class Document(Attributed):
    """An agent's knowledge (``agent`` is set) or a thread's attachment (``subject`` is set)."""

    class Status(models.TextChoices):
        QUEUED = "queued"
        PARSING = "parsing"
        READY = "ready"
        FAILED = "failed"

    class Step(models.TextChoices):
        OCR = "ocr", "Reading scanned pages"
        EMBEDDING = "embedding", "Adding search by meaning"

    UNFINISHED = (Status.QUEUED, Status.PARSING)

    RULE = Rule("uploaded_at")

    agent = models.ForeignKey(
        Agent, models.CASCADE, null=True, blank=True, related_name="documents", db_index=False
    )
    subject = models.ForeignKey(
        Subject, models.CASCADE, null=True, blank=True, related_name="attachments", db_index=False
    )
    thread = models.ForeignKey(
        Thread, models.CASCADE, null=True, blank=True, related_name="attachments"
    )
    # Sent while paused or off, or in a throwaway thread: it serves that thread alone, for good.
    confined = models.BooleanField(default=False)
    public = models.BooleanField(default=False)  # knowledge that visitors' answers may draw on

    name = models.CharField(max_length=NAME_CHARS)
    path = models.TextField(blank=True)  # where it comes from, for whoever keeps it current
    encoding = models.CharField(max_length=40, blank=True)  # as its uploader stated it
    file = models.FileField(blank=True, db_index=True)  # empty if it held, or might hold, a secret
    size = models.PositiveBigIntegerField()
    digest = models.CharField(max_length=64)
    uploaded_at = models.DateTimeField(default=timezone.now)  # retention counts from here
    # A new version, until it has been parsed.
    replacement = models.FileField(blank=True, db_index=True)
    replacement_name = models.CharField(max_length=NAME_CHARS, blank=True)

    # Of the latest upload. An earlier version's passages are served whatever the status.
    status = models.CharField(max_length=8, choices=Status, default=Status.QUEUED)
    reason = models.CharField(max_length=32, blank=True)
    error = models.TextField(blank=True)
    job_id = models.UUIDField(null=True, blank=True)
    # The slow work that is under way, in pages or passages.
    step = models.CharField(max_length=16, choices=Step, blank=True)
    step_done = models.PositiveIntegerField(default=0)
    step_total = models.PositiveIntegerField(default=0)

    format = models.CharField(max_length=16, blank=True)
    read_by = models.PositiveSmallIntegerField(default=0)  # the parser's version, once read whole
    warning = models.TextField(blank=True)  # what could not be read
    text = models.TextField(blank=True)
    characters = models.PositiveIntegerField(default=0)
    passage_count = models.PositiveIntegerField(default=0)

    class Meta:
        constraints = [
            models.CheckConstraint(
                condition=models.Q(agent__isnull=False, subject=None, thread=None)
                | models.Q(agent=None, subject__isnull=False, thread__isnull=False),
                name="document_one_owner",
            )
        ]
        indexes = [
            models.Index(fields=["agent", "digest"], name="document_by_agent"),
            models.Index(fields=["subject", "digest"], name="document_by_subject"),
            models.Index(
                fields=["job_id"],
                condition=models.Q(status__in=["queued", "parsing"]),
                name="document_unfinished",
            ),
        ]

    @property
    def scope_id(self) -> UUID:
        """Its scope in the index."""
        return cast(UUID, self.subject_id or self.agent_id)

    @property
    def owning_agent(self) -> Agent:
        return self.subject.agent if self.subject else cast(Agent, self.agent)


class Passage(Record):
    document = models.ForeignKey(Document, models.CASCADE, related_name="passages", db_index=False)
    position = models.PositiveIntegerField()
    text = models.TextField()
    page = models.PositiveIntegerField(null=True, blank=True)
    slide = models.PositiveIntegerField(null=True, blank=True)
    sheet = models.TextField(blank=True)
    heading = models.TextField(blank=True)
    ocr = models.BooleanField(default=False)

    class Meta:
        constraints = [
            models.UniqueConstraint(fields=["document", "position"], name="passage_position")
        ]

    @property
    def place(self) -> Location:
        return Location(self.page, self.slide, self.sheet, self.heading, self.ocr)

    @property
    def location(self) -> str:
        """Such as "page 3" or "Billing > Refunds"; empty for a file with no structure."""
        return str(self.place)
