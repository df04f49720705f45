"""Prometheus metrics."""

import os

from django.conf import settings
from django.http import HttpRequest, HttpResponse
from django.utils.crypto import constant_time_compare
from prometheus_client import CONTENT_TYPE_LATEST, CollectorRegistry, Histogram, generate_latest

from memoryhub.web import responses

registry = CollectorRegistry()
request_seconds = Histogram(
    "memoryhub_request_duration_seconds",
    "Time taken to answer a request.",
    # Each web process counts for itself, so its series must stay apart from the others'.
    ["method", "route", "status", "process"],
    registry=registry,
)


def record_request(method: str, route: str, status: int, seconds: float) -> None:
    request_seconds.labels(method, route, status, os.getpid()).observe(seconds)


def scrape(request: HttpRequest) -> HttpResponse:
    if not settings.METRICS_TOKEN:
        return responses.problem(404, "not_found", "Set MEMORYHUB_METRICS_TOKEN to serve metrics.")
    presented = request.headers.get("Authorization", "")
    if not constant_time_compare(presented, f"Bearer {settings.METRICS_TOKEN}"):
        response = responses.problem(401, "not_authenticated", "Send the metrics bearer token.")
        response["WWW-Authenticate"] = "Bearer"
        return response
    return HttpResponse(generate_latest(registry), content_type=CONTENT_TYPE_LATEST)
