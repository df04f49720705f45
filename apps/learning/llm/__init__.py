"""Learning with a language model. The model proposes; nothing here stores anything."""

from .alignment import closeness
from .fidelity import infidelity
from .reader import ModelReader
from .rewriting import write_compression, write_merge
from .schema_drafts import draft_schema

__all__ = [
    "ModelReader",
    "closeness",
    "draft_schema",
    "infidelity",
    "write_compression",
    "write_merge",
]
