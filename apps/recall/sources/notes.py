from collections.abc import Collection, Iterable, Sequence
from datetime import datetime
from typing import Any
from uuid import UUID

from django.db.models import QuerySet

from apps.core import statements
from apps.index.ranking.ranker import Style
from apps.index.search import Target
from apps.memories import indexing, selectors, wording
from apps.memories.models import Note, Revision
from apps.recall.items import Item, Kind
from apps.recall.sources.base import Inquiry, with_id_ending

_COLUMNS = ("id", "text", "said_at", "kind", "status", "title", "valid_until")
_BY_ID = f"""
    SELECT {", ".join(_COLUMNS)} FROM memories_note n
    WHERE id = ANY(%(ids)s::uuid[]) AND subject_id IS NOT DISTINCT FROM %(subject)s
        AND {Note.RULE.sql("n", by_id=True)}
"""
_STANDING = f"""
    SELECT {", ".join(_COLUMNS)}, count(*) OVER () FROM memories_note n
    WHERE subject_id = %(subject)s AND {Note.RULE.sql("n")}
        AND (pinned OR kind IN ('correction', 'preference'))
    ORDER BY pinned DESC, kind, said_at DESC, id DESC LIMIT %(limit)s
"""


def search(inquiry: Inquiry, limit: int, *, only_relevant: bool = False) -> list[Item]:
    if not (subject := inquiry.remembered):
        return []

    among = inquiry.among_notes
    params = {"subject": subject.id, **Note.RULE.params(inquiry.agent)}

    def load(ids: Sequence[UUID]) -> list[Item]:
        if among is not None:
            ids = [each for each in ids if each in among]
        if inquiry.as_of:
            true_then = selectors.notes_true_at(subject, inquiry.as_of).filter(id__in=ids)
            return _as_worded_at(_read(true_then), inquiry.as_of)
        return _items(statements.run(_BY_ID, {"ids": list(ids), **params}))

    target = Target(
        subject.id,
        indexing.KIND,
        Style.STATEMENTS,
        limit if among is None else subject.notes.count(),
        only_relevant,
        historical=inquiry.as_of is not None,
        hidden=inquiry.expired(Note),
    )
    return inquiry.find(target, load)[:limit]


def standing(inquiry: Inquiry, limit: int) -> tuple[list[Item], int]:
    """Pinned notes, corrections, then preferences, newest first; and how many more there are."""
    if not (subject := inquiry.remembered):
        return [], 0
    params = {"subject": subject.id, "limit": limit, **Note.RULE.params(inquiry.agent)}
    rows = statements.run(_STANDING, params)
    return _items(row[:-1] for row in rows), rows[0][-1] - len(rows) if rows else 0


def cited(inquiry: Inquiry, endings: Collection[str]) -> list[Item]:
    subject = inquiry.remembered
    return _read(with_id_ending(selectors.servable_notes(subject), endings)) if subject else []


def _as_worded_at(items: list[Item], moment: datetime) -> list[Item]:
    """Writing a key again changes a note in place, so its earlier value is in its history."""
    rewritten = {item.id: item for item in items if item.at > moment}
    history = Revision.objects.filter(note__in=rewritten, created_at__lte=moment)
    for revision in history.exclude(note__key=""):  # oldest first
        item = rewritten[revision.note_id]
        item.text, item.at = revision.text, revision.created_at
        item.details["title"] = wording.title_for(revision.text)
    return items


def _read(notes: QuerySet[Note]) -> list[Item]:
    return _items(notes.values_list(*_COLUMNS))


def _items(rows: Iterable[Sequence[Any]]) -> list[Item]:
    return [
        Item(
            Kind.NOTE,
            note_id,
            text,
            said_at,
            label="" if kind == Note.Kind.FACT else kind,
            details={"note_kind": kind, "status": status, "title": title, "valid_until": until},
        )
        for note_id, text, said_at, kind, status, title, until in rows
    ]
