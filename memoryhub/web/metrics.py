"""Prometheus metrics."""

import os
import shutil
from collections.abc import Iterator

from django.conf import settings
from django.db import Error
from django.db.models import Count, Min, Sum
from django.http import HttpRequest, HttpResponse
from django.utils import timezone
from django.utils.crypto import constant_time_compare
from prometheus_client import (
    CONTENT_TYPE_LATEST,
    CollectorRegistry,
    Histogram,
    generate_latest,
    values,
)
from prometheus_client.core import CounterMetricFamily, GaugeMetricFamily, Metric
from prometheus_client.multiprocess import MultiProcessCollector
from prometheus_client.registry import Collector

from apps.jobs.models import Job
from apps.learning.models import TokenUsage
from memoryhub.broker import QUEUES
from memoryhub.web import responses

registry = CollectorRegistry()
request_seconds = Histogram(
    "memoryhub_request_duration_seconds",
    "Time taken to answer a request.",
    # Each web process counts for itself, so its series must stay apart from the others'.
    ["method", "route", "status", "process"],
    registry=registry,
)


class JobCollector(Collector):
    """Read from the job table, so the figures hold for every broker and every worker."""

    def collect(self) -> Iterator[Metric]:
        now = timezone.now()
        depth = GaugeMetricFamily("memoryhub_queue_depth", "Unfinished jobs.", labels=["queue"])
        age = GaugeMetricFamily(
            "memoryhub_queue_oldest_seconds", "Age of the oldest unfinished job.", labels=["queue"]
        )
        for queue in QUEUES:
            unfinished = Job.objects.filter(queue=queue, status__in=Job.UNFINISHED)
            found = unfinished.aggregate(count=Count("*"), oldest=Min("created_at", default=now))
            depth.add_metric([queue], found["count"])
            age.add_metric([queue], (now - found["oldest"]).total_seconds())

        failed = GaugeMetricFamily(
            "memoryhub_failed_jobs", "Jobs that gave up and were not retried.", labels=["kind"]
        )
        by_kind = Job.objects.filter(status=Job.Status.FAILED).values_list("kind")
        for kind, count in by_kind.annotate(count=Count("*")):
            failed.add_metric([kind], count)
        yield from (depth, age, failed)


class TokenCollector(Collector):
    def collect(self) -> Iterator[Metric]:
        total = TokenUsage.objects.aggregate(total=Sum("tokens", default=0))["total"]
        yield CounterMetricFamily("memoryhub_model_tokens", "Language model tokens used.", total)


registry.register(JobCollector())
registry.register(TokenCollector())


def share_between_processes(name: str) -> None:
    """Call it before they are forked. A scrape of any one then gives the requests of all."""
    if settings.METRICS_TOKEN:
        folder = settings.DATA_DIR / "metrics" / name
        shutil.rmtree(folder, ignore_errors=True)
        folder.mkdir(parents=True)
        os.environ["PROMETHEUS_MULTIPROC_DIR"] = str(folder)
        values.ValueClass = values.MultiProcessValue()
        registry.unregister(request_seconds)
        MultiProcessCollector(registry)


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
    try:
        return HttpResponse(generate_latest(registry), content_type=CONTENT_TYPE_LATEST)
    except Error:
        return responses.database_unavailable()
