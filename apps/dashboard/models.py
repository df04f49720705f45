from collections import Counter
from datetime import date
from uuid import UUID

from django.db import models

from apps.core.models import Record
from apps.core.serving import Rule
from apps.workspaces.models import Attributed, Subject, Workspace


class PersonalLink(Attributed):
    """Lets one person in to their own page, once. Using it deletes it."""

    RULE = Rule("expires_at")

    subject = models.ForeignKey(Subject, models.CASCADE, related_name="links")
    token_digest = models.CharField(max_length=64, unique=True)
    leads_to = models.CharField(max_length=100, blank=True)  # the path of a memory's page
    expires_at = models.DateTimeField(db_index=True)


class DemoWorkspace(Record):
    """Marks the workspace that ``--demo`` made, whatever it is called since."""

    workspace = models.OneToOneField(Workspace, models.CASCADE, related_name="demo")


class RecallTally(Record):
    """The notes that a workspace's agents were handed by day, added up from the audit log."""

    workspace = models.OneToOneField(Workspace, models.CASCADE, related_name="+")
    read_to = models.UUIDField(default=UUID(int=0))  # entries with a lower id are counted
    rows = models.JSONField(default=list)  # an agent's id, a day and a count in each

    @property
    def counts(self) -> Counter[tuple[UUID, date]]:
        return Counter({(UUID(agent), date.fromisoformat(day)): n for agent, day, n in self.rows})
