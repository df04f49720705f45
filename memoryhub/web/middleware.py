import logging
import re
import secrets
import time
from collections.abc import Callable

from django.conf import settings
from django.core.exceptions import MiddlewareNotUsed
from django.db import InterfaceError, OperationalError
from django.http import HttpRequest, HttpResponse
from django.utils.deprecation import MiddlewareMixin

from apps.core import network, tracing
from memoryhub import logs
from memoryhub.web import metrics, probes, responses

logger = logging.getLogger("memoryhub.requests")

Handler = Callable[[HttpRequest], HttpResponse]
METHODS = {"GET", "HEAD", "POST", "PUT", "PATCH", "DELETE", "OPTIONS"}
PROBES: dict[str, Handler] = {
    "/healthz": probes.healthz,
    "/readyz": probes.readyz,
    "/metrics": metrics.scrape,
}
PROXY_REQUEST_ID = re.compile(r"[0-9a-fA-F-]{16,64}")


def answer_probes(get_response: Handler) -> Handler:
    """Ahead of the host check and the HTTPS redirect: probes call by bare address."""

    def middleware(request: HttpRequest) -> HttpResponse:
        return PROBES.get(request.path, get_response)(request)

    return middleware


def observe_requests(get_response: Handler) -> Handler:
    """Give each request an id, and log and time it by its route: a URL can name a person."""

    def middleware(request: HttpRequest) -> HttpResponse:
        started = time.perf_counter()
        request_id = request.META.get("HTTP_X_REQUEST_ID", "")
        if not (PROXY_REQUEST_ID.fullmatch(request_id) and network.came_through_proxy(request)):
            request_id = secrets.token_hex(8)
        request.META["HTTP_X_REQUEST_ID"] = request_id
        token = logs.request_id.set(request_id)
        try:
            response = get_response(request)
            response["X-Request-ID"] = request_id
            _record(request, response.status_code, time.perf_counter() - started)
            return response
        finally:
            logs.request_id.reset(token)

    return middleware


def trace_requests(get_response: Handler) -> Handler:
    if not settings.TRACES_URL:
        raise MiddlewareNotUsed

    def middleware(request: HttpRequest) -> HttpResponse:
        about = {"memoryhub.request.id": request.META["HTTP_X_REQUEST_ID"]}
        with tracing.root("HTTP", "SERVER", request.headers.get("traceparent", ""), about) as span:
            response = get_response(request)
            method, route = _named(request)
            span.update_name(f"{method} {route}")
            span.set_attributes({"http.request.method": method, "http.route": route})
            span.set_attribute("http.response.status_code", response.status_code)
            if response.status_code >= 500:
                tracing.mark_failed(span, str(response.status_code))
            return response

    return middleware


def _named(request: HttpRequest) -> tuple[str, str]:
    route = f"/{request.resolver_match.route}" if request.resolver_match else "(other)"
    return str(request.method) if request.method in METHODS else "OTHER", route


def _record(request: HttpRequest, status: int, seconds: float) -> None:
    method, route = _named(request)
    metrics.record_request(method, route, status, seconds)
    fields = {"method": method, "route": route, "status": status, "ms": round(seconds * 1000, 1)}
    logger.log(
        logging.ERROR if status >= 500 else logging.INFO, "request", extra={"fields": fields}
    )


def trust_proxies(get_response: Handler) -> Handler:
    """Take the scheme from X-Forwarded-Proto, but only when a configured proxy sent it.

    With an https public URL and no proxy named, TLS is taken to end in front of us.
    """
    always_https = settings.SECURE_SSL_REDIRECT and not settings.TRUSTED_PROXIES

    def middleware(request: HttpRequest) -> HttpResponse:
        if always_https:
            request.META["wsgi.url_scheme"] = "https"
        if "HTTP_X_FORWARDED_PROTO" in request.META and not network.came_through_proxy(request):
            del request.META["HTTP_X_FORWARDED_PROTO"]
        return get_response(request)

    return middleware


class DatabaseOutageMiddleware(MiddlewareMixin):
    """Answers 503 with Retry-After when a view could not reach the database."""

    def process_exception(self, request: HttpRequest, error: Exception) -> HttpResponse | None:
        if not isinstance(error, OperationalError | InterfaceError):
            return None
        logger.error("The database failed: %s", error.__cause__ or error)
        return responses.database_unavailable()
