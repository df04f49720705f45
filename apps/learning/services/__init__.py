from apps.learning.services.catalog import replace_catalog
from apps.learning.services.contradictions import notice_conflicts
from apps.learning.services.contradictions import resolve as resolve_contradiction
from apps.learning.services.drafts import propose_schema
from apps.learning.services.merges import unmerge
from apps.learning.services.notes import record_note, revise_note
from apps.learning.services.passes import request_curation, request_review

__all__ = [
    "notice_conflicts",
    "propose_schema",
    "record_note",
    "replace_catalog",
    "request_curation",
    "request_review",
    "resolve_contradiction",
    "revise_note",
    "unmerge",
]
