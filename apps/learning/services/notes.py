from typing import Any

from django.db import transaction

from apps.learning.services.contradictions import notice_conflicts
from apps.learning.services.values import end_with
from apps.memories.models import Note
from apps.memories.services import edit_note, write_note
from apps.workspaces.callers import Caller
from apps.workspaces.identities import Identity


def record_note(caller: Caller, who: Identity, **details: Any) -> tuple[Note, bool]:
    """How a door writes a note: as ``write_note``, and opening any contradiction it makes."""
    note, created = write_note(caller, who, **details)
    notice_conflicts(caller, note)
    return note, created


def revise_note(caller: Caller, note: Note, **changes: Any) -> Note:
    """How a door edits a note: as ``edit_note``, and opening any contradiction it makes."""
    with transaction.atomic():
        revised = edit_note(caller, note, **changes)
        if revised.text != note.text:
            end_with(caller, note, revised.said_at, still_true=revised.text)
    notice_conflicts(caller, revised)
    return revised
