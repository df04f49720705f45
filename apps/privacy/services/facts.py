"""Forgetting one fact, wherever its provenance leads."""

from collections.abc import Collection
from typing import Any
from uuid import UUID

from django.db import transaction

from apps.conversations import unrecorded
from apps.core.limits import repaired
from apps.memories import selectors as memories
from apps.memories.models import Note
from apps.privacy.erasure import Erasure
from apps.privacy.models import Receipt
from apps.privacy.services.notes import delete_notes
from apps.privacy.services.profiles import erase_items
from apps.privacy.services.trail import Trail
from apps.privacy.services.words import erase_words
from apps.schemas.selectors import schema_of
from apps.workspaces import access
from apps.workspaces.callers import Ability, Caller
from apps.workspaces.identities import Identity
from apps.workspaces.services import lock_subject


def forget_note(caller: Caller, note: Note, **options: Any) -> Receipt:
    """Takes the ``thread``, ``request`` and ``keep_other_keys`` of ``forget_facts``."""
    notes = memories.notes(caller).select_related("subject__agent", "subject__subscriber")
    note = access.one(notes, id=note.id)
    return forget_facts(caller, Identity.of(note.subject), notes=[note.id], **options)


def forget_field(caller: Caller, who: Identity, name: str, **asked_in: Any) -> Receipt:
    """A field that has left the schema can be forgotten too, as long as it has a value."""
    known = access.find_subject(caller, who)
    if not (known and repaired(name) == name and known.values.filter(name=name).exists()):
        schema_of(who.agent).field(name)
    return forget_facts(caller, who, fields=[name], **asked_in)


@transaction.atomic
def forget_facts(
    caller: Caller,
    who: Identity,
    *,
    notes: Collection[UUID] = (),
    fields: Collection[str] = (),
    about: str = "",
    messages: Collection[UUID] = (),
    thread: str | None = None,
    request: UUID | None = None,
    keep_other_keys: bool = False,
) -> Receipt:
    """Forget notes, profile fields, a fact described by ``about``, and whole messages.

    ``thread`` names the thread whose turn in progress asked for this; ``request`` is the stored
    message that did. What is still to come of that turn is then not recorded.
    ``keep_other_keys`` spares notes that say the same under a key of their own.
    """
    caller.require(Ability.WRITE_MEMORY)
    erasure = Erasure(caller)
    kind = Receipt.Kind.NOTE if notes else Receipt.Kind.FIELD if fields else Receipt.Kind.WORDS
    unrecorded.skip_turn(who, thread=thread, request=request)
    known = access.find_subject(caller, who)
    if known is None:
        return erasure.receipt(kind, agent_id=who.agent.id)
    subject = lock_subject(caller, known.id)
    trail = Trail(subject, keep_other_keys=keep_other_keys)
    trail.add_words(about)
    trail.add_notes(subject.notes.filter(id__in=notes))
    trail.add_values_from(messages)
    trail.add_fields(fields)
    trail.follow()
    delete_notes(erasure, subject, trail.notes)
    for row, values in trail.values.items():
        erase_items(erasure, row, values)
    erase_words(erasure, subject, trail.fact(), trail.quotes, request, whole=messages)
    erased = [*trail.notes, *(row.id for row in trail.values)]
    return erasure.receipt(kind, erased, agent_id=subject.agent_id, subject_id=subject.id)
