"""A note with two facts is erased whole when one is forgotten. The other gets a note of its own."""

import re
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from typing import Any
from uuid import UUID

from apps.language import reader
from apps.learning.passes import loading
from apps.learning.stating import Rejected, statement
from apps.memories import services as memories
from apps.memories.models import Evidence, Note
from apps.memories.statements import Statement
from apps.workspaces.callers import Caller
from apps.workspaces.models import Subject


def beside(subject: Subject, meant: Mapping[UUID, Sequence[str]]) -> dict[UUID, list[Statement]]:
    """By note, what else it says that lasts. `meant` has the words to be forgotten, by message."""
    quoted = Evidence.objects.filter(
        message__in=meant, note__subject=subject, note__status=Note.Status.ACTIVE, reworded=False
    )
    return {
        row.note_id: list(_rest_of(row, meant)) for row in quoted.select_related("note", "message")
    }


def keep(caller: Caller, subject: Subject, rests: Mapping[UUID, Sequence[Statement]]) -> None:
    """Call it after the erasure, and under its lock. Words that it has taken stay gone."""
    standing = set(subject.notes.filter(id__in=rests).values_list("id", flat=True))
    spared = [
        said
        for note_id in rests.keys() - standing
        for said in rests[note_id]
        if said.source_id
        if subject.messages.filter(id=said.source_id, content__contains=said.quote).exists()
    ]
    if spared:
        memories.commit(caller, subject, memories.plan(subject.agent, subject, spared))


def _rest_of(row: Evidence, meant: Mapping[UUID, Sequence[str]]) -> Iterator[Statement]:
    if not (row.message and (gone := [it for it in meant[row.message.id] if it in row.quote])):
        return
    said = loading.utterance(row.message)
    origin: dict[str, Any] = {"via": row.note.via, "details": {"metadata": row.note.metadata}}
    for rest in re.split("|".join(map(re.escape, gone)), row.quote):
        for clause in reader.read(rest.strip(" ,;")).clauses:
            with suppress(Rejected):
                yield statement(said, clause.quote, clause.quote, sense=clause.sense, **origin)
