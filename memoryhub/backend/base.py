"""Left alone, a pool whose database has gone hands out dead connections, then makes each caller
wait out its timeout, and comes back only after a growing delay. So a pool that has lost a
connection is thrown away, and the next is opened only once the database answers.
"""

import threading
from typing import Any

import psycopg
from django.db.backends.postgresql import base

from memoryhub.database import has_hung_up

_pools_lock = threading.Lock()


class DatabaseWrapper(base.DatabaseWrapper):
    _connection_pools: dict[str, Any]

    @property
    def pool(self) -> Any:
        with _pools_lock:
            return super().pool

    def get_new_connection(self, conn_params: dict[str, Any]) -> Any:
        while pool := self.pool:
            if pool.closed:
                psycopg.connect(**conn_params).close()
            try:
                connection = super().get_new_connection(conn_params)
            except psycopg.OperationalError:
                if pool is self.pool:
                    raise
                continue  # Another thread threw the pool away while this one waited.
            if not has_hung_up(connection):
                return connection
            self._discard(connection._pool)
            connection.close()
        return super().get_new_connection(conn_params)

    def _close(self) -> None:
        if self.pool and self.connection is not None and self.connection.broken:
            self._discard(self.connection._pool)
        super()._close()  # type: ignore[misc]

    def _discard(self, pool: Any) -> None:
        with _pools_lock:
            if self._connection_pools.get(self.alias) is pool:
                del self._connection_pools[self.alias]
        pool.close()
