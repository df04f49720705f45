from collections.abc import Iterable
from uuid import UUID

from django.db.models import Q, QuerySet

from apps.audit.actors import Actor
from apps.audit.models import Entry


def entries(caller: Actor) -> QuerySet[Entry]:
    """The workspace's log. The view must have checked that the caller administers it."""
    return Entry.objects.filter(workspace_id=caller.workspace_id).defer("subject_ids")


def about(subject_ids: Iterable[UUID]) -> Q:
    """Entries on these people, the lists and exports that included them too."""
    ids = list(subject_ids)
    return Q(subject_id__in=ids) | Q(subject_ids__isnull=False, subject_ids__overlap=ids)
