from django.contrib.postgres.fields import ArrayField
from django.core.validators import MaxLengthValidator
from django.db import models
from django.utils import timezone

from apps.conversations.models import Message
from apps.core.limits import NAME_CHARS
from apps.core.models import Record
from apps.core.serving import Rule
from apps.workspaces.models import Agent


class PublicAccess(Record):
    """How people without a key may reach an agent. An agent with no row is closed to them."""

    SWITCHES = ("page_enabled", "plain_widget_enabled", "subscriber_widget_enabled")
    SETTINGS = (*SWITCHES, "allowed_origins", "greeting", "instructions")

    agent = models.OneToOneField(Agent, models.CASCADE, related_name="public_access")
    page_enabled = models.BooleanField(
        "public page",
        default=False,
        help_text="Anyone with the address can chat. Each visitor has a memory of their own here.",
    )
    plain_widget_enabled = models.BooleanField(
        "plain widget",
        default=False,
        help_text="Memory stays in the visitor's browser. Their transcript is kept here.",
    )
    subscriber_widget_enabled = models.BooleanField(
        "subscribers' widgets",
        default=False,
        help_text="Each subscriber gets a tag for their site, with its visitors beneath them.",
    )
    allowed_origins = ArrayField(
        models.CharField(max_length=NAME_CHARS),
        default=list,
        blank=True,
        size=200,
        help_text="The sites that may show a widget, such as https://shop.example.com.",
    )
    greeting = models.CharField(
        max_length=500, blank=True, help_text="What a visitor reads before their first message."
    )
    instructions = models.TextField(
        blank=True,
        validators=[MaxLengthValidator(8000)],
        help_text="The model's system prompt in these chats. Visitors can get it to repeat them.",
    )

    class Meta:
        verbose_name_plural = "public access"


class Contact(Record):
    """A browser that has used the plain widget. It is not a subject, and has no memory here."""

    RULE = Rule("last_seen_at")

    agent = models.ForeignKey(Agent, models.CASCADE, related_name="contacts", db_index=False)
    token_digest = models.CharField(max_length=64, editable=False)
    name = models.CharField(max_length=200, blank=True)
    email = models.EmailField(blank=True)
    last_seen_at = models.DateTimeField(default=timezone.now)

    class Meta:
        constraints = [
            models.UniqueConstraint(fields=["agent", "token_digest"], name="contact_once")
        ]


class ContactMessage(Record):
    """A line of a contact's transcript. It is never indexed or served to a model."""

    RULE = Rule("created_at")

    contact = models.ForeignKey(Contact, models.CASCADE, related_name="messages")
    role = models.CharField(max_length=16, choices=Message.Role)
    content = models.TextField()
