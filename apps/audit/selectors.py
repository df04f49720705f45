from django.db.models import QuerySet

from apps.audit.actors import Actor
from apps.audit.models import Entry


def entries(caller: Actor) -> QuerySet[Entry]:
    """The workspace's log. The door must have checked that the caller administers it."""
    return Entry.objects.filter(workspace_id=caller.workspace_id)
