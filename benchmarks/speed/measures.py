"""One client, one request at a time. No query is sent twice to a route within a figure."""

import threading
from collections import Counter
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from itertools import count, cycle
from time import perf_counter
from typing import Any
from uuid import UUID

import numpy as np

from benchmarks import locomo
from benchmarks.speed.fixtures import filling
from benchmarks.speed.setting import Setting
from benchmarks.speed.stack import Client, Figures, Stack, percentiles, running

WARM_UP = [f"What happened on day {number}?" for number in range(20)]
SECONDS_BETWEEN_WRITES = 0.1


def conversations(setting: Setting) -> Figures:
    """The peer's work: LoCoMo sent a thread at a call, then its questions."""
    data = setting.conversations
    questions = [{"user": each["user"], **q} for each in data for q in each["questions"]]
    with running(retention_days=None, sensitive_topics=True) as stack, stack.client() as client:
        locomo.load(stack.agent, [{"user": "warm-up", "threads": data[0]["threads"][:1]}])
        rate = locomo.load(stack.agent, data)
        client.latency("search", WARM_UP, user="warm-up")
        recalls, searches = locomo.ask(client, "search", questions, kinds=["message"], limit=10)
        inside, contexts = locomo.ask(client, "context", questions, budget_tokens=2000)
        return {
            "recall_at_10": recalls.mean(),
            "any_at_10": np.mean(recalls > 0),
            "evidence_in_block": inside.mean(),
            "search": percentiles(searches),
            "context": percentiles(contexts),
            "messages_per_second": rate,
            "messages_per_second_by_turn": _send_by_turn(stack, client, data),
        }


def full_context(setting: Setting) -> Figures:
    with running() as stack, stack.client() as client:
        with filling(stack, setting.corpus) as fill:
            fill.user("ada", notes=setting.sized(1000), messages=setting.sized(5000))
            fill.knowledge(setting.sized(10_000))
            fill.small_stores(["ada"])
        client.latency("context", WARM_UP, user="ada")
        context = client.latency("context", setting.queries, user="ada")
        blocks = [client.post("context", user="ada", query=q) for q in setting.queries[::10]]
    sections = Counter(item["section"] for block in blocks for item in block["items"])
    return {
        "context": context,
        "mean_tokens": np.mean([block["tokens"] for block in blocks]),
        "mean_items": {name: total / len(blocks) for name, total in sections.items()},
    }


def crowd(setting: Setting) -> Figures:
    """Users of 100 notes and 900 messages each: one alone, then among a thousand."""
    size, queries = {"notes": 100, "messages": 900}, setting.queries[:300]
    others = [f"user-{number}" for number in range(setting.sized(1000))]
    with running() as stack, stack.client() as client:
        with filling(stack, setting.corpus) as fill:
            ada = fill.user("ada", **size)
        client.latency("context", WARM_UP, user="ada")
        alone = _uncached(stack, client, ada, queries)
        with filling(stack, setting.corpus) as fill:
            for user in others:
                fill.user(user, **size)
        client.latency("context", WARM_UP, user="ada")
        among = _uncached(stack, client, ada, queries)
        strangers = zip(others, queries, strict=False)
        first = [client.time("context", user=user, query=query) for user, query in strangers]
    return {"alone": alone, "among_others": among, "first_request_of_others": percentiles(first)}


def growth(setting: Setting) -> Figures:
    """A scope of 10,000 items and one of 100,000, a tenth of them notes, each being written to."""
    sizes = {"small": setting.sized(10_000), "large": setting.sized(100_000)}
    figures = {}
    with running() as stack, stack.client() as client:
        with filling(stack, setting.corpus) as fill:
            for user, items in sizes.items():
                fill.user(user, notes=items // 10, messages=items - items // 10)
        for user in sizes:
            first = client.time("context", user=user, query=WARM_UP[0])
            with _writing(stack, user, setting):
                client.latency("context", WARM_UP, user=user)
                figures[user] = {
                    "first_request": first,
                    "context": client.latency("context", setting.queries, user=user),
                    "search": client.latency("search", setting.queries, user=user),
                }
            stack.drain()
    return figures


def knowledge(setting: Setting) -> Figures:
    """200,000 passages. `context` is asked for by twenty users in turn."""
    users = [f"user-{number}" for number in range(len(WARM_UP))]
    with running() as stack, stack.client() as client:
        with filling(stack, setting.corpus) as fill:
            fill.knowledge(setting.sized(200_000))
            for user in users:
                fill.user(user, notes=20, messages=200)
        first = client.time("search", kinds=["passage"], query=WARM_UP[0])
        asked = zip(cycle(users), WARM_UP + setting.queries)
        contexts = [client.time("context", user=user, query=query) for user, query in asked]
        return {
            "first_request": first,
            "search": client.latency("search", setting.queries, kinds=["passage"]),
            "context": percentiles(contexts[len(WARM_UP) :]),
            "megabytes": stack.megabytes(),
        }


def turns(setting: Setting) -> Iterator[list[dict[str, str]]]:
    """LoCoMo's messages without end, in pairs, as a user's and the assistant's."""
    threads = (thread for each in setting.conversations for thread in each["threads"])
    said = cycle([message["content"] for thread in threads for message in thread["messages"]])
    while True:
        yield [{"role": role, "content": next(said)} for role in ("user", "assistant")]


def _send_by_turn(stack: Stack, client: Client, data: list[Any]) -> float:
    """Messages a second when each call has two, and no thread gets two calls in a row."""
    calls = [
        (start, f"{each['user']}-by-turn", thread["thread"], thread["messages"][start : start + 2])
        for each in data
        for thread in each["threads"]
        for start in range(0, len(thread["messages"]), 2)
    ]
    started = perf_counter()
    for _, user, thread, messages in sorted(calls, key=lambda call: call[0]):
        client.send("messages", user=user, thread=thread, messages=messages)
    stack.drain()
    return sum(len(messages) for *_, messages in calls) / (perf_counter() - started)


def _uncached(stack: Stack, client: Client, scope_id: UUID, queries: list[str]) -> Figures:
    """With a new stamp and no log of changes, the server must read the scope whole each time."""
    stack.database.execute("DELETE FROM index_change WHERE scope_id = %s", [scope_id])
    restamp = "UPDATE index_scope SET stamp = gen_random_uuid() WHERE id = %s"
    times = []
    for query in queries:
        stack.database.execute(restamp, [scope_id])
        times.append(client.time("context", user="ada", query=query))
    return percentiles(times)


@contextmanager
def _writing(stack: Stack, user: str, setting: Setting) -> Iterator[None]:
    stop = threading.Event()

    def write(client: Client) -> None:
        for number, turn in zip(count(), turns(setting)):
            if stop.wait(SECONDS_BETWEEN_WRITES):
                return
            client.send("messages", user=user, thread=f"live-{number // 10}", messages=turn)

    with stack.client() as client, ThreadPoolExecutor(1) as pool:
        writer = pool.submit(write, client)
        try:
            yield
        finally:
            stop.set()
        writer.result()
