from collections.abc import Iterable
from uuid import UUID

from apps.index import services as index
from apps.memories import wording
from apps.memories.models import Note

KIND = "note"


def searchable_text(note: Note) -> str:
    title = "" if note.title == wording.title_for(note.text) else note.title
    folded = note.text.casefold()
    extras = [extra for extra in (title, *note.entities) if extra.casefold() not in folded]
    return " ".join([note.text, *extras])


def indexable(note: Note) -> index.Indexable:
    return index.Indexable(
        id=note.id,
        kind=KIND,
        text=searchable_text(note),
        at=note.last_said_at,
        historical=note.status == Note.Status.SUPERSEDED,
    )


def texts_to_embed(ids: Iterable[UUID]) -> dict[UUID, str]:
    notes = Note.objects.filter(id__in=ids, subject__agent__semantic_search=True)
    return {note.id: searchable_text(note) for note in notes}
