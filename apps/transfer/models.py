from django.core.serializers.json import DjangoJSONEncoder
from django.db import models

from apps.core.models import Record
from apps.workspaces.models import Agent, Subject, Workspace


class Upload(Record):
    """A file that waits for the job that imports it, and is deleted when that job ends."""

    workspace = models.ForeignKey(Workspace, models.CASCADE, related_name="+")
    agent = models.ForeignKey(Agent, models.CASCADE, null=True, related_name="+")
    subject = models.ForeignKey(Subject, models.CASCADE, null=True, related_name="+")
    job_id = models.UUIDField(unique=True)
    actor_kind = models.CharField(max_length=16)
    actor_id = models.UUIDField(null=True)
    identity = models.JSONField(null=True)  # the user, channel and subscriber to import under
    options = models.JSONField(default=dict, encoder=DjangoJSONEncoder)
    size = models.PositiveBigIntegerField()


class UploadPiece(Record):
    """The bytes are rows, so that they come and go in one transaction with the job."""

    upload = models.ForeignKey(Upload, models.CASCADE, related_name="pieces", db_index=False)
    position = models.PositiveIntegerField()
    data = models.BinaryField()

    class Meta:
        constraints = [models.UniqueConstraint(fields=["upload", "position"], name="piece_once")]
