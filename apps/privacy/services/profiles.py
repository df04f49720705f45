"""The profile's side of forgetting. The caller must hold the subject's lock."""

from collections.abc import Collection, Iterable
from typing import Any

from django.db.models import Q, QuerySet

from apps.conversations.models import Thread
from apps.privacy.erasure import Erasure
from apps.privacy.redaction import Statement
from apps.schemas.fields import readable
from apps.schemas.models import FieldChange, FieldValue, Source
from apps.schemas.services import erase_field
from apps.workspaces.models import Subject


def items(value: Any) -> list[Any]:
    """A list field holds a fact in each item; any other field holds one."""
    return value if isinstance(value, list) else [] if value is None else [value]


def stated_by(change: FieldChange) -> list[Any]:
    """A change that adds to a list states only what it adds."""
    added = [item for item in items(change.new) if item not in items(change.old)]
    return added or items(change.new)


def every_item(row: FieldValue) -> list[Any]:
    values = [row.value, *(v for change in row.history.all() for v in (change.old, change.new))]
    return list({readable(item): item for value in values for item in items(value)}.values())


def statement(row: FieldValue, item: Any) -> Statement:
    if isinstance(item, bool):
        return Statement(row.name)
    return Statement(named(row, item), readable(item))


def named(row: FieldValue, item: Any) -> str:
    return f"{row.name}: {readable(item)}"


def rows(subject: Subject) -> list[FieldValue]:
    return list(subject.values.prefetch_related("history"))


def erase_items(erasure: Erasure, row: FieldValue, gone: Collection[Any]) -> None:
    """Take values out of a field and its history. With the last of them, the field goes whole."""
    erasure.traces.texts += [named(row, item) for item in gone]
    if _all_in(every_item(row), gone):
        erasure.traces.rows += [row.id]
        erasure.counts.update(erase_field(erasure.caller, row.subject, row.name))
        return
    FieldValue.objects.filter(id=row.id).update(value=without(row.value, gone))
    erasure.counts["profile"] += 1
    for change in row.history.all():
        changes = FieldChange.objects.filter(id=change.id)
        old, new = without(change.old, gone), without(change.new, gone)
        if change.new is not None and _all_in(stated_by(change), gone):
            erasure.delete(changes)
        elif (old, new) != (change.old, change.new):
            erasure.counts["profile_history"] += changes.update(old=old, new=new)


def said_in(thread: Thread) -> QuerySet[FieldChange]:
    said_there = Q(message__thread=thread) | Q(feedback__thread=thread)
    return FieldChange.objects.filter(said_there, value__subject=thread.subject_id)


def learned_only_in(subject: Subject, thread: Thread) -> list[tuple[FieldValue, list[Any]]]:
    """Each field, with those of its present and past values that rest on nothing else."""
    there, found = set(said_in(thread).values_list("id", flat=True)), []
    for row in rows(subject):
        told = filter(_is_a_statement, row.history.all())
        stated = [(change.id in there, item) for change in told for item in stated_by(change)]
        elsewhere = [item for is_there, item in stated if not is_there]
        if gone := [item for is_there, item in stated if is_there and item not in elsewhere]:
            found.append((row, gone))
    return found


def steps_going(row: FieldValue, gone: Collection[Any]) -> list[FieldChange]:
    """Those that ``erase_items`` deletes or takes a value out of."""
    if _all_in(every_item(row), gone):
        return list(row.history.all())
    return [it for it in row.history.all() if any(v in gone for v in items(it.old) + items(it.new))]


def delete_learned_in(erasure: Erasure, subject: Subject, thread: Thread) -> None:
    """Delete a thread's part of each field's history, and the values that rest on nothing else."""
    for row, gone in learned_only_in(subject, thread):
        erase_items(erasure, row, gone)
    erasure.delete(said_in(thread))


def _is_a_statement(change: FieldChange) -> bool:
    """Unlike a change that follows a note's fate, and only takes items out or puts them back."""
    is_ours = change.source in (Source.SYSTEM, Source.EXTRACTED)
    return not (is_ours and change.reason) or change.event == FieldChange.Event.CONVERTED


def without(value: Any, gone: Collection[Any]) -> Any:
    if isinstance(value, list):
        return [item for item in value if item not in gone] or None
    return None if value in gone else value


def _all_in(found: Iterable[Any], gone: Collection[Any]) -> bool:
    return all(item in gone for item in found)
