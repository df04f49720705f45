"""Follows a fact's provenance, to find everything in a person's memory that holds it."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from datetime import datetime
from functools import reduce
from itertools import chain
from typing import Any
from uuid import UUID

from django.db.models import Q

from apps.memories.models import Evidence, Note, Revision
from apps.privacy.redaction import Fact, Statement, Terms, content_of, found_in, terms_of
from apps.privacy.services import profiles
from apps.privacy.services.notes import with_duplicates
from apps.schemas.models import FieldChange, FieldValue
from apps.workspaces.models import Subject


class Trail:
    """The wordings of a fact, the words it came from, and the notes and values that hold it."""

    def __init__(
        self, subject: Subject, *, keep_other_keys: bool = False, until: datetime | None = None
    ) -> None:
        self.subject = subject
        self.in_time = Q(created_at__lte=until) if until else Q()
        self._keep_other_keys = keep_other_keys
        self.notes: set[UUID] = set()
        self.values: dict[FieldValue, list[Any]] = {}
        self.statements: list[Statement] = []
        self.quotes: dict[UUID, list[str]] = defaultdict(list)  # by message or feedback
        self._pieces: dict[UUID, list[str]] = defaultdict(list)  # quotes that are of no note
        self._spared: list[str] = []  # the rest of a note that holds such a piece
        self._profile = [
            row for row in profiles.rows(subject) if not until or row.last_said_at <= until
        ]

    def add_words(self, about: str) -> None:
        self.statements += map(Statement, filter(str.strip, about.splitlines()))

    def add_sentences(self, by_message: Mapping[UUID, Sequence[str]]) -> None:
        """Call it after ``add_notes``. The quotes of the notes that stay are left standing."""
        for message_id, sentences in by_message.items():
            meant = list(self.quotes.get(message_id, ()))
            others = Evidence.objects.filter(message=message_id).exclude(note__in=self.notes)
            staying = list(others.values_list("quote", flat=True))
            for sentence in (it for it in sentences if not any(it in q for q in meant)):
                pieces = [sentence]
                for quote in filter(None, [*staying, *meant]):
                    pieces = [part for piece in pieces for part in piece.split(quote)]
                is_quoted = any(it in sentence for it in meant)
                pieces = list(filter(content_of, pieces)) or [sentence] * (not is_quoted)
                self.quotes[message_id] += pieces
                self._pieces[message_id] += pieces
                self.statements += map(Statement, pieces)

    def add_notes(self, notes: Iterable[Note]) -> None:
        found = with_duplicates(self.subject, notes)
        self.notes |= set(found)
        self.statements += [_statement(note) for note in found.values()]
        earlier = set(Revision.objects.filter(note__in=found).values_list("text", flat=True))
        self.statements += map(Statement, earlier - {note.text for note in found.values()})
        self._add_quotes(Evidence.objects.filter(note__in=found))

    def add_fields(self, names: Collection[str]) -> None:
        for row in self._profile:
            if row.name in names:
                self._add_values(row, profiles.every_item(row))

    def add_values_from(self, messages: Collection[UUID]) -> None:
        for row in self._profile:
            there = (it for it in row.history.all() if it.message_id in messages)
            if values := [value for change in there for value in profiles.stated_by(change)]:
                self._add_values(row, values)

    def follow(self) -> None:
        """Add what says the same, or was learned from the same words."""
        self._add_notes_around_pieces()
        self.add_notes(self._other_notes())
        for row, values in self.values_alike():
            self._add_values(row, values)

    def values_alike(self) -> list[tuple[FieldValue, list[Any]]]:
        """The profile's values, past and present, that hold the fact and are not on the trail."""
        found = [(row, self._other_values(row)) for row in self._profile if row not in self.values]
        return [(row, values) for row, values in found if values]

    def fact(self) -> Fact:
        """Call it once the notes and values are erased: all that is left is to stay."""
        notes = self.subject.notes.values_list("text", flat=True)
        kept: list[Terms] = [Statement(it).terms for it in chain(notes.iterator(), self._spared)]
        for row in self.subject.values.all():
            kept += [profiles.statement(row, item).terms for item in profiles.items(row.value)]
        return Fact(self.statements, kept)

    def _add_notes_around_pieces(self) -> None:
        """Such a note goes, but what else it says stays in the message."""
        for row in Evidence.objects.filter(message__in=self._pieces).select_related("note"):
            pieces = self._pieces[row.message_id] if row.message_id else []
            held = [it for it in pieces if it in row.quote]
            rest = reduce(lambda text, it: text.replace(it, " "), held, row.quote)
            if held and content_of(rest) and any(it in row.note.text for it in held):
                self.notes |= set(with_duplicates(self.subject, [row.note]))
                self._spared.append(rest)

    def _add_values(self, row: FieldValue, values: list[Any]) -> None:
        self.values[row] = values
        self.statements += [profiles.statement(row, value) for value in values]
        self._add_quotes(
            change
            for change in row.history.all()
            if all(item in values for item in profiles.stated_by(change))
        )

    def _add_quotes(self, quoting: Iterable[Evidence | FieldChange]) -> None:
        for row in quoting:
            if source := row.message_id or row.feedback_id:
                self.quotes[source].append(row.quote)

    def _quotes_the_same(self, row: Evidence | FieldChange) -> bool:
        source = row.message_id or row.feedback_id
        quotes = self.quotes.get(source, []) if source else []
        return any(quote in row.quote or row.quote in quote for quote in quotes)

    def _other_notes(self) -> Iterator[Note]:
        evidence = Evidence.objects.filter(note__subject=self.subject).iterator()
        same_words = {row.note_id for row in evidence if self._quotes_the_same(row)}
        others = self.subject.notes.filter(self.in_time).exclude(id__in=self.notes)
        for note in (others.filter(key="") if self._keep_other_keys else others).iterator():
            other = _statement(note)
            if any(
                mine.terms == other.terms or (note.id in same_words and mine.overlaps(other))
                for mine in self.statements
                if mine.terms
            ) or any(
                profiles.statement(row, value).is_field_of(other)
                for row, values in self.values.items()
                for value in values
            ):
                yield note

    def _other_values(self, row: FieldValue) -> list[Any]:
        found = [
            value
            for value in profiles.every_item(row)
            if any(profiles.statement(row, value).is_field_of(mine) for mine in self.statements)
        ]
        for change in filter(self._quotes_the_same, row.history.all()):
            for value in profiles.stated_by(change):
                other = profiles.statement(row, value)
                # "Norway" from "I live in Oslo" stands in no other part of the quote.
                is_inferred = not found_in(other.key, terms_of(change.quote))
                if is_inferred or any(
                    found_in(other.key, mine.terms) == other.key for mine in self.statements
                ):
                    found.append(value)
        return found


def _statement(note: Note) -> Statement:
    return Statement(note.text, note.value, note.entities)
