"""OpenTelemetry spans, when MEMORYHUB_TRACES_URL is set. They hold fixed words, our ids and counts.

The ready-made instrumentations record URLs, SQL and exception messages, all of which can quote
memory. So none is used, and the provider is not the global one, to which libraries write.
"""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from functools import cache
from typing import Any

from django.conf import settings
from django.db import connection

_VERBS = ("SELECT", "INSERT", "UPDATE", "DELETE", "WITH")
_current: ContextVar[Any] = ContextVar("span", default=None)


@contextmanager
def root(name: str, kind: str, parent: str, attributes: dict[str, Any]) -> Iterator[Any]:
    """A request or a job, with its statements. ``parent`` is a W3C traceparent, or empty."""
    if not settings.TRACES_URL:
        yield None
        return
    from opentelemetry.context import Context
    from opentelemetry.trace.propagation.tracecontext import TraceContextTextMapPropagator

    context = TraceContextTextMapPropagator().extract({"traceparent": parent}, Context())
    with _span(name, kind, context, attributes) as span:
        if _trace_statement in connection.execute_wrappers:  # a job that its request runs itself
            yield span
            return
        with connection.execute_wrapper(_trace_statement):
            yield span


@contextmanager
def call(name: str, attributes: dict[str, Any]) -> Iterator[None]:
    """A call to another system, as part of the request or job that is being traced, if any."""
    if (parent := _current.get()) is None or not parent.is_recording():
        yield
        return
    from opentelemetry.trace import set_span_in_context

    with _span(name, "CLIENT", set_span_in_context(parent), attributes):
        yield


def traceparent() -> str:
    """For work that goes on elsewhere."""
    if (span := _current.get()) is None:
        return ""
    own = span.get_span_context()
    return f"00-{own.trace_id:032x}-{own.span_id:016x}-{own.trace_flags:02x}"


def mark_failed(span: Any, error_type: str) -> None:
    from opentelemetry.trace import StatusCode

    span.set_attribute("error.type", error_type)
    span.set_status(StatusCode.ERROR)


@contextmanager
def _span(name: str, kind: str, context: Any, attributes: dict[str, Any]) -> Iterator[Any]:
    from opentelemetry.trace import SpanKind

    tracer = provider(settings.TRACES_URL).get_tracer("memoryhub")
    span = tracer.start_span(name, context, SpanKind[kind], attributes)
    token = _current.set(span)
    try:
        yield span
    except Exception as error:
        mark_failed(span, type(error).__name__)
        raise
    finally:
        _current.reset(token)
        span.end()


def _trace_statement(execute: Callable[..., Any], sql: Any, *rest: Any) -> Any:
    start = str(sql).lstrip()[:6].upper()
    verb = next((it for it in _VERBS if start.startswith(it)), "SQL")
    with call(verb, {"db.system.name": "postgresql", "db.operation.name": verb}):
        return execute(sql, *rest)


@cache
def provider(url: str) -> Any:
    """Made on first use, so that each forked process has its own."""
    from opentelemetry.exporter.otlp.proto.http.trace_exporter import OTLPSpanExporter
    from opentelemetry.sdk.resources import OTELResourceDetector, Resource
    from opentelemetry.sdk.trace import TracerProvider
    from opentelemetry.sdk.trace.export import BatchSpanProcessor

    ours = Resource.create({"service.name": "memoryhub"})
    made = TracerProvider(resource=ours.merge(OTELResourceDetector().detect()))
    made.add_span_processor(BatchSpanProcessor(OTLPSpanExporter(url)))
    return made
