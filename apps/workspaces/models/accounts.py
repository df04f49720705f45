from django.db import models

from apps.core.models import Record
from apps.workspaces.models.members import Role, Workspace


class Invitation(Record):
    """An offer of membership. Its link is stored hashed, and the row goes once it is used."""

    workspace = models.ForeignKey(Workspace, models.CASCADE, related_name="invitations")
    email = models.EmailField()
    role = models.CharField(max_length=8, choices=Role)
    digest = models.CharField(max_length=64, unique=True, editable=False)
    author_id = models.UUIDField(null=True, blank=True)  # the key or member that made it
    expires_at = models.DateTimeField()


class LoginFailures(models.Model):
    """Recent failed logins of one account, address or browser, under a keyed hash."""

    bucket = models.CharField(max_length=64, primary_key=True)
    count = models.PositiveIntegerField(default=0)
    blocked_until = models.DateTimeField()
    forget_at = models.DateTimeField()

    class Meta:
        verbose_name_plural = "login failures"
