"""Two web servers and two workers, each a command of its own, on one PostgreSQL and one Redis.

It needs `redis-server`. Every turn asks for one fact to be remembered, and is sent until it is
acknowledged, so it must end as exactly one message that a note quotes.
"""

import os
import subprocess
import tempfile
import time
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, suppress
from functools import partial
from http.client import HTTPException
from pathlib import Path
from typing import Any

import click
import httpx
import psutil
import psycopg

from benchmarks.faults import COUNTS
from benchmarks.speed.stack import Client, Figures
from memoryhub.postgres import Cluster
from tests.support.scan import tables_holding
from tests.support.server import Server, answers, free_port, wait_until

SENDERS = 4
TURNS = 80
SECRET = "Zanzibar"


class Machines:
    def __init__(self, resources: ExitStack) -> None:
        folder = Path(resources.enter_context(tempfile.TemporaryDirectory()))
        self._cluster = Cluster(folder)  # to memoryhub an external one, known only by its URL
        resources.enter_context(self._cluster.running())
        url = "postgresql://{user}@/{dbname}?host={host}&port={port}".format(
            **self._cluster.connection_parameters()
        )
        self._redis_port, self.ports = free_port(), [free_port(), free_port()]
        self._server = Server(
            {
                "MEMORYHUB_DATABASE_URL": url,
                "MEMORYHUB_BROKER_URL": f"redis://127.0.0.1:{self._redis_port}",
                "MEMORYHUB_WEB_PROCESSES": "1",
                "MEMORYHUB_WORKER_PROCESSES": "1",
            }
        )
        self._commands = {
            **{f"web {n}": ("web", "--port", str(port)) for n, port in enumerate(self.ports)},
            **{f"worker {n}": ("worker", "--queue", "default") for n in range(2)},
            "beat": ("beat",),
        }
        self._running: dict[str, subprocess.Popen[bytes]] = {}
        resources.callback(self.kill, "redis")
        resources.callback(self._server.close)
        self.start("redis")
        self.key = self._server.new_workspace().key
        self.start(*self._commands)
        self.database = resources.enter_context(psycopg.connect(url, autocommit=True))

    def start(self, *names: str) -> None:
        for name in names:
            if name == "redis":
                options = ["--bind", "127.0.0.1", "--port", str(self._redis_port), "--save", ""]
                process = subprocess.Popen(["redis-server", *options], stdout=subprocess.DEVNULL)
            else:
                process = self._server.spawn(*self._commands[name])
            self._running[name] = process

    def kill(self, name: str) -> None:
        for process in _with_descendants(self._running[name].pid):
            with suppress(psutil.NoSuchProcess):
                process.kill()
        self._running[name].wait()

    def wait_until_ready(self) -> None:
        for port in self.ports:
            self._wait_until(partial(answers, f"http://127.0.0.1:{port}/readyz"))

    def confine(self, cores: list[int]) -> None:
        for pid in (self._cluster.pid(), *(it.pid for it in self._running.values())):
            for process in _with_descendants(pid):
                with suppress(psutil.NoSuchProcess, ProcessLookupError):
                    for thread in process.threads():
                        os.sched_setaffinity(thread.id, cores)

    def post(self, number: int, route: str, **body: Any) -> Any:
        """To one web server, and to the other if that fails."""
        for attempt in range(600):
            client = Client(self.ports[(number + attempt) % 2], self.key, "support")
            try:
                return client.post(route, **body)
            except (OSError, HTTPException):
                time.sleep(0.1)
            finally:
                client.close()
        raise click.ClickException(f"No web server took a call to {route}.")

    def drain(self) -> None:
        unfinished = "SELECT FROM core_job WHERE status IN ('queued', 'running')"
        self._wait_until(lambda: not self.database.execute(unfinished).rowcount)

    def _wait_until(self, condition: Callable[[], bool]) -> None:
        """A process that has ended by itself would otherwise show only as a long wait."""

        def ended() -> list[str]:
            return [name for name, it in self._running.items() if it.poll() is not None]

        with suppress(TimeoutError):
            wait_until(lambda: ended() or condition(), 180)
            if not ended():
                return
        lines = [it for it in self._server.log.splitlines() if "memoryhub.requests" not in it]
        problem = f"{', '.join(ended())} ended" if ended() else "Timed out"
        raise click.ClickException("\n".join([f"{problem}. The log ends:", *lines[-30:]]))


