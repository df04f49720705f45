"""Keeps a stranger from filling memory or disk with a body that would only be refused."""

from typing import IO, Any

from django.conf import settings
from django.db import InterfaceError, OperationalError, close_old_connections
from django.http import HttpRequest, HttpResponse
from django.utils.deprecation import MiddlewareMixin
from rest_framework.exceptions import APIException

from apps.core import limits
from apps.core.errors import Problem, TooLarge
from apps.workspaces.api import json, problems
from apps.workspaces.api.authentication import key_holder
from apps.workspaces.sessions import current_member
from memoryhub.web import responses

READ_ON_TRUST = limits.MIB
LARGEST_CHUNKED_UPLOAD = 64 * limits.MIB


def spool(environ: dict[str, Any], target: IO[bytes]) -> HttpResponse | None:
    """Copy a body of unknown length, or return the refusal. Only a key's reaches the disk."""
    source = environ["wsgi.input"]
    if _copied_whole(source, target, READ_ON_TRUST):
        return None
    try:
        key_holder(environ.get("HTTP_AUTHORIZATION", ""))
    except APIException as error:
        return problems.handle_exception(error, None)
    except (OperationalError, InterfaceError):
        return responses.database_unavailable()
    finally:
        close_old_connections()  # a slow sender must not hold one
    is_upload = environ.get("CONTENT_TYPE", "").lower().startswith("multipart/")
    if _copied_whole(
        source, target, LARGEST_CHUNKED_UPLOAD if is_upload else limits.JSON_BODY_BYTES
    ):
        return None
    return problems.problem_response(_needs_length() if is_upload else json.too_large())


def _copied_whole(source: IO[bytes], target: IO[bytes], limit: int) -> bool:
    while chunk := source.read(min(limits.MIB, limit + 1 - target.tell())):
        target.write(chunk)
        if target.tell() > limit:
            return False
    return True


def _needs_length() -> Problem:
    size = limits.describe_size(LARGEST_CHUNKED_UPLOAD)
    return TooLarge(f"A body over {size} needs a Content-Length header.")


class FormSizeMiddleware(MiddlewareMixin):
    """The CSRF check reads a whole form, files and all, before any view asks who sent it."""

    def process_view(self, request: HttpRequest, view: Any, *arguments: Any) -> HttpResponse | None:
        if getattr(view, "csrf_exempt", False):
            return None
        length = request.META.get("CONTENT_LENGTH", "")
        size, limit = int(length) if length.isdecimal() else 0, settings.DATA_UPLOAD_MAX_MEMORY_SIZE
        if (
            size > limit
            and request.content_type == "multipart/form-data"
            and current_member(request)
        ):
            limit = max(limits.IMPORT_BYTES, settings.UPLOAD_MB * limits.MIB) + limits.MIB
        if size <= limit:
            return None
        detail = f"This form is over the limit of {limits.describe_size(limit)}."
        return responses.problem(TooLarge.status, TooLarge.code, detail)
