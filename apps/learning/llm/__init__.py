"""Learning with a language model. The model proposes; nothing here stores anything."""

from .extractor import ModelExtractor
from .fidelity import infidelity
from .rewriting import write_compression, write_merge
from .schema_drafts import draft_schema

__all__ = ["ModelExtractor", "draft_schema", "infidelity", "write_compression", "write_merge"]
