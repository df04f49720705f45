"""Reaching the configured database, embedded or not, from outside a request."""

import select
from collections.abc import Iterator
from contextlib import contextmanager, nullcontext
from typing import Any
from urllib.parse import quote, urlencode

import psycopg
from django.conf import settings
from django.core.management import call_command
from django.db import connection
from django.db.migrations.executor import MigrationExecutor

from memoryhub.errors import StartupError
from memoryhub.postgres import Cluster

OLDEST_POSTGRES = 15
IN_UNICODE = "with CREATE DATABASE ... TEMPLATE template0 ENCODING 'UTF8' LOCALE 'C.UTF-8'"
QUIET_LOG = {
    "log_min_messages": ("log", "fatal", "panic"),  # an error's message may quote a value
    "log_min_error_statement": ("panic",),
    "log_error_verbosity": ("terse",),
    "log_statement": ("none", "ddl"),
    "log_min_duration_statement": ("-1",),
    "log_min_duration_sample": ("-1",),
    "log_transaction_sample_rate": ("0",),
    "auto_explain.log_min_duration": ("-1",),
    "pgaudit.log": ("none", "ddl", "role"),
}


def embedded_cluster() -> Cluster | None:
    if not settings.DATABASE_IS_EMBEDDED:
        return None
    return Cluster(settings.DATA_DIR, durable=settings.DATABASE_FSYNC)


def parameters() -> dict[str, Any]:
    """libpq parameters for the database that Django uses, which in tests is the test database."""
    return settings.DATABASE_PARAMETERS | {"dbname": settings.DATABASES["default"]["NAME"]}


def url_without_password() -> str:
    rest = {name: value for name, value in parameters().items() if "password" not in name}
    user, host, port, name = (
        quote(rest.pop(part, ""), safe="") for part in ("user", "host", "port", "dbname")
    )
    del rest["connect_timeout"]
    address = (f"{user}@" if user else "") + host + (f":{port}" if port else "")
    query = f"?{urlencode(rest, quote_via=quote)}" if rest else ""
    return f"postgresql://{address}/{name}{query}"


def connect() -> psycopg.Connection:
    """A connection of its own, outside Django's pool, or an error that says what is wrong."""
    try:
        return psycopg.connect(**parameters(), autocommit=True)
    except psycopg.Error as error:
        reason = " ".join(str(error).splitlines()[0].split()).rpartition("failed: ")[2]
        raise StartupError(
            f"Cannot reach the database at {url_without_password()} ({reason}). "
            "Check that it is running, and MEMORYHUB_DATABASE_URL."
        ) from None


@contextmanager
def available() -> Iterator[Cluster | None]:
    """Keep the embedded database running, or check that the external one will do."""
    cluster = embedded_cluster()
    with cluster.running() if cluster else nullcontext():
        with connect() as probe:
            _check_suitable(probe)
        try:
            yield cluster
        finally:
            disconnect()


def _check_suitable(probe: psycopg.Connection) -> None:
    if probe.info.server_version < OLDEST_POSTGRES * 10_000:
        raise StartupError(f"memoryhub needs PostgreSQL {OLDEST_POSTGRES} or newer.")
    if (encoding := probe.info.parameter_status("server_encoding")) != "UTF8":
        raise StartupError(f"The database's encoding is {encoding}. Make one {IN_UNICODE}.")
    if _shares_sessions(probe):
        raise StartupError(
            "MEMORYHUB_DATABASE_URL leads to a pooler in transaction or statement mode, where the "
            "session locks, LISTEN and prepared statements that memoryhub needs do not hold. "
            "Connect directly, or set pool_mode = session for this database."
        )


def _shares_sessions(probe: psycopg.Connection) -> bool:
    """Such a pooler moves a client between server processes, or gives one to two clients."""

    def process_of(client: psycopg.Connection) -> Any:
        return client.execute("SELECT pg_backend_pid()", prepare=False).fetchall()[0][0]

    if process_of(probe) == probe.info.backend_pid:  # a pooler makes the latter up
        return False
    with connect() as other:
        ours, theirs = set(), set()
        for _ in range(5):
            ours |= {process_of(probe), process_of(probe)}
            theirs.add(process_of(other))
    return len(ours) > 1 or len(theirs) > 1 or ours == theirs


def settings_that_log_values() -> dict[str, str]:
    """PostgreSQL's settings that would put people's words in its log, each with a safe value."""
    with connect() as probe:
        query = "SELECT name, setting FROM pg_settings WHERE name = ANY(%s)"
        found = probe.execute(query, [list(QUIET_LOG)]).fetchall()
    return {name: QUIET_LOG[name][0] for name, value in found if value not in QUIET_LOG[name]}


def folds_case_beyond_ascii() -> bool:
    with connect() as probe:
        return probe.execute("SELECT WHERE upper('é') = 'É'").rowcount > 0


def disconnect() -> None:
    """Close Django's connection and pool, neither of which can be shared with a fork."""
    connection.close()
    connection.close_pool()  # type: ignore[attr-defined]


def has_tables() -> bool:
    with connect() as probe:
        return probe.execute("SELECT FROM pg_tables WHERE schemaname = 'public'").rowcount > 0


def pending_migrations() -> int:
    executor = MigrationExecutor(connection)
    return len(executor.migration_plan(executor.loader.graph.leaf_nodes()))


def migrate() -> None:
    """Apply pending migrations. Processes that start together take turns."""
    with connect() as turn:
        turn.execute("SELECT pg_advisory_lock(hashtext('memoryhub.migrate'))")
        if pending_migrations():
            _check_may_create(turn)
            call_command("migrate", interactive=False, verbosity=0)
    disconnect()


def _check_may_create(probe: psycopg.Connection) -> None:
    allowed = probe.execute(
        "SELECT WHERE has_database_privilege(current_database(), 'CREATE') "
        "AND has_schema_privilege(current_schema(), 'CREATE')"
    )
    if not allowed.rowcount:
        raise StartupError(
            f"The role {probe.info.user} may not create tables and schemas. "
            f"Run: ALTER DATABASE {probe.info.dbname} OWNER TO {probe.info.user}"
        )


def has_hung_up(idle: psycopg.Connection) -> bool:
    """Costs no round trip: a server says nothing on an idle connection except goodbye."""
    if idle.closed:
        return True
    poll = select.poll()
    poll.register(idle.fileno(), select.POLLIN)
    return bool(poll.poll(0))
