from django.db import models
from django.utils import timezone

from apps.core.limits import NAME_CHARS
from apps.core.models import Record
from apps.workspaces.models.agents import Agent
from apps.workspaces.models.members import Member, Workspace
from apps.workspaces.models.subjects import Channel, Subscriber


class ApiKey(Record):
    """A management key when it has no agent, and an agent key when it has one."""

    IS_GRANT = models.Q(prefix="")  # it was given by OAuth, and has no secret to show the start of

    workspace = models.ForeignKey(Workspace, models.CASCADE, related_name="keys")
    agent = models.ForeignKey(Agent, models.CASCADE, null=True, blank=True, related_name="keys")
    name = models.CharField(max_length=200)
    prefix = models.CharField(max_length=12, editable=False)
    digest = models.CharField(max_length=64, unique=True, editable=False)
    read_only = models.BooleanField(default=False)
    reaches_subscribers = models.BooleanField(default=False)
    # The pin is the hash, so that it holds after an erasure has taken the external id.
    pinned_digest = models.CharField(max_length=64, blank=True, editable=False)
    pinned_user = models.CharField(max_length=NAME_CHARS, blank=True)
    pinned_channel = models.CharField(max_length=16, choices=Channel, blank=True)
    pinned_subscriber = models.ForeignKey(
        Subscriber, models.CASCADE, null=True, blank=True, related_name="keys"
    )
    granted_by = models.ForeignKey(
        Member, models.SET_NULL, null=True, blank=True, editable=False, related_name="grants"
    )
    expires_at = models.DateTimeField(null=True, blank=True)
    revoked_at = models.DateTimeField(null=True, blank=True)
    last_used_at = models.DateTimeField(null=True, blank=True)

    class Meta:
        verbose_name = "key"
        constraints = [
            models.CheckConstraint(
                condition=models.Q(agent__isnull=False) | models.Q(pinned_digest=""),
                name="only_agent_keys_are_pinned",
            )
        ]

    @property
    def is_usable(self) -> bool:
        return not self.revoked_at and (not self.expires_at or self.expires_at > timezone.now())

    @property
    def own_user(self) -> str:
        """The external id of a subject that has no name but this key."""
        return f"key:{self.id}"
