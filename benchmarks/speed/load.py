"""32 clients with no pause, nine reads to a write, while a 500-page PDF is parsed."""

import http.client
import re
import textwrap
import time
from collections import Counter, defaultdict
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack
from dataclasses import dataclass, field
from itertools import count, islice

from benchmarks.speed.fixtures import filling
from benchmarks.speed.measures import turns
from benchmarks.speed.setting import Setting
from benchmarks.speed.stack import Figures, Stack, percentiles, running
from tests.knowledge.samples import pdf

CLIENTS = 32
ROUND = ("context", "context", "search") * 3 + ("messages",)
SENTENCES_PER_PAGE = 36  # about 500 words
PDF_LINE_BREAK = ") Tj 0 -14 Td ("
SECONDS_TO_SETTLE = 10
SECONDS_TO_REST = 40  # in which spare database connections are closed


@dataclass
class _Tally:
    times: dict[str, list[float]] = field(default_factory=lambda: defaultdict(list))
    errors: list[str] = field(default_factory=list)


def load(setting: Setting) -> Figures:
    users = [f"user-{number}" for number in range(CLIENTS)]
    seconds, tally = setting.seconds or setting.sized(120, 5), _Tally()
    with ThreadPoolExecutor(CLIENTS) as pool, ExitStack() as resources:
        corpus = pool.submit(lambda: setting.corpus)  # while the server starts and settles
        stack = resources.enter_context(running())
        time.sleep(setting.sized(SECONDS_TO_SETTLE))
        idle = stack.megabytes()
        with filling(stack, corpus.result()) as fill:
            for user in users:
                fill.user(user, notes=100, messages=setting.sized(1000))
            fill.knowledge(setting.sized(10_000))
            fill.small_stores(users)
        upload = stack.agent.upload("manual.pdf", _manual(setting))
        deadline = time.monotonic() + seconds
        clients = [pool.submit(_work, stack, setting, n, deadline, tally) for n in range(CLIENTS)]
        sizes = []
        while not all(each.done() for each in clients):
            sizes.append(stack.megabytes())
            time.sleep(1)
        for each in clients:
            each.result()
        waiting = stack.count_jobs("queued", "running")
        stack.agent.wait(upload["job"])
        drained_in = None if setting.seconds else stack.drain()  # the PDF's vectors take long
        time.sleep(0 if setting.seconds else setting.sized(SECONDS_TO_REST))
        every = [each for times in tally.times.values() for each in times]
        return {
            "requests_per_second": len(every) / seconds,
            "all": percentiles(every),
            **{route: percentiles(times) for route, times in tally.times.items()},
            "errors": dict(Counter(tally.errors)),
            "failed_jobs": stack.count_jobs("failed"),
            "jobs_waiting_at_end": waiting,
            "seconds_to_drain": drained_in,
            "pdf": _outcome(stack, upload["job"]),
            "idle_megabytes": idle,
            "peak_megabytes": max(sizes),
            "megabytes_afterwards": stack.megabytes(),
        }


def _work(stack: Stack, setting: Setting, number: int, deadline: float, tally: _Tally) -> None:
    said, queries = islice(turns(setting), 30 * number, None), setting.queries
    with stack.client() as client:
        for step in count(number):
            if time.monotonic() > deadline:
                return
            route, query = ROUND[step % len(ROUND)], queries[(step + 17 * number) % len(queries)]
            body = {"messages": next(said)} if route == "messages" else {"query": query}
            started = time.perf_counter()
            try:
                client.send(route, user=f"user-{number}", thread=f"live-{step // 100}", **body)
            except (OSError, http.client.HTTPException) as error:
                tally.errors.append(str(error)[:40])
                client.close()
            else:
                tally.times[route].append(1000 * (time.perf_counter() - started))


def _manual(setting: Setting) -> bytes:
    pages = setting.corpus.texts(setting.sized(500), sentences=SENTENCES_PER_PAGE)
    plain = (re.sub(r"[^\w .,!?']", "", page.text, flags=re.ASCII) for page in pages)
    return bytes(pdf(*(PDF_LINE_BREAK.join(textwrap.wrap(text, 78)) for text in plain)))


def _outcome(stack: Stack, job_id: str) -> Figures:
    sql = (
        "SELECT status, result -> 'passages', finished_at - created_at FROM core_job WHERE id = %s"
    )
    status, passages, taken = stack.database.execute(sql, [job_id]).fetchall()[0]
    return {"status": status, "passages": passages, "seconds": taken.total_seconds()}
