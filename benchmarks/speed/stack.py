"""A fresh `memoryhub serve` with default settings, and a light client to time it with."""

import http.client
import json
import time
from collections.abc import Iterable, Iterator, Sequence
from contextlib import closing, contextmanager, suppress
from dataclasses import dataclass
from typing import Any
from uuid import UUID

import numpy as np
import psutil
import psycopg

from benchmarks.client import Agent, new_agent
from tests.support.server import Server, wait_until

Figures = dict[str, Any]
LONGEST_PAUSE_SECONDS = 20  # the server hangs up on an idle connection after 30


class Client:
    """One kept-alive connection. It shares the server's cores, and httpx takes far more of them."""

    def __init__(self, port: int, key: str, slug: str) -> None:
        self._connection = http.client.HTTPConnection("127.0.0.1", port, timeout=120)
        self._headers = {"Authorization": f"Bearer {key}", "Content-Type": "application/json"}
        self._prefix = f"/api/v1/agents/{slug}/"
        self._used_at = time.monotonic()

    def send(self, route: str, **body: Any) -> bytes:
        if time.monotonic() - self._used_at > LONGEST_PAUSE_SECONDS:
            self.close()
        payload = json.dumps(body).encode()
        self._connection.request("POST", self._prefix + route, payload, self._headers)
        response = self._connection.getresponse()
        answer, self._used_at = response.read(), time.monotonic()
        if response.status >= 300:
            raise http.client.HTTPException(f"{route}: {response.status} {answer[:200]!r}")
        return answer

    def post(self, route: str, **body: Any) -> Any:
        return json.loads(self.send(route, **body))

    def time(self, route: str, **body: Any) -> float:
        """Milliseconds from sending the request to having decoded the answer."""
        started = time.perf_counter()
        self.post(route, **body)
        return 1000 * (time.perf_counter() - started)

    def latency(self, route: str, queries: Iterable[str], **body: Any) -> Figures:
        return percentiles([self.time(route, query=query, **body) for query in queries])

    def close(self) -> None:
        self._connection.close()


@dataclass(frozen=True)
class Stack:
    server: Server
    agent: Agent
    agent_id: UUID
    database: psycopg.Connection[Any]

    def client(self) -> "closing[Client]":
        """With an agent key of its own."""
        key = self.agent.post("keys", name="benchmark")["key"]
        return closing(Client(self.server.port, key, self.agent.slug))

    def count_jobs(self, *statuses: str) -> int:
        sql = "SELECT count(*) FROM core_job WHERE status = ANY(%s)"
        return int(self.database.execute(sql, [list(statuses)]).fetchall()[0][0])

    def drain(self) -> float:
        """Wait for every job to end, and give the seconds that took."""
        started = time.perf_counter()
        wait_until(lambda: not self.count_jobs("queued", "running"), 600)
        return time.perf_counter() - started

    def megabytes(self) -> float:
        """The PSS of every process, PostgreSQL's among them."""
        total = 0
        for process in self.server.processes():
            with suppress(psutil.NoSuchProcess):
                total += process.memory_full_info().pss
        return total / 1e6


@contextmanager
def running(**agent_settings: Any) -> Iterator[Stack]:
    with Server() as server, psycopg.connect(server.database_url, autocommit=True) as database:
        agent = new_agent(server.new_workspace().api, **agent_settings)
        found = database.execute("SELECT id FROM workspaces_agent WHERE slug = %s", [agent.slug])
        yield Stack(server, agent, found.fetchall()[0][0], database)


def percentiles(times: Sequence[float]) -> Figures:
    p50, p95, p99 = np.percentile(times, [50, 95, 99]).tolist()
    return {"p50": p50, "p95": p95, "p99": p99, "max": max(times), "count": len(times)}
