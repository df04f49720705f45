from apps.memories.services.committing import commit, make
from apps.memories.services.contradictions import reopen_contradiction, resolve_contradiction
from apps.memories.services.notes import (
    edit_note,
    mend_after_erasure,
    reactivate_note,
    retire_note,
    write_note,
    write_notes,
    written,
)
from apps.memories.services.planning import plan
from apps.memories.services.project import (
    add_statement,
    edit_statement,
    promote_note,
    remove_statement,
)
from apps.memories.services.teaching import reject_note, remember_message
from apps.memories.services.use import count_citations

__all__ = [
    "add_statement",
    "commit",
    "count_citations",
    "edit_note",
    "edit_statement",
    "make",
    "mend_after_erasure",
    "plan",
    "promote_note",
    "reactivate_note",
    "reject_note",
    "remember_message",
    "remove_statement",
    "reopen_contradiction",
    "resolve_contradiction",
    "retire_note",
    "write_note",
    "write_notes",
    "written",
]
