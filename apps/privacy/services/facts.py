"""Forgetting one fact, wherever its provenance leads."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Mapping
from typing import Any
from uuid import UUID

from django.db import transaction

from apps.conversations import unrecorded
from apps.memories import selectors as memories
from apps.memories.models import Evidence, Note, Revision
from apps.privacy.erasure import Erasure
from apps.privacy.models import Receipt
from apps.privacy.redaction import Fact, Statement, terms_of
from apps.privacy.services.notes import delete_notes, with_duplicates
from apps.privacy.services.words import erase_words
from apps.workspaces import access
from apps.workspaces.callers import Ability, Caller
from apps.workspaces.identities import Identity
from apps.workspaces.models import Subject
from apps.workspaces.services import lock_subject


def forget_note(caller: Caller, note: Note, **asked_in: Any) -> Receipt:
    """Takes the ``thread`` or ``request`` of ``forget_facts``."""
    note = access.one(memories.notes(caller), id=note.id)
    return forget_facts(caller, Identity.of(note.subject), notes=[note.id], **asked_in)


def forget_field(caller: Caller, who: Identity, name: str, **asked_in: Any) -> Receipt:
    return forget_facts(caller, who, fields=[name], **asked_in)


def forget_words(caller: Caller, who: Identity, about: str = "", **options: Any) -> Receipt:
    """For words that never became a note or a value."""
    return forget_facts(caller, who, about=about, **options)


@transaction.atomic
def forget_facts(
    caller: Caller,
    who: Identity,
    *,
    notes: Collection[UUID] = (),
    fields: Collection[str] = (),
    about: str = "",
    said: Mapping[UUID, str] | None = None,
    thread: str | None = None,
    request: UUID | None = None,
) -> Receipt:
    """Forget notes, profile fields, a fact described by ``about``, and quotes by message id.

    ``thread`` names the thread whose turn in progress asked for this; ``request`` is the stored
    message that did. What is still to come of that turn is then not recorded.
    """
    caller.require(Ability.WRITE_MEMORY)
    erasure = Erasure(caller)
    kind = Receipt.Kind.NOTE if notes else Receipt.Kind.FIELD if fields else Receipt.Kind.WORDS
    unrecorded.skip_turn(who, thread=thread, request=request)
    known = access.find_subject(caller, who)
    if known is None:
        return erasure.receipt(kind, agent_id=who.agent.id)
    subject = lock_subject(caller, known.id)
    trail = _Trail(subject)
    trail.add_words(about, said or {})
    trail.add_notes(subject.notes.filter(id__in=notes))
    trail.follow()
    delete_notes(erasure, subject, trail.notes)
    kept = [terms_of(text) for text in subject.notes.values_list("text", flat=True).iterator()]
    erase_words(erasure, subject, Fact(trail.statements, kept), trail.quotes, request)
    return erasure.receipt(kind, trail.notes, agent_id=subject.agent_id, subject_id=subject.id)


class _Trail:
    """The wordings of a fact, the words it came from, and the notes that hold it."""

    def __init__(self, subject: Subject) -> None:
        self.subject = subject
        self.notes: set[UUID] = set()
        self.statements: list[Statement] = []
        self.quotes: dict[UUID, list[str]] = defaultdict(list)

    def add_words(self, about: str, said: Mapping[UUID, str]) -> None:
        self.statements += [Statement(text) for text in (about, *said.values()) if text.strip()]
        for message_id, quote in said.items():
            self.quotes[message_id].append(quote)

    def add_notes(self, notes: Iterable[Note]) -> None:
        found = with_duplicates(self.subject, notes)
        self.notes |= set(found)
        self.statements += [_statement(note) for note in found.values()]
        earlier = set(Revision.objects.filter(note__in=found).values_list("text", flat=True))
        self.statements += map(Statement, earlier - {note.text for note in found.values()})
        for evidence in Evidence.objects.filter(note__in=found):
            if source := evidence.message_id or evidence.feedback_id:
                self.quotes[source].append(evidence.quote)

    def follow(self) -> None:
        """Add the notes that say the same, or say it among more from the same words."""
        wordings = {statement.terms for statement in self.statements if statement.terms}
        same_words = self._notes_quoting_the_same()
        others = self.subject.notes.exclude(id__in=self.notes)
        self.add_notes(
            note
            for note in others.iterator()
            if Statement(note.text).terms in wordings
            or (note.id in same_words and self._is_held_by(_statement(note)))
        )

    def _notes_quoting_the_same(self) -> set[UUID]:
        evidence = Evidence.objects.filter(note__subject=self.subject)
        beside = evidence.filter(message__in=self.quotes) | evidence.filter(
            feedback__in=self.quotes
        )
        return {
            found.note_id
            for found in beside
            for quote in self.quotes[found.message_id or found.feedback_id]  # type: ignore[index]
            if quote in found.quote or found.quote in quote
        }

    def _is_held_by(self, other: Statement) -> bool:
        return any(
            (mine.key and mine.key <= other.terms) or (other.terms and other.terms <= mine.terms)
            for mine in self.statements
        )


def _statement(note: Note) -> Statement:
    return Statement(note.text, note.value, note.entities)
