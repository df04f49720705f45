from django.http import FileResponse

from apps.core.errors import Gone
from apps.knowledge.models import Document


def download(document: Document) -> FileResponse:
    """The original file, never for display: an uploaded page must not run on our origin.

    The caller must have fetched the document through a selector, and audits the read.
    """
    if not document.file and document.status == Document.Status.FAILED:
        raise Gone("The file of a failed attachment is not kept.", code="not_kept")
    if not document.file:
        raise Gone("This file held a secret, so only its masked text is kept.", code="masked")
    try:
        file = document.file.open("rb")
    except FileNotFoundError:
        raise Gone("The stored file is missing. Upload it again.", code="missing") from None
    return FileResponse(
        file,
        as_attachment=True,
        filename=document.name,
        content_type="application/octet-stream",
        headers={"Cache-Control": "no-store", "X-Content-Type-Options": "nosniff"},
    )
