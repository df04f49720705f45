"""Keeps a profile value in step with the note that has the same words.

A value that a person, a key or a tool wrote is never changed from here.
"""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import replace
from typing import Any, NamedTuple
from uuid import UUID

from django.utils import timezone

from apps.audit import services as audit
from apps.core.errors import Problem
from apps.language import reader
from apps.language.negation import is_negated
from apps.language.terms import terms
from apps.memories.models import Contradiction, Evidence, Note
from apps.memories.statements import Action, Change, Statement
from apps.schemas.fields import Field, items, readable
from apps.schemas.models import FieldChange, FieldValue, Source
from apps.schemas.selectors import schema_of
from apps.schemas.services import values as profiles
from apps.schemas.services.locking import held_schema
from apps.workspaces.callers import Caller
from apps.workspaces.models import Subject

_ENDING = (Action.SUPERSEDE, Action.REWORD, Action.RETIRE, Action.ADD_AS_HISTORY, Action.CONFIRM)


class Tie(NamedTuple):
    """A value, or one item of a list, and a note that says it."""

    row: FieldValue
    item: Any
    note: Note

    @property
    def holds(self) -> bool:
        return self.note.status == Note.Status.ACTIVE


def ties(subject: Subject) -> list[Tie]:
    """Oldest first. A merge stands for the notes that it was made from."""
    stated = FieldChange.objects.filter(value__subject=subject).exclude(quote="")
    if not (changes := list(stated.select_related("value"))):
        return []
    quoted = Evidence.objects.filter(note__subject=subject, reworded=False)
    heard = defaultdict(list)
    for evidence in quoted.filter(said_at__in=stated.values("said_at")).select_related("note"):
        heard[evidence.said_at].append(evidence)
    written = list(subject.notes.filter(text__in=[change.quote for change in changes]))
    found = []
    for change in changes:
        notes = [it.note for it in heard[change.said_at] if _overlap(it, change)]
        notes += [note for note in written if note.text == change.quote and not change.message_id]
        for note in notes:
            holder = note.superseded_by if note.merged and note.superseded_by else note
            found += [
                Tie(change.value, item, holder)
                for item in change.stated
                # One sentence may give two notes and two values. "Norway" may stand in neither.
                if says(note.text, item) or not says(change.quote, item)
            ]
    return found


@contextmanager
def in_step(caller: Caller, subject: Subject, changes: Sequence[Change]) -> Iterator[None]:
    """A learned value goes when its last note does, and comes back with one that is restored."""
    ending = {it.note_id for it in changes if it.action in _ENDING}
    restored = {it.note_id for it in changes if it.action is Action.RESTORE}
    before = ties(subject) if any(it.action is Action.REWORD for it in changes) else []
    yield
    now = ties(subject) if ending or restored else []
    held = [(tie.row, tie.item) for tie in now if tie.holds]
    for tie in (*before, *now):
        if tie.note.id in ending and (tie.row, tie.item) not in held:
            _withdraw(caller, subject, tie)
    for tie in reversed(now):
        if tie.note.id in restored and tie.holds:
            _bring_back(caller, subject, tie)


def fill(caller: Caller, subject: Subject, said: Statement) -> Iterator[Change]:
    link: dict[str, Any] = {"feedback_id" if said.is_comment else "message_id": said.source_id}
    origin = profiles.Origin(
        said_at=said.said_at, quote=said.quote or said.text, via=said.via, **link
    )
    for name, value in said.values.items():
        try:
            learned = profiles.learn_value(caller, subject, name, value, origin)
        except Problem as problem:
            is_named = problem.code in ("secret", "unknown_field")
            reason = problem.code if is_named else "invalid_value"
            yield Change(Action.SKIP, said.id, said, reason=reason)
            continue
        if learned.dispute:
            _open_contradiction(caller, subject, learned.dispute)
        yield Change(Action.FILL, learned.row.id, said, reason=learned.outcome.value)


