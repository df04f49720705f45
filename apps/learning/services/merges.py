"""Takes a merge apart again."""

from django.db import transaction
from django.utils import timezone

from apps.core.errors import Conflict
from apps.learning.models import CurationRun, CurationStep
from apps.memories import services as memories
from apps.memories.models import Note
from apps.memories.services.planning import prepared_for
from apps.memories.statements import Action, Change
from apps.workspaces import access
from apps.workspaces.callers import Caller
from apps.workspaces.services import lock_subject


def unmerge(caller: Caller, note: Note) -> list[Note]:
    """Put a merge's sources back in its place. Curation will not merge them again."""
    prepared = prepared_for(note.subject.agent, note.predecessors.filter(merged=True))
    with transaction.atomic():
        subject = lock_subject(caller, note.subject_id)
        note = access.one(subject.notes.all(), id=note.id)
        sources = list(note.predecessors.filter(merged=True).order_by("id"))
        if not sources:
            raise Conflict("This note was not merged from others, or they have expired.")
        if note.status != Note.Status.ACTIVE:
            raise Conflict(f"This merge is {note.status}. Only an active one can be undone.")
        CurationRun.objects.filter(steps__result=note).update(expires_from=None)
        CurationStep.objects.filter(result=note).update(undone_at=timezone.now())
        memories.make(caller, subject, [Change(Action.UNMERGE, note.id)], prepared)
    return sources
