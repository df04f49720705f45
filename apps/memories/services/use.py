"""Counts an agent's use of notes. A member who reads them must change nothing."""

from collections.abc import Collection
from uuid import UUID

from django.db import transaction
from django.db.models import F
from django.utils import timezone

from apps.audit import services as audit
from apps.memories.selectors import servable_notes
from apps.workspaces.callers import Caller
from apps.workspaces.models import Subject


@transaction.atomic
def count_citations(caller: Caller, subject: Subject, note_ids: Collection[UUID]) -> None:
    """Being cited also renews a note's retention."""
    if not Subject.objects.select_for_update(no_key=True).filter(id=subject.id).exists():
        return
    ids = list(servable_notes(subject).filter(id__in=note_ids).values_list("id", flat=True))
    if not ids:
        return
    now = timezone.now()
    subject.notes.filter(id__in=ids).update(
        citation_count=F("citation_count") + 1, last_cited_at=now, renewed_at=now
    )
    audit.changed(caller, "note.cite", ids, agent_id=subject.agent_id, subject_id=subject.id)
