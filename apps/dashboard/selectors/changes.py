"""How a person's memory changed: what held before, what holds since, and the words that did it."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field, replace
from datetime import datetime, timedelta
from difflib import SequenceMatcher
from operator import attrgetter
from typing import Any
from uuid import UUID

from django.db.models import OuterRef, Q, Subquery
from django.utils.text import capfirst

from apps.language.names import names_in
from apps.language.negation import is_negated
from apps.memories import wording
from apps.memories.deciding import HAS_ONE
from apps.memories.models import Evidence, Note, Revision
from apps.schemas import selectors as profiles
from apps.schemas.fields import items, readable
from apps.schemas.models import FieldChange, FieldValue, Source
from apps.workspaces.callers import Caller
from apps.workspaces.identities import Identity
from apps.workspaces.models import Subject

LONGEST_SWAP = 4  # words
ONE_COMMIT = timedelta(seconds=30)
_WORD = re.compile(r"\w+(?:[.,:'’-]\w+)*[+#%]*")


@dataclass(frozen=True)
class Change:
    at: datetime
    before: str
    after: str  # empty when nothing took its place
    source: str  # who or what made the change, in words
    field_name: str = ""
    quote: str = ""
    message_id: UUID | None = None
    note_id: UUID | None = None  # the note that holds since, or the one that was rejected
    read: list[UUID] = field(default_factory=list)  # for the audit log


def changes_of(caller: Caller, who: Identity, subject: Subject, limit: int) -> list[Change]:
    """The latest first. Words that changed both a field and its note count once."""
    of_notes = [*_replacements(subject, limit), *_rewordings(subject, limit)]
    of_fields = []
    for change in _field_changes(caller, who, limit):
        if twin := next((it for it in of_notes if _is_same(change, it)), None):
            of_notes.remove(twin)
            change = replace(change, note_id=twin.note_id, read=change.read + twin.read)
        of_fields.append(change)
    return sorted([*of_fields, *of_notes], key=attrgetter("at"), reverse=True)[:limit]


def in_brief(old: str, new: str, *, has_one_value: bool = False) -> tuple[str, str]:
    """Just "Gdansk" and "Tartu", where that is all that differs; otherwise both texts whole."""
    if is_negated(old) or is_negated(new):
        return old, new
    before, after = _WORD.findall(old[:1000]), _WORD.findall(new[:1000])
    steps = SequenceMatcher(None, before, after, autojunk=False).get_opcodes()
    if len(swaps := [step for step in steps if step[0] != "equal"]) == 1 < len(steps):
        _, start, end, new_start, new_end = swaps[0]
        gone, come = before[start:end], after[new_start:new_end]
        is_short = max(len(gone), len(come)) <= LONGEST_SWAP
        if gone and come and is_short and len(before) - len(gone) > 1:
            return " ".join(gone), " ".join(come)
    if has_one_value:
        gone = names_in(old)
        come = [name for name in names_in(new) if name not in gone]
        if len(gone) == len(come) == 1:
            return gone[0], come[0]
    return old, new


def _replacements(subject: Subject, limit: int) -> Iterator[Change]:
    kept = Note.RULE.kept(subject.agent) & Note.RULE.kept(subject.agent, "superseded_by")
    replaced = subject.notes.filter(kept, status=Note.Status.SUPERSEDED, merged=False)
    latest = replaced.filter(superseded_by__isnull=False).select_related("superseded_by")
    pairs = [
        (it, new) for it in latest.order_by("-updated_at")[:limit] if (new := it.superseded_by)
    ]
    quoted = Evidence.objects.filter(note__in=[new for _, new in pairs], reworded=False)
    first_words = {it.note_id: it for it in quoted.order_by("note", "said_at").distinct("note")}
    for old, new in pairs:
        words = first_words.get(new.id)
        has_one_value = old.slot == new.slot and new.slot in HAS_ONE
        yield Change(
            new.said_at,
            *in_brief(old.text, new.text, has_one_value=has_one_value),
            source=new.get_source_display(),
            quote=words.quote if words else "",
            message_id=words.message_id if words else None,
            note_id=new.id,
            read=[old.id, new.id],
        )


def _rewordings(subject: Subject, limit: int) -> Iterator[Change]:
    """Notes that were marked wrong, edited, or written again under their key."""
    earlier = Revision.objects.filter(note=OuterRef("note"), id__lt=OuterRef("id")).order_by("-id")
    steps = Revision.objects.filter(
        Note.RULE.kept(subject.agent, "note"),
        Q(event=Revision.Event.EDITED) | Q(event=Revision.Event.REJECTED, note__status="retired"),
        note__subject=subject,
    ).annotate(before=Subquery(earlier.values("text")[:1]))
    for step in steps.order_by("-id")[: 10 * limit]:  # pinning is an edit too
        ids: dict[str, Any] = {"note_id": step.note_id, "read": [step.note_id]}
        if step.event == Revision.Event.REJECTED:
            yield Change(step.created_at, step.text, "", "Marked wrong", **ids)
        elif step.before and wording.digest(step.before) != wording.digest(step.text):
            yield Change(step.created_at, *in_brief(step.before, step.text), "Edited", **ids)


def _field_changes(caller: Caller, who: Identity, limit: int) -> Iterator[Change]:
    """Of a list, only the items that went and came. A value that only gained is no change."""
    kept = FieldChange.RULE.kept(who.agent) & FieldValue.RULE.kept(who.agent, "value")
    events = (FieldChange.Event.SET, FieldChange.Event.CLEARED)
    latest = profiles.history_of(caller, who).filter(kept, event__in=events).order_by("-id")
    for step in _joined(reversed(latest[: 10 * limit])):
        old, new = items(step.old), items(step.new)
        if gone := [item for item in old if item not in new]:
            yield Change(
                step.said_at,
                ", ".join(map(readable, gone)),
                ", ".join(readable(item) for item in new if item not in old),
                capfirst(step.get_source_display()),
                step.value.name,
                step.quote,
                step.message_id,
                read=[step.id],
            )


def _joined(steps: Iterable[FieldChange]) -> list[FieldChange]:
    """Words that add an item to a list, and so end the note of another, make two steps."""
    found: list[FieldChange] = []
    for step in steps:
        last = found[-1] if found and found[-1].value_id == step.value_id else None
        follows = last and last.quote and step.created_at - last.created_at < ONE_COMMIT
        if last and follows and last.old and step.source == Source.SYSTEM:
            last.new = step.new
        else:
            found.append(step)
    return found


def _is_same(of_field: Change, of_note: Change) -> bool:
    in_one_message = of_field.message_id is not None and of_field.message_id == of_note.message_id
    same_values = (of_field.before, of_field.after) == (of_note.before, of_note.after)
    return same_values or (in_one_message and of_field.before in of_note.before)
