"""Log formats that keep people's words out of the log.

An exception's message can quote anything (PostgreSQL repeats the row it refused), and a URL can
name a user or an entry. So exceptions are logged by type and traceback, and requests by route.
"""

import json
import logging
import traceback
from contextvars import ContextVar
from datetime import UTC, datetime
from typing import Any

from memoryhub.errors import StartupError

request_id: ContextVar[str] = ContextVar("request_id", default="")


def summarise(error: BaseException) -> str:
    """An exception's type, and those of its details that cannot hold content."""
    name = f"{type(error).__module__}.{type(error).__qualname__}".removeprefix("builtins.")
    if sqlstate := getattr(error, "sqlstate", None):
        constraint = error.diag.constraint_name  # type: ignore[attr-defined]
        return f"{name}: SQLSTATE {sqlstate}" + (f" on {constraint}" if constraint else "")
    if isinstance(error, OSError) and error.strerror:
        return f"{name}: {error.strerror}"
    if isinstance(error, StartupError | ImportError) or name == "psycopg.OperationalError":
        return f"{name}: {error}".splitlines()[0]
    return name


def traceback_without_messages(error: BaseException | None) -> str:
    chain: list[BaseException] = []
    while error is not None and error not in chain:
        chain.append(error)
        error = error.__cause__ or (None if error.__suppress_context__ else error.__context__)
    return "\nwhich led to\n".join(
        "Traceback (most recent call last):\n"
        + "".join(traceback.format_tb(link.__traceback__))
        + summarise(link)
        for link in reversed(chain)
    )


def message_without_content(record: logging.LogRecord) -> str:
    message, arguments = record.msg, record.args
    if record.name == "django.security.DisallowedHost":
        return "Refused an unknown Host header: see MEMORYHUB_PUBLIC_URL, MEMORYHUB_ALLOWED_HOSTS"
    if record.name.startswith(("django.request", "django.security", "django.server")):
        return f"Request ended with status {getattr(record, 'status_code', 'unknown')}"
    if record.name == "celery.app.trace" and isinstance(arguments, dict):
        outcome = arguments.get("description", "finished")
        return f"Task {arguments.get('name')}[{arguments.get('id')}] {outcome}"
    if record.name.startswith("_granian"):
        return record.getMessage().partition("\n")[0]  # A traceback follows as text.
    if isinstance(message, BaseException):
        return summarise(message)
    if isinstance(arguments, tuple):
        arguments = tuple(summarise(a) if isinstance(a, BaseException) else a for a in arguments)
    return str(message) % arguments if arguments else str(message)


class Formatter(logging.Formatter):
    """One record as text or JSON. `extra={"fields": {...}}` adds named values to it."""

    def __init__(self, *, as_json: bool = False) -> None:
        super().__init__()
        self.as_json = as_json

    def format(self, record: logging.LogRecord) -> str:
        head = {
            "time": datetime.fromtimestamp(record.created, UTC).isoformat(timespec="milliseconds"),
            "level": record.levelname,
            "logger": record.name,
            "message": message_without_content(record),
        }
        fields: dict[str, Any] = dict(getattr(record, "fields", {}))
        if current_request := request_id.get():
            fields["request_id"] = current_request
        trace = traceback_without_messages(record.exc_info[1]) if record.exc_info else ""
        if self.as_json:
            return json.dumps(head | fields | ({"traceback": trace} if trace else {}), default=str)
        line = " ".join([*head.values(), *(f"{name}={value}" for name, value in fields.items())])
        return f"{line}\n{trace}" if trace else line


def is_news(record: logging.LogRecord) -> bool:
    """False for what the request log already says, and for advice that does not apply."""
    if record.name == "django.request":
        return bool(record.exc_info)
    # granian finds our thread count high, but most of those threads sleep while a job runs.
    return not (record.name == "_granian" and "Python threads" in str(record.msg))


def configuration(level: str, *, as_json: bool, with_content: bool) -> dict[str, Any]:
    """For Django's ``LOGGING``."""
    return {
        "version": 1,
        "disable_existing_loggers": False,
        "formatters": {"content_free": {"()": "memoryhub.logs.Formatter", "as_json": as_json}},
        "handlers": {
            "stderr": {
                "class": "logging.StreamHandler",
                "formatter": None if with_content else "content_free",
                "filters": [is_news],
            }
        },
        # Libraries stay at WARNING whatever the level: below it they log URLs, SQL and prompts.
        "root": {"handlers": ["stderr"], "level": "WARNING"},
        "loggers": {
            "apps": {"level": level},
            "django": {"handlers": [], "level": "WARNING"},
            "memoryhub": {"level": level},
        },
    }
