"""kombu's pgmq transport, connected the way Django is and given priorities, the lowest first."""

import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from queue import Empty
from typing import Any, cast

import psycopg
from kombu.transport import pgmq
from pgmq import PGMQueue
from psycopg import sql
from psycopg.conninfo import make_conninfo
from psycopg.types.json import Jsonb

from memoryhub import database
from memoryhub.broker import PERIODIC_HEADER

WAIT_SECONDS = 1  # before the worker looks up. A new message or a free thread wakes it at once.
READ_ANYWAY_SECONDS = 30

_PRIORITY = "((message #>> '{{properties,priority}}')::integer)"  # the migration indexes it
_PUT = f"""
    INSERT INTO {{queue}} (vt, message, headers) SELECT now(), %(message)s, %(headers)s
    WHERE NOT EXISTS (
        SELECT FROM {{queue}} WHERE %(periodic)s::text IS NOT NULL AND {_PRIORITY} = 0
        AND headers ->> '{PERIODIC_HEADER}' = %(periodic)s
    )
"""
# A message is deleted as it is taken. If its worker dies, the sweep sends the job again.
_TAKE = f"""
    DELETE FROM {{queue}} WHERE msg_id = ANY(ARRAY(
        SELECT msg_id FROM {{queue}} ORDER BY {_PRIORITY}, msg_id LIMIT %s FOR UPDATE SKIP LOCKED
    ))
    RETURNING {_PRIORITY}, msg_id, message
"""


class SingleConnection:
    """Takes the place of pgmq's pool, which waits for a database that is down."""

    def __init__(self) -> None:
        self._connection: psycopg.Connection | None = None
        self._lock = threading.RLock()

    @contextmanager
    def connection(self) -> Iterator[psycopg.Connection]:
        with self._lock:
            if self._connection is None or database.has_hung_up(self._connection):
                self.close()
                self._connection = psycopg.connect(**database.parameters(), autocommit=True)
                # The job's row is the durable record; a message lost in a crash is sent again.
                self._connection.execute("SET synchronous_commit = off")
            yield self._connection

    def close(self) -> None:
        if self._connection is not None:
            self._connection.close()


class Channel(pgmq.Channel):
    def _new_queue(self, queue: str, **kwargs: Any) -> None:
        """The migration has made the queues."""

    def _maybe_enable_notify(self, queue: str, queue_name: str | None = None) -> None:
        """The migration has made the triggers, so a consumer only has to listen."""
        self.connection._register_notify_queue(self.canonical_queue_name(queue))

    def basic_ack(self, delivery_tag: str, multiple: bool = False) -> None:
        if not self.closed:  # a task can outlast its connection
            super().basic_ack(delivery_tag, multiple)
            self._transport.has_room.set()

    def _put(self, queue: str, message: dict[str, Any], **kwargs: Any) -> None:
        """A periodic task is not added while a copy of it is waiting."""
        periodic = message["headers"].get(PERIODIC_HEADER)
        values = {"message": Jsonb(message), "headers": Jsonb({PERIODIC_HEADER: periodic})}
        self._execute(_PUT, queue, {**values, "periodic": periodic})

    def _get(self, queue: str, timeout: float | None = None, no_ack: bool = False) -> Any:
        for message in self._take(queue, 1):
            return message
        raise Empty

    def _get_bulk(
        self, queue: str, callback: Any = None, timeout: Any = None, max_if_unlimited: int = 10
    ) -> None:
        room = self.qos.can_consume_max_estimate() or 1
        messages = self._take(queue, room)
        self._transport.may_have_more = len(messages) == room
        if not messages:
            raise Empty
        for message in messages:
            callback(message, queue)

    def _take(self, queue: str, most: int) -> list[Any]:
        return [message for *_, message in sorted(self._execute(_TAKE, queue, [most]))]

    def _execute(self, statement: str, queue: str, values: Any) -> list[tuple[Any, ...]]:
        table = sql.Identifier("pgmq", f"q_{self.canonical_queue_name(queue)}")
        pool: Any = self.pgmq.pool
        with pool.connection() as connection:
            cursor = connection.execute(sql.SQL(statement).format(queue=table), values)
            return cursor.fetchall() if cursor.description else []

    @property
    def _transport(self) -> "Transport":
        return cast(Transport, self.connection)


class Transport(pgmq.Transport):
    """For a worker with one queue. It reads only when it has a free thread and has been told to."""

    Channel = Channel
    channels: Any
    cycle: Any
    _notify_waiter: Any

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        self.has_room = threading.Event()
        self.may_have_more = True
        self._read_at = 0.0

    def drain_events(self, connection: Any, *args: Any, **kwargs: Any) -> None:
        self.has_room.clear()
        if not all(channel.qos.can_consume() for channel in self.channels):
            self.has_room.wait(WAIT_SECONDS)
        elif self._is_worth_reading():
            self._read_at = time.monotonic()
            with suppress(Empty):
                self.cycle.get(self._deliver)

    def _is_worth_reading(self) -> bool:
        waiter = self._get_notify_waiter()
        listened_on = waiter._conn
        is_due = self.may_have_more or time.monotonic() - self._read_at > READ_ANYWAY_SECONDS
        is_due = is_due or waiter.wait(WAIT_SECONDS)
        while is_due and waiter.wait(0):  # one read answers them all
            pass
        return is_due or waiter._conn is not listened_on  # news is lost with a connection

    def verify_connection(self, connection: Any) -> bool:
        """Celery asks before every step, so this sends no statement."""
        pool: Any = self._get_pgmq_client().pool
        with suppress(psycopg.Error), pool.connection():
            return True
        return False

    def close_connection(self, connection: Any) -> None:
        pool = self._pgmq_client and self._pgmq_client.pool
        super().close_connection(connection)
        if pool:
            pool.close()

    # pgmq would rebuild the connection string, dropping sslmode and leaving passwords unquoted.

    def _create_pgmq_client(self) -> PGMQueue:
        pool: Any = SingleConnection()
        return PGMQueue(pool=pool, conn_string=None, init_extension=False)

    def _get_notify_waiter(self) -> Any:
        if self._notify_waiter is None:
            self._notify_waiter = pgmq._NotifyWaiter(make_conninfo(**database.parameters()))
        return self._notify_waiter
