from apps.memories.services.lifecycle import add_note, confirm, reword, set_status, supersede
from apps.memories.services.notes import edit_note, reactivate_note, retire_note, write_note
from apps.memories.services.project import (
    add_statement,
    edit_statement,
    promote_note,
    remove_statement,
)
from apps.memories.services.use import count_citations

__all__ = [
    "add_note",
    "add_statement",
    "confirm",
    "count_citations",
    "edit_note",
    "edit_statement",
    "promote_note",
    "reactivate_note",
    "remove_statement",
    "retire_note",
    "reword",
    "set_status",
    "supersede",
    "write_note",
]
