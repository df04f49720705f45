from apps.knowledge.services.lifecycle import delete_document, release, retry_document, set_public
from apps.knowledge.services.processing import fail_abandoned, process
from apps.knowledge.services.uploads import (
    add_attachment,
    add_document,
    check_upload_size,
    replace_document,
)

__all__ = [
    "add_attachment",
    "add_document",
    "check_upload_size",
    "delete_document",
    "fail_abandoned",
    "process",
    "release",
    "replace_document",
    "retry_document",
    "set_public",
]
