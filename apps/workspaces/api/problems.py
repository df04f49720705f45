"""Every API error as application/problem+json."""

from collections.abc import Iterator
from http import HTTPStatus
from typing import Any

from django.conf import settings
from django.core import exceptions as django
from django.http import HttpRequest, HttpResponse
from django.views.decorators.csrf import csrf_exempt
from rest_framework import exceptions as drf
from rest_framework import serializers

from apps.core.errors import Invalid, NotFound, Problem, Refused, TooLarge
from apps.core.limits import describe_size
from apps.workspaces.api.json import dumps

MEDIA_TYPE = "application/problem+json"
MOST_ERRORS_SHOWN = 10
WHAT_TO_SEND = "An upload takes multipart/form-data, all else 'Content-Type: application/json'."


class ProblemOut(serializers.Serializer[Any]):
    title = serializers.CharField()
    status = serializers.IntegerField()
    code = serializers.CharField(help_text="Stable; programs may rely on it.")
    detail = serializers.CharField(help_text="What to change.")
    field = serializers.CharField(required=False)


def handle_exception(error: Exception, context: Any) -> HttpResponse | None:
    problem = as_problem(error)
    response = problem_response(problem) if problem else None
    if response and (challenge := getattr(error, "auth_header", None)):
        response["WWW-Authenticate"] = challenge
    return response


@csrf_exempt
def no_such_route(request: HttpRequest, hint: str) -> HttpResponse:
    return problem_response(NotFound(f"There is nothing at this address. {hint}"))


def problem_response(problem: Problem) -> HttpResponse:
    body = {
        "title": HTTPStatus(problem.status).phrase,
        "status": problem.status,
        "code": problem.code,
        "detail": problem.detail,
        **({"field": problem.field} if problem.field else {}),
        **problem.extra,
    }
    response = HttpResponse(dumps(body), status=problem.status, content_type=MEDIA_TYPE)
    if problem.retry_after:
        response["Retry-After"] = str(problem.retry_after)
    if problem.status == HTTPStatus.UNAUTHORIZED:
        response["WWW-Authenticate"] = "Bearer"
    return response


def as_problem(error: Exception) -> Problem | None:
    if isinstance(error, Problem):
        return error
    if isinstance(error, django.ValidationError):
        error = drf.ValidationError(serializers.as_serializer_error(error))
    if isinstance(error, drf.ValidationError):
        return _from_validation(error)
    if isinstance(error, drf.UnsupportedMediaType):
        error = drf.UnsupportedMediaType("", f"{error.detail} {WHAT_TO_SEND}")
    if isinstance(error, drf.APIException):
        problem = Problem(str(error.detail), code=error.default_code)
        problem.status = error.status_code
        return problem
    if isinstance(error, django.RequestDataTooBig):
        limit = describe_size(settings.DATA_UPLOAD_MAX_MEMORY_SIZE)
        return TooLarge(f"The form's fields are over the limit of {limit}.")
    if isinstance(error, django.TooManyFieldsSent):
        return TooLarge(
            f"A request may have {settings.DATA_UPLOAD_MAX_NUMBER_FIELDS:,} parameters."
        )
    if isinstance(error, django.TooManyFilesSent):
        return TooLarge(f"A request may have {settings.DATA_UPLOAD_MAX_NUMBER_FILES} files.")
    return None


def _from_validation(error: drf.ValidationError) -> Problem:
    errors = list(_flatten(error.detail, ""))[:MOST_ERRORS_SHOWN]
    detail = " ".join(f"{field}: {message}" if field else message for field, message in errors)
    field, first = errors[0]
    if first.code == "max_length":
        return Refused(detail, code="too_long", field=field)
    return Invalid(detail, code="unknown_field" if first.code == "unknown" else "", field=field)


def _flatten(detail: Any, path: str) -> Iterator[tuple[str, drf.ErrorDetail]]:
    if isinstance(detail, drf.ErrorDetail):
        yield path, detail
        return
    for key, value in detail.items() if isinstance(detail, dict) else enumerate(detail):
        if key == "non_field_errors" or (isinstance(detail, list) and isinstance(value, str)):
            yield from _flatten(value, path)
        else:
            yield from _flatten(value, f"{path}.{key}" if path else str(key))