def machines(chats: list[Any]) -> Figures:
    replies = [it["content"] for thread in chats[0]["threads"] for it in thread["messages"]]
    cores, figures = sorted(os.sched_getaffinity(0)), {}
    with ExitStack() as resources:
        stack = Machines(resources)
        senders = resources.enter_context(ThreadPoolExecutor(SENDERS))
        stack.wait_until_ready()
        httpx.post(
            f"http://127.0.0.1:{stack.ports[0]}/api/v1/agents",
            json={"slug": "support", "name": "Support"},
            headers={"Authorization": f"Bearer {stack.key}"},
        ).raise_for_status()
        sent = 0

        def turn(number: int) -> None:
            where = {"user": f"user-{number // 5}", "thread": f"thread-{number}"}
            fact = f"Remember that parcel {number} is on shelf {number * 7}."
            reply = {"id": "b", "role": "assistant", "content": replies[number % len(replies)]}
            stack.post(number, "context", query=fact, **where)
            said = [{"id": "a", "role": "user", "content": fact}, reply]
            stack.post(number, "messages", messages=said, **where)

        def send(turns: int) -> list[Any]:
            nonlocal sent
            sent += turns
            return [senders.submit(turn, number) for number in range(sent - turns, sent)]

        def finish(turns: list[Any]) -> None:
            for each in turns:
                each.result()
            stack.drain()

        finish(send(20))
        for used in sorted({min(2**power, len(cores)) for power in range(4)}):
            stack.confine(cores[:used])
            started = time.perf_counter()
            finish(send(TURNS))
            figures[f"turns_per_second_on_{used}_cores"] = TURNS / (time.perf_counter() - started)

        turns = send(TURNS)
        for place, victim in enumerate(["web 0", "worker 0", "redis"], 1):
            turns[place * TURNS // 4].result()
            stack.kill(victim)
            stack.start(victim)
        finish(turns)
        counts = {name: stack.database.execute(it).fetchall()[0][0] for name, it in COUNTS.items()}
        expected = {name: sent * (1 if "quote" in name else 2) for name in counts}
        stack.wait_until_ready()
        return figures | {
            "after_killing_a_web_server_a_worker_and_redis": {"turns": sent, **counts},
            "nothing_lost_or_doubled": counts == expected,
            "erasure": _erasure(stack),
        }


def _erasure(stack: Machines) -> Figures:
    """Both servers have the user's index cached, and jobs of theirs are under way."""

    def serving() -> list[bool]:
        asked = {"user": "ada", "query": f"{SECRET}, where I live"}
        found = (
            [stack.post(n, "context", **asked)["text"], stack.post(n, "search", **asked)["results"]]
            for n in range(2)
        )
        return [SECRET in str(each) for each in found]

    said = [{"role": "user", "content": f"I live in {SECRET}."}]
    stack.post(0, "messages", user="ada", thread="first", messages=said)
    stack.drain()
    before = serving()
    for number in range(10):
        stack.post(number, "messages", user="ada", thread=f"t{number}", messages=said * 3)
    stack.post(0, "forget", user="ada")
    at_once = serving()
    stack.drain()
    time.sleep(1)
    holding = sorted(tables_holding(SECRET, stack.database))
    return {"served_before": before, "served_after": at_once, "tables_holding_it": holding}


def _with_descendants(pid: int | None) -> list[psutil.Process]:
    with suppress(psutil.NoSuchProcess):
        parent = psutil.Process(pid)
        return [parent, *parent.children(recursive=True)]
    return []
