import os
import tempfile
from collections.abc import Iterable
from contextlib import closing
from typing import IO, Any

from django.core.wsgi import get_wsgi_application

from memoryhub.web import responses

os.environ.setdefault("DJANGO_SETTINGS_MODULE", "memoryhub.settings")

MIB = 2**20
LARGEST_CHUNKED_BODY = 64 * MIB

django_application = get_wsgi_application()


def application(environ: dict[str, Any], start_response: Any) -> Iterable[bytes]:
    if "chunked" not in environ.get("HTTP_TRANSFER_ENCODING", "").lower():
        return _respond(environ, start_response)

    # Django takes a body of unknown length for an empty one, so measure it first.
    with tempfile.SpooledTemporaryFile(MIB) as body:
        length = _copy_at_most(environ["wsgi.input"], body, LARGEST_CHUNKED_BODY + 1)
        if length > LARGEST_CHUNKED_BODY:
            detail = f"A body over {LARGEST_CHUNKED_BODY // MIB} MiB needs a Content-Length header."
            refusal = responses.problem(413, "too_large", detail)
            start_response("413 Content Too Large", list(refusal.items()))
            return [refusal.content]
        body.seek(0)
        measured = {"wsgi.input": body, "CONTENT_LENGTH": str(length)}
        return _respond(environ | measured, start_response)


def _respond(environ: dict[str, Any], start_response: Any) -> Iterable[bytes]:
    response: Any = django_application(environ, start_response)
    if getattr(response, "streaming", True):
        return response
    # granian sends a list in one write, and a slow reader then holds no database connection.
    with closing(response):
        return [response.content]


def _copy_at_most(source: IO[bytes], target: IO[bytes], limit: int) -> int:
    while chunk := source.read(min(MIB, limit - target.tell())):
        target.write(chunk)
        if target.tell() >= limit:
            break
    return target.tell()
