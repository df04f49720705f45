from collections.abc import Collection, Sequence
from uuid import UUID

from django.db.models import QuerySet

from apps.core.ranking.ranker import Style
from apps.index.search import Target
from apps.memories import indexing, selectors
from apps.memories.models import Note
from apps.recall.items import Item, Kind
from apps.recall.sources.base import Inquiry, with_id_ending

STANDING_KINDS = (Note.Kind.CORRECTION, Note.Kind.PREFERENCE)


def search(inquiry: Inquiry, limit: int, *, only_relevant: bool = False) -> list[Item]:
    if not (subject := inquiry.remembered):
        return []

    among = inquiry.among_notes

    def load(ids: Sequence[UUID]) -> list[Item]:
        if among is not None:
            ids = [each for each in ids if each in among]
        if inquiry.as_of:
            return _items(selectors.notes_true_at(subject, inquiry.as_of).filter(id__in=ids))
        return _items(selectors.servable_notes(subject).filter(id__in=ids))

    target = Target(
        subject.id,
        indexing.KIND,
        Style.STATEMENTS,
        limit if among is None else subject.notes.count(),
        only_relevant,
        historical=inquiry.as_of is not None,
        since=inquiry.agent.retained_since().date(),
    )
    return inquiry.find(target, load)[:limit]


def standing(inquiry: Inquiry, limit: int) -> tuple[list[Item], int]:
    """Corrections, then preferences, newest first; and how many more there are."""
    if not (subject := inquiry.remembered):
        return [], 0
    notes = selectors.servable_notes(subject).filter(kind__in=STANDING_KINDS)
    items = _items(notes.order_by("kind", "-said_at", "-id")[:limit])
    return items, max(notes.count() - limit, 0) if len(items) == limit else 0


def cited(inquiry: Inquiry, endings: Collection[str]) -> list[Item]:
    subject = inquiry.remembered
    return _items(with_id_ending(selectors.servable_notes(subject), endings)) if subject else []


def _items(notes: QuerySet[Note]) -> list[Item]:
    rows = notes.values_list("id", "text", "said_at", "kind", "status", "title", "valid_until")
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
