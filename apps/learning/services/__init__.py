from apps.learning.services.catalog import replace_catalog
from apps.learning.services.drafts import propose_schema
from apps.learning.services.merges import unmerge
from apps.learning.services.passes import request_curation, request_review

__all__ = [
    "propose_schema",
    "replace_catalog",
    "request_curation",
    "request_review",
    "unmerge",
]
