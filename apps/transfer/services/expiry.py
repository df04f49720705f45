"""mem0's ``expiration_date``. It is kept in a note's metadata, and retires the note once past."""

from contextlib import suppress
from datetime import date
from typing import Any

from django.db.models import Q, QuerySet
from django.utils import timezone

from apps.core.errors import Conflict, Invalid, NotFound
from apps.memories.models import Note
from apps.memories.services import retire_note
from apps.workspaces.callers import Caller

KEY = "mem0_expiration_date"


def as_metadata(given: Any) -> dict[str, str]:
    if given is None:
        return {}
    try:
        return {KEY: date.fromisoformat(given[:10]).isoformat()}
    except (TypeError, ValueError, KeyError):
        detail = "'expiration_date' must be a date such as 2026-03-31."
        raise Invalid(detail, field="expiration_date") from None


def is_past(metadata: dict[str, Any]) -> bool:
    return KEY in metadata and str(metadata[KEY]) < _today()


def past() -> Q:
    return Q(metadata__has_key=KEY, **{f"metadata__{KEY}__lt": _today()})


def retire_expired(notes: QuerySet[Note]) -> None:
    due = notes.filter(past(), status=Note.Status.ACTIVE)
    for note in due.select_related("subject__agent__workspace"):
        with suppress(NotFound, Conflict):  # erased or superseded meanwhile
            retire_note(Caller.system(note.subject.agent.workspace), note)


def _today() -> str:
    return timezone.now().date().isoformat()
