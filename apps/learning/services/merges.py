"""Merges notes into one, and takes a merge apart again."""

from collections.abc import Iterable, Sequence
from itertools import chain
from typing import Any

from django.db import transaction
from django.utils import timezone

from apps.audit import services as audit
from apps.core.errors import Conflict
from apps.index import services as index
from apps.language.terms import terms
from apps.learning.models import CurationRun, CurationStep
from apps.memories import services as memories
from apps.memories.models import Note
from apps.workspaces import access
from apps.workspaces.callers import Caller
from apps.workspaces.services import lock_subject


def merge(caller: Caller, sources: Sequence[Note], text: str, *, duplicates: bool) -> Note:
    """The caller must hold the subject's lock. The sources stay, as the merge's provenance."""
    slots = {(note.slot, note.value) for note in sources if note.slot}
    slot, value = slots.pop() if duplicates and len(slots) == 1 else ("", "")
    kinds = [note.kind for note in sources]
    counts = [note.confirmations for note in sources]
    merged = Note(
        subject=sources[0].subject,
        text=text,
        kind=next((kind for kind in kinds if kind != Note.Kind.FACT), Note.Kind.FACT),
        scope=max(note.scope for note in sources),  # "user", unless all are labelled "project"
        entities=_union(note.entities for note in sources),
        catalog_objects=_union(note.catalog_objects for note in sources),
        metadata=next((note.metadata for note in sources if note.metadata), {}),
        slot=slot,
        value=value,
        source=Note.Source.MERGED,
        said_at=max(note.said_at for note in sources),
        valid_from=min(note.valid_from for note in sources),
        confirmations=sum(counts) + len(counts) - 1 if duplicates else min(counts),
    )
    for note in sources:  # first, since the merge may keep the wording of one of them
        memories.set_status(caller, note, Note.Status.SUPERSEDED, successor=merged, merged=True)
    memories.add_note(caller, merged)
    merged.renewed_at = max(note.renewed_at for note in sources)
    merged.last_said_at = max(note.last_said_at for note in sources)
    merged.save(update_fields=["renewed_at", "last_said_at"])
    index.amend(merged.subject_id, [merged.id], at=merged.last_said_at)
    return merged


@transaction.atomic
def unmerge(caller: Caller, note: Note) -> list[Note]:
    """Put a merge's sources back in its place. Curation will not merge them again."""
    subject = lock_subject(caller, note.subject_id)
    note = access.one(subject.notes.all(), id=note.id)
    sources = list(note.predecessors.filter(merged=True).order_by("id"))
    if not sources:
        raise Conflict("This note was not merged from others, or they have expired.")
    if note.status != Note.Status.ACTIVE:
        raise Conflict(f"This merge is {note.status}. Only an active one can be undone.")
    CurationRun.objects.filter(steps__result=note).update(expires_from=None)
    CurationStep.objects.filter(result=note).update(undone_at=timezone.now())
    # What happened to the merge since it was made goes to the source that is most like it.
    for evidence in note.evidence.all():
        evidence.note = _closest(sources, evidence.quote)
        evidence.save(update_fields=["note"])
    note.predecessors.filter(merged=False).update(superseded_by=_closest(sources, note.text))
    ids: dict[str, Any] = {"agent_id": subject.agent_id, "subject_id": subject.id}
    audit.deleted(caller, "note.unmerge", [note.id, *(source.id for source in sources)], **ids)
    index.remove(subject.id, [note.id])
    subject.notes.filter(id=note.id).delete()
    was_renewed = note.renewed_at > max(source.renewed_at for source in sources)
    for source in sources:
        if was_renewed:
            source.renewed_at = note.renewed_at
        _restore(caller, source)
    return sources


def spare_other_facts(caller: Caller, note: Note, correction: str) -> None:
    """A compressed note has been superseded over one of its facts. The others still hold."""
    compressed = CurationStep.objects.filter(action=CurationStep.Action.COMPRESS, result=note)
    if note.source != Note.Source.MERGED or not compressed.exists():
        return
    sources = list(note.predecessors.filter(merged=True))
    corrected = _closest(sources, correction) if sources else None
    for source in sources:
        if source != corrected:
            _restore(caller, source)


def _restore(caller: Caller, source: Note) -> None:
    active = source.subject.notes.filter(status=Note.Status.ACTIVE, key="")
    if same := active.filter(text_digest=source.text_digest).first():
        memories.supersede(caller, source, same, same.valid_from)
    else:
        memories.set_status(caller, source, Note.Status.ACTIVE)


def _closest(notes: Sequence[Note], text: str) -> Note:
    said = set(terms(text))
    return max(notes, key=lambda note: len(said.intersection(terms(note.text))))


def _union(lists: Iterable[list[str]]) -> list[str]:
    return list(dict.fromkeys(chain.from_iterable(lists)))
