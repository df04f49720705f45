from http import HTTPStatus

from django.http import JsonResponse

from memoryhub import logs

RETRY_AFTER_SECONDS = 2


def problem(status: int, code: str, detail: str) -> JsonResponse:
    """An error in the API's format, for answers given before or outside the API."""
    body = {"title": HTTPStatus(status).phrase, "status": status, "code": code, "detail": detail}
    if request_id := logs.request_id.get():
        body["request_id"] = request_id
    response = JsonResponse(body, status=status, content_type="application/problem+json")
    if status == HTTPStatus.SERVICE_UNAVAILABLE:
        response["Retry-After"] = RETRY_AFTER_SECONDS
    return response


def database_unavailable() -> JsonResponse:
    return problem(503, "database_unavailable", "The database is not answering. Try again shortly.")
