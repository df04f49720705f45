"""Forgetting one fact, wherever its provenance leads."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field
from datetime import datetime
from typing import Any, Self, overload
from uuid import UUID

from django.db import transaction

from apps.conversations import unrecorded
from apps.core.limits import is_storable
from apps.memories import selectors as memories
from apps.memories.models import Note
from apps.privacy.erasure import Erasure
from apps.privacy.models import Receipt
from apps.privacy.services.notes import delete_notes
from apps.privacy.services.personal import PersonalErasure, lock_person
from apps.privacy.services.profiles import erase_items
from apps.privacy.services.requests import leave_open
from apps.privacy.services.trail import Trail
from apps.privacy.services.words import erase_words
from apps.schemas.selectors import schema_of
from apps.workspaces import access
from apps.workspaces.callers import Caller
from apps.workspaces.identities import Identity
from apps.workspaces.models import Subject


@dataclass(frozen=True)
class Target:
    """What is to be forgotten."""

    notes: Collection[UUID] = ()
    fields: Collection[str] = ()
    about: str = ""  # a fact in words of its own, a line for each wording
    messages: Collection[UUID] = ()  # of which nothing is to stay
    sentences: Mapping[UUID, Sequence[str]] = field(default_factory=dict)  # by message
    keep_other_keys: bool = False  # spare the notes that say the same under a key of their own

    def as_json(self) -> dict[str, Any]:
        lists = {name: list(getattr(self, name)) for name in ("notes", "fields", "messages")}
        sentences = {str(id_): list(words) for id_, words in self.sentences.items()}
        return vars(self) | lists | {"sentences": sentences}

    @classmethod
    def from_json(cls, given: dict[str, Any]) -> Self:
        ids = {name: list(map(UUID, given[name])) for name in ("notes", "messages")}
        sentences = {UUID(id_): words for id_, words in given["sentences"].items()}
        typed: dict[str, Any] = {**given, **ids, "sentences": sentences}
        return cls(**typed)


def forget_note(caller: Caller, note: Note, **options: Any) -> Receipt:
    """Takes the ``thread`` and ``keep_other_keys`` of ``forget_facts``."""
    notes = memories.notes(caller).select_related("subject__agent", "subject__subscriber")
    note = access.one(notes, id=note.id)
    return forget_facts(caller, Identity.of(note.subject), notes=[note.id], **options)


def forget_field(caller: Caller, who: Identity, name: str, *, thread: str | None = None) -> Receipt:
    """A field that has left the schema can be forgotten too, as long as it has a value."""
    known = access.find_subject(caller, who)
    if not (known and is_storable(name) and known.values.filter(name=name).exists()):
        schema_of(who.agent).field(name)
    return forget_facts(caller, who, fields=[name], thread=thread)


@overload
def forget_facts(
    caller: Caller, who: Identity, *, request: None = None, **rest: Any
) -> Receipt: ...
@overload
def forget_facts(
    caller: Caller, who: Identity, *, request: UUID, **rest: Any
) -> Receipt | None: ...


@transaction.atomic
def forget_facts(
    caller: Caller,
    who: Identity,
    *,
    request: UUID | None = None,
    thread: str | None = None,
    **target: Any,
) -> Receipt | None:
    """Forget what the fields of ``Target`` name.

    ``thread`` names the thread whose turn in progress asked for this; ``request`` is the stored
    message that did. What is still to come of that turn is then not recorded. A ``request`` that
    finds nothing but itself changes nothing, gets no receipt and is left open.
    """
    subject, wanted = lock_person(caller, who), Target(**target)
    with transaction.atomic():
        erasure = PersonalErasure(caller, who, subject, request=request)
        unrecorded.skip_turn(who, thread=thread, request=request)
        erased = erase_facts(erasure, subject, wanted, request) if subject else []
        if erased or not request:
            return erasure.close(kind_of(erasure, wanted), erased, **wanted.as_json())
        transaction.set_rollback(True)
    if subject:
        leave_open(caller, subject, request=request)
    return None


def erase_facts(
    erasure: Erasure,
    subject: Subject,
    target: Target,
    request: UUID | None = None,
    *,
    until: datetime | None = None,
) -> list[UUID]:
    """The ids of the notes, values and messages that held the fact, without the request's turn.

    ``until`` spares what the person has said again since then.
    """
    trail = Trail(subject, keep_other_keys=target.keep_other_keys, until=until)
    trail.add_words(target.about)
    trail.add_notes(subject.notes.filter(id__in=target.notes))
    trail.add_sentences(target.sentences)
    trail.add_values_from(target.messages)
    trail.add_fields(target.fields)
    trail.follow()
    for row, values in trail.values.items():
        erase_items(erasure, row, values)
    delete_notes(erasure, subject, trail.notes)
    asking = {*subject.open_requests.values_list("message_id", flat=True), *filter(None, [request])}
    cut = erase_words(erasure, trail, asking, whole=target.messages)
    return [*trail.notes, *(row.id for row in trail.values), *cut]


def kind_of(erasure: Erasure, target: Target) -> Receipt.Kind:
    """What was asked for, unless only words were found of it."""
    found = erasure.counts
    nothing = not any(found.values())
    if target.notes and (found["notes"] or nothing):
        return Receipt.Kind.NOTE
    if target.fields and (found["profile"] or found["profile_history"] or nothing):
        return Receipt.Kind.FIELD
    return Receipt.Kind.WORDS