def carried_over(subject: Subject, changes: Sequence[Change]) -> dict[UUID, Statement]:
    """Written statements, by id, with values for the fields of the notes that they replace."""
    taking_over = [
        (it, it.said)
        for it in changes
        if it.action in (Action.SUPERSEDE, Action.REWORD) and it.said and not it.said.source_id
    ]
    tied = ties(subject) if taking_over else []
    specs = schema_of(subject.agent).by_name if tied else {}
    found: dict[UUID, Statement] = {}
    for change, said in taking_over:
        values = dict(found.get(said.id, said).values)
        for tie in tied:
            spec = specs.get(tie.row.name)
            if spec and tie.note.id == change.note_id and tie.row.source == Source.EXTRACTED:
                value = _value_in(said, spec, tie, is_edit=change.action is Action.REWORD)
                if spec.type == "list":
                    value = [*values.get(spec.name, ()), *items(value)] or None
                values |= {} if value is None else {spec.name: value}
        found |= {said.id: replace(said, values=values)} if values else {}
    return found


def contradicted_by(row: FieldValue) -> set[UUID]:
    """The active notes that say something else than the field now holds."""
    now = items(row.value)
    return {
        tie.note.id
        for tie in ties(row.subject)
        if tie.row == row and tie.holds
        if not any(it == tie.item or says(readable(it), tie.item) for it in now)
        if isinstance(row.value, list) or not any(says(tie.note.text, it) for it in now)
    }


def for_reader(specs: Iterable[Field]) -> list[reader.Field]:
    return [reader.Field(it.name, it.type, it.description, tuple(it.choices)) for it in specs]


def _value_in(said: Statement, spec: Field, tie: Tie, *, is_edit: bool) -> Any:
    is_same_stance = is_edit and is_negated(said.text) == is_negated(tie.note.text)
    if is_same_stance and says(said.text, tie.item):
        return tie.item
    if is_same_stance and (swapped := _swapped(tie.note.text, said.text, readable(tie.item))):
        return swapped
    with suppress(reader.Unavailable):
        for filled in reader.fill(said.text, "", for_reader([spec]), said.said_at):
            return filled.value
    return None


def _swapped(old: str, new: str, value: str) -> str:
    """What an edit put in the value's place, if it changed nothing else."""
    before, found, behind = old.rstrip(". ").partition(value)
    middle = re.fullmatch(f"{re.escape(before)}(.+?){re.escape(behind)}", new.rstrip(". "), re.I)
    if not (found and middle):
        return ""
    return middle[1] if middle[1].istitle() or middle[1].count(" ") == value.count(" ") else ""


def _withdraw(caller: Caller, subject: Subject, tie: Tie) -> None:
    written = tie.row.history.exclude(source__in=(Source.EXTRACTED, Source.SYSTEM))
    row = subject.values.get(id=tie.row.id)
    if not (isinstance(row.value, list) and any(tie.item in it.stated for it in written)):
        left = [item for item in items(row.value) if item != tie.item]
        _amend(caller, row, left, "Its note no longer holds.")


def _bring_back(caller: Caller, subject: Subject, tie: Tie) -> None:
    row = subject.values.get(id=tie.row.id)
    if row.value is None or (isinstance(row.value, list) and tie.item not in row.value):
        _amend(caller, row, [*items(row.value), tie.item], "Its note holds again.")


def _amend(caller: Caller, row: FieldValue, held: list[Any], reason: str) -> None:
    spec = held_schema(row.subject.agent).by_name.get(row.name)
    if spec and row.source == Source.EXTRACTED and held != items(row.value):
        with suppress(Problem):  # the field has changed since, and no longer takes it
            given = held if spec.type == "list" else next(iter(held), None)
            profiles.amend_value(caller, row, profiles.checked(spec, given), reason)


def _open_contradiction(caller: Caller, subject: Subject, dispute: FieldChange) -> None:
    contradiction, created = Contradiction.objects.update_or_create(
        change__value=dispute.value,
        resolution="",
        defaults={"subject": subject, "change": dispute, "created_at": timezone.now()},
    )
    owners: dict[str, Any] = {"agent_id": subject.agent_id, "subject_id": subject.id}
    log = audit.stored if created else audit.changed
    log(caller, "contradiction.open", [contradiction.id], **owners)


def _overlap(evidence: Evidence, change: FieldChange) -> bool:
    same_place = evidence.message_id == change.message_id
    return same_place and (evidence.quote in change.quote or change.quote in evidence.quote)


def says(text: str, item: Any) -> bool:
    wanted = set() if isinstance(item, bool) else set(terms(readable(item)))
    return bool(wanted) and wanted <= set(terms(text))
