import os
import tempfile
from collections.abc import Iterable
from contextlib import closing
from typing import Any

from django.core.wsgi import get_wsgi_application

os.environ.setdefault("DJANGO_SETTINGS_MODULE", "memoryhub.settings")

django_application = get_wsgi_application()

from memoryhub.web import bodies  # noqa: E402 (it needs the models)


def application(environ: dict[str, Any], start_response: Any) -> Iterable[bytes]:
    if "chunked" not in environ.get("HTTP_TRANSFER_ENCODING", "").lower():
        return _respond(environ, start_response)

    # Django takes a body of unknown length for an empty one, so measure it first.
    with tempfile.SpooledTemporaryFile(2 * bodies.READ_ON_TRUST) as body:
        if refusal := bodies.spool(environ, body):
            start_response(f"{refusal.status_code} {refusal.reason_phrase}", list(refusal.items()))
            return [refusal.content]
        measured = {"wsgi.input": body, "CONTENT_LENGTH": str(body.tell())}
        body.seek(0)
        return _respond(environ | measured, start_response)


def _respond(environ: dict[str, Any], start_response: Any) -> Iterable[bytes]:
    response: Any = django_application(environ, start_response)
    if getattr(response, "streaming", True):
        return response
    # granian sends a list in one write, and a slow reader then holds no database connection.
    with closing(response):
        return [response.content]
