"""kombu's pgmq transport, connected the way Django is and tuned for a thread-pool worker."""

import threading
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import psycopg
from kombu.transport import pgmq
from pgmq import PGMQueue
from psycopg import sql
from psycopg.conninfo import make_conninfo

from memoryhub import database
from memoryhub.broker import PERIODIC_HEADER

# How long a worker listens before it looks up. A new message wakes it at once.
BUSY_WAIT_SECONDS = 0.02
IDLE_WAIT_SECONDS = 1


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
        # A task can outlast its connection. Its message then comes back, and finds the job done.
        if not self.closed:
            super().basic_ack(delivery_tag, multiple)

    def _put(self, queue: str, message: dict[str, Any], **kwargs: Any) -> None:
        periodic_task = message["headers"].get(PERIODIC_HEADER)
        if not (periodic_task and self._is_waiting(queue, periodic_task)):
            super()._put(queue, message, **kwargs)

    def _is_waiting(self, queue: str, periodic_task: str) -> bool:
        query = sql.SQL("SELECT 1 FROM {} WHERE read_ct = 0 AND headers ->> %s = %s LIMIT 1")
        table = sql.Identifier("pgmq", f"q_{self.canonical_queue_name(queue)}")
        pool: Any = self.pgmq.pool
        with pool.connection() as connection:
            found = connection.execute(query.format(table), [PERIODIC_HEADER, periodic_task])
            return found.fetchone() is not None


class Transport(pgmq.Transport):
    Channel = Channel
    channels: Any
    _notify_waiter: Any

    def drain_events(self, connection: Any, *args: Any, **kwargs: Any) -> None:
        # Celery acknowledges finished tasks only between calls, and takes no more until it has.
        limits = [channel.qos for channel in self.channels if channel.qos.prefetch_count]
        busy = any(qos.can_consume_max_estimate() < qos.prefetch_count for qos in limits)
        super().drain_events(connection, BUSY_WAIT_SECONDS if busy else IDLE_WAIT_SECONDS)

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
