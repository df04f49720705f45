"""Opens and resolves contradictions. To open one, the caller must hold the subject's lock."""

from dataclasses import asdict
from typing import Any

from django.db import transaction
from django.utils import timezone

from apps.audit import services as audit
from apps.core.errors import Conflict, Invalid, Refused
from apps.learning import selectors
from apps.learning.claims import claim_of
from apps.learning.models import Contradiction
from apps.learning.services.values import end_with
from apps.memories import selectors as notes
from apps.memories import services as memories
from apps.memories.models import Note
from apps.schemas import services as profiles
from apps.schemas.models import FieldChange
from apps.workspaces import access
from apps.workspaces.callers import Caller
from apps.workspaces.identities import Identity
from apps.workspaces.models import Subject
from apps.workspaces.services import lock_subject

Resolution = Contradiction.Resolution

_MOST_COMPARED = 500


def open_between(caller: Caller, one: Note, other: Note) -> Contradiction | None:
    """None if the pair is known already."""
    first, second = sorted((one, other), key=lambda note: note.id)
    contradiction, created = Contradiction.objects.get_or_create(
        first=first, second=second, defaults={"subject": one.subject}
    )
    if not created:
        return None
    _audit(audit.stored, caller, "contradiction.open", contradiction)
    return contradiction


def open_for_field(caller: Caller, learned: profiles.Learned, origin: profiles.Origin) -> None:
    """The words go into the value's history, where forgetting and retention find them."""
    row = learned.row
    change = row.history.create(
        event=FieldChange.Event.DISPUTED, old=row.value, new=learned.proposed, **asdict(origin)
    )
    contradiction, created = Contradiction.objects.update_or_create(
        change__value=row,
        resolution="",
        defaults={"subject": row.subject, "change": change, "created_at": timezone.now()},
    )
    _audit(audit.stored if created else audit.changed, caller, "contradiction.open", contradiction)


def notice_conflicts(caller: Caller, note: Note) -> None:
    """For a note that was written directly. The daily curation looks at the rest."""
    claim = claim_of(note.text)
    if not (claim.matter or claim.negative) or claim.is_news or note.kind == Note.Kind.CORRECTION:
        return
    with transaction.atomic():
        current = notes.servable_notes(lock_subject(caller, note.subject_id))
        recent = list(current.order_by("-id")[:_MOST_COMPARED])
        for other in recent if note in recent else ():
            if claim.clashes_with(claim_of(other.text)):
                open_between(caller, other, note)


@transaction.atomic
def resolve(
    caller: Caller, contradiction: Contradiction, resolution: str, *, new: Any = None
) -> Contradiction:
    """``new`` is the text of the note, or the value of the field, for ``write_new``."""
    if resolution not in Resolution.values:
        raise Invalid(f"Choose one of {', '.join(Resolution.values)}.", field="resolution")
    if (resolution == Resolution.WRITE_NEW) != (new is not None):
        raise Invalid("'new' goes with the resolution 'write_new', and only with it.", field="new")
    subject = lock_subject(caller, contradiction.subject_id)
    found = access.one(selectors.contradictions(caller), id=contradiction.id)
    if not found.is_open:
        raise Conflict("This contradiction is settled already.")
    if found.change:
        _settle_field(caller, subject, found.change, resolution, new)
    elif found.first and found.second:
        _settle_notes(caller, subject, (found.first, found.second), resolution, new)
    found.resolution, found.resolved_at = resolution, timezone.now()
    found.save(update_fields=["resolution", "resolved_at"])
    _audit(audit.changed, caller, "contradiction.resolve", found)
    resolved: Contradiction = access.one(selectors.contradictions(caller), id=found.id)
    return resolved


def _settle_notes(
    caller: Caller, subject: Subject, pair: tuple[Note, Note], resolution: str, text: Any
) -> None:
    if resolution == Resolution.KEEP_BOTH:
        return
    if resolution != Resolution.WRITE_NEW:
        kept = pair[resolution == Resolution.KEEP_SECOND]
    elif isinstance(text, str) and text.strip():
        kept, _ = memories.write_note(caller, Identity.of(subject), text=text, kind=pair[1].kind)
    else:
        raise Invalid("'new' is the text of the note that replaces both.", field="new")
    for note in pair:
        if note != kept:
            memories.supersede(caller, note, kept, kept.valid_from)
            end_with(caller, note, timezone.now(), still_true=kept.text)


def _settle_field(
    caller: Caller, subject: Subject, change: FieldChange, resolution: str, value: Any
) -> None:
    if resolution == Resolution.KEEP_FIRST:
        return
    if resolution == Resolution.KEEP_BOTH and not isinstance(change.new, list):
        raise Refused("This field holds one value. Keep one of the two, or write a new one.")
    origin = profiles.Origin(caller.kind, reason="A contradiction was resolved.")
    if resolution != Resolution.WRITE_NEW:
        value = change.new
    if resolution == Resolution.KEEP_SECOND and isinstance(value, list):
        value = [item for item in value if item not in (change.old or ())]
    values = {change.value.name: value}
    profiles.update_profile(caller, Identity.of(subject), values=values, origin=origin)


def _audit(log: Any, caller: Caller, event: str, contradiction: Contradiction) -> None:
    subject = contradiction.subject
    ids = [contradiction.id, contradiction.first_id, contradiction.second_id]
    log(caller, event, filter(None, ids), agent_id=subject.agent_id, subject_id=subject.id)
