"""The checks behind `memoryhub doctor`. Each finding that is not ok says how to fix it."""

import secrets
import shutil
import time
from collections.abc import Iterator
from contextlib import ExitStack
from dataclasses import dataclass
from typing import Literal

from django.conf import settings
from django.core import checks
from django.core.files.storage import default_storage
from psycopg import sql

from apps import llm
from apps.index import embedding
from apps.language import reader
from memoryhub import database, environment, locks, logs
from memoryhub.broker import QUEUES
from memoryhub.broker.tasks import PING_CHANNEL, ping
from memoryhub.celery import app
from memoryhub.errors import StartupError

SECONDS_FOR_WORKERS = 10
LOW_DISK_BYTES = 2**30


@dataclass(frozen=True)
class Finding:
    name: str
    status: Literal["ok", "warning", "failed"]
    detail: str
    fix: str = ""


def findings() -> Iterator[Finding]:
    yield _settings()
    yield _storage()
    with ExitStack() as stack:
        try:
            stack.enter_context(database.available())
        except StartupError as error:
            yield Finding("database", "failed", str(error), "Check it, or correct its URL.")
        else:
            yield from _database_and_jobs()
            if not settings.DATABASE_IS_EMBEDDED:
                yield _database_log()
    yield _embedder()
    yield _reader()
    yield _language_model()


def _settings() -> Finding:
    if errors := [message for message in checks.run_checks() if message.is_serious()]:
        return Finding("settings", "failed", str(errors[0].msg), errors[0].hint or "")
    if unknown := environment.unknown_names():
        detail = f"Not server settings: {', '.join(unknown)}."
        return Finding("settings", "warning", detail, "Check the spelling in docs/settings.md.")
    if settings.DEBUG:
        detail = "Debug mode puts content in logs and error pages."
        return Finding("settings", "warning", detail, "Unset MEMORYHUB_DEBUG.")
    return Finding("settings", "ok", "All are understood.")


def _storage() -> Finding:
    try:
        default_storage.listdir("")
    except FileNotFoundError:
        pass  # The folder is made with the first upload.
    except Exception as error:  # Each storage backend has errors of its own.
        fix = "Check the files folder, or the MEMORYHUB_S3_* settings and AWS credentials."
        return Finding("storage", "failed", f"Cannot list files: {logs.summarise(error)}.", fix)
    free = shutil.disk_usage(settings.DATA_DIR).free
    detail = f"{free / 2**30:.1f} GiB free in {settings.DATA_DIR}."
    if free < LOW_DISK_BYTES:
        return Finding("storage", "warning", detail, "Free some space, or move the data folder.")
    return Finding("storage", "ok", detail)


def _database_and_jobs() -> Iterator[Finding]:
    if pending := database.pending_migrations():
        fix = "`memoryhub serve` and `memoryhub init` apply them."
        yield Finding("database", "warning", f"{pending} migrations are pending.", fix)
        return
    with database.connect() as connection:
        version = connection.info.parameter_status("server_version")
    kind = "Embedded" if settings.DATABASE_IS_EMBEDDED else "External"
    if database.folds_case_beyond_ascii():
        yield Finding("database", "ok", f"{kind} PostgreSQL {version}, fully migrated.")
    else:
        detail = "Its locale knows only ASCII, so filters tell É from é."
        fix = f"Restore a backup into a database made {database.IN_UNICODE}."
        yield Finding("database", "warning", detail, fix)

    try:
        with app.connection_for_write() as broker:
            broker.ensure_connection(max_retries=0)
    except Exception as error:  # Each transport has errors of its own.
        fix = "Start it, or correct MEMORYHUB_BROKER_URL."
        if settings.CELERY_BROKER_USE_SSL:
            fix += " Its certificate must name that host; ?ssl_ca_certs=FILE trusts your own CA."
        yield Finding("broker", "failed", f"Cannot connect: {logs.summarise(error)}.", fix)
        return
    yield Finding("broker", "ok", f"Connected ({settings.CELERY_BROKER_URL.partition(':')[0]}).")
    yield _workers()


def _database_log() -> Finding:
    if not (unsafe := database.settings_that_log_values()):
        return Finding("database_log", "ok", "PostgreSQL logs no values of statements.")
    with database.connect() as connection:
        name = sql.Identifier(connection.info.dbname).as_string()
    detail = f"PostgreSQL would log people's words, where no erasure reaches: {', '.join(unsafe)}."
    commands = (f"ALTER DATABASE {name} SET {each} = '{safe}';" for each, safe in unsafe.items())
    return Finding("database_log", "failed", detail, f"As a superuser, run: {' '.join(commands)}")


def _workers() -> Finding:
    if settings.DATABASE_IS_EMBEDDED and not locks.is_locked(settings.DATA_DIR / locks.SERVE_LOCK):
        status: Literal["warning", "failed"] = "warning"  # Most likely nothing is meant to run.
        seconds = 2
    else:
        status, seconds = "failed", SECONDS_FOR_WORKERS
    silent = {secrets.token_hex(8): queue for queue in QUEUES}
    with database.connect() as connection:
        connection.execute(f"LISTEN {PING_CHANNEL}")
        started = time.perf_counter()
        for token, queue in silent.items():
            ping.apply_async([token], queue=queue)
        for answer in connection.notifies(timeout=seconds):
            silent.pop(answer.payload, None)
            if not silent:
                took = (time.perf_counter() - started) * 1000
                return Finding("worker", "ok", f"Every queue was answered in {took:.0f} ms.")
    detail = f"No answer in {seconds} s on: {', '.join(silent.values())}."
    fix = "Run `memoryhub serve` or `memoryhub worker`. If one runs, it is behind: add workers."
    return Finding("worker", status, detail, fix)


def _embedder() -> Finding:
    embedding.warm_up()
    if embedding.state() == "off":
        return Finding("embedder", "ok", "Turned off; keyword search serves.")
    if embedding.state() == "ready":
        return Finding("embedder", "ok", f"{settings.EMBEDDING_MODEL} works.")
    if settings.EMBEDDING_BASE_URL:
        fix = "Check MEMORYHUB_EMBEDDING_BASE_URL, _MODEL and _API_KEY."
    else:
        fix = "Let this machine reach huggingface.co, or set MEMORYHUB_EMBEDDING_MODEL to a folder."
    detail = f"{settings.EMBEDDING_MODEL} did not load; keyword search serves meanwhile."
    return Finding("embedder", "warning", detail, fix)


def _reader() -> Finding:
    reader.warm_up()
    if reader.state() == "ready":
        return Finding("reader", "ok", "The built-in model works.")
    detail = "The built-in model did not load; messages are kept, and learned from once it does."
    fix = "Let this machine reach huggingface.co, or copy in MEMORYHUB_MODEL_CACHE_DIR."
    return Finding("reader", "warning", detail, fix)


def _language_model() -> Finding:
    name = "language_model"
    if not llm.is_configured():
        return Finding(name, "ok", "None is set; the built-in model learns.")
    try:
        llm.chat({"messages": [{"role": "user", "content": "Say OK."}]})
    except llm.ModelError as error:
        fix = "Check MEMORYHUB_LLM_MODEL, MEMORYHUB_LLM_BASE_URL and MEMORYHUB_LLM_API_KEY."
        return Finding(name, "failed", str(error), fix)
    return Finding(name, "ok", f"{settings.LLM_MODEL} answers.")
