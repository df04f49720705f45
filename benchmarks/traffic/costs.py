"""What learning takes, in time, processor time and SQL statements."""

import re
import time
from collections.abc import Callable, Iterator
from contextlib import suppress
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
import psutil

from benchmarks.speed.peer import on_conversations
from benchmarks.speed.stack import Client, Figures, Stack, running

MESSAGES_LEARNED = 1000
TURNS_COUNTED = 40
IDLE_SECONDS = 30
PASTE_CHARACTERS = 200_000
SHORT_TURNS = ("I live in Tartu.", "ok", "I work as a nurse.", "1234", "thanks, what next?")
_STATEMENT = re.compile(r" *(?:statement|execute [^:]*): *(.*(?:\n\t.*)*)")
_OWN = "/* benchmark */"


def learning(chats: list[Any], peer_python: Path | None = None) -> Figures:
    """Messages a second until all are learned from, for calls of a thread and calls of two."""
    threads, count = [], 0
    for place in range(min(len(chat["threads"]) for chat in chats)):
        for chat in chats if count < MESSAGES_LEARNED else ():
            threads.append((chat["user"], chat["threads"][place]))
            count += len(threads[-1][1]["messages"])
    whole = [(user, it["thread"], it["messages"]) for user, it in threads]
    in_pairs = [  # no thread gets two calls in a row
        (f"{user}-by-turn", thread, pair)
        for start in range(0, max(len(said) for *_, said in whole), 2)
        for user, thread, said in whole
        if (pair := said[start : start + 2])
    ]
    kinds = {"a_thread_in_each_call": whole, "two_in_each_call": in_pairs}
    figures: Figures = {"messages": count}
    with running(retention_days=None, sensitive_topics=True) as stack, stack.client() as client:
        stack.agent.wait(client.post("messages", user="warm-up", **threads[0][1])["job"])
        for name, calls in kinds.items():
            started, used = time.perf_counter(), _processor_seconds(stack)
            for user, thread, messages in calls:
                client.send("messages", user=user, thread=thread, messages=messages)
            stack.drain()
            figures[name] = {
                "messages_per_second": count / (time.perf_counter() - started),
                "processor_ms_per_message": 1000 * (_processor_seconds(stack) - used) / count,
            }
    if peer_python:
        for name, calls in kinds.items():
            sent = [
                {"user": user, "threads": [{"messages": said}], "questions": []}
                for user, _, said in calls
            ]
            pace = on_conversations(peer_python, sent)["messages_per_second"]
            own = figures[name]["messages_per_second"]
            figures[name] |= {"mem0_messages_per_second": pace, "times_as_fast": own / pace}
    return figures


def statements(chats: list[Any]) -> Figures:
    """All that PostgreSQL is sent, by its own log: the broker's, BEGIN and COMMIT too."""
    said = [it["content"] for thread in chats[0]["threads"] for it in thread["messages"]]
    turns = list(zip(said[::2], said[1::2], strict=False))[: TURNS_COUNTED + 10]
    with running() as stack, stack.client() as client:
        megabytes = stack.megabytes()
        for turn in turns[:10]:  # until every connection has been opened
            _take_turn(stack, client, "ada", *turn)
        stack.database.execute("ALTER SYSTEM SET log_statement = 'all'")
        stack.database.execute("SELECT pg_reload_conf()")
        counted = [
            list(_sent_during(stack, partial(_take_turn, stack, client, "ada", *turn)))
            for turn in turns[10:]
        ]
        idle = list(_sent_during(stack, partial(time.sleep, IDLE_SECONDS)))
        idle_megabytes = {"at_start": megabytes, "after_these_turns": stack.megabytes()}
    with_note = [it for it in counted if any("INSERT INTO memories_note" in sql for sql in it)]
    return {
        "statements_per_turn": _spread(counted),
        "of_them_for_context": np.median([_until_second_key(it) for it in counted]),
        "in_turns_that_save_a_note": _spread(with_note),
        "idle_statements_per_second": len(idle) / IDLE_SECONDS,
        "idle_megabytes": idle_megabytes,
    }


def after_paste(chats: list[Any]) -> Figures:
    """Processor time of short turns, in a plain thread and in one that holds a pasted file."""
    paste = "\n".join(it["content"] for t in chats[0]["threads"] for it in t["messages"])
    figures = {}
    with running() as stack, stack.client() as client:
        for name in ("warm-up", "plain_thread", "after_paste"):
            opening = paste[:PASTE_CHARACTERS] if name == "after_paste" else "Hello."
            _take_turn(stack, client, name, opening, "Seen.")
            used = _processor_seconds(stack)
            for text in SHORT_TURNS:
                _take_turn(stack, client, name, text, "Noted.")
            spent = _processor_seconds(stack) - used
            figures[name] = {"processor_ms_per_turn": 1000 * spent / len(SHORT_TURNS)}
    del figures["warm-up"]
    return figures


def _take_turn(stack: Stack, client: Client, user: str, text: str, reply: str) -> None:
    client.send("context", user=user, thread="t", query=text[:2000])
    messages = [{"role": "user", "content": text}, {"role": "assistant", "content": reply}]
    client.send("messages", user=user, thread="t", messages=messages)
    unfinished = f"{_OWN} SELECT FROM core_job WHERE status IN ('queued', 'running')"
    while stack.database.execute(unfinished).rowcount:
        time.sleep(0.1)
    time.sleep(0.1)  # the worker lets go of its locks


def _sent_during(stack: Stack, work: Callable[[], None]) -> Iterator[str]:
    log = stack.server.home / "postgres.log"
    start = log.stat().st_size
    work()
    for entry in log.read_bytes()[start:].decode(errors="replace").split("LOG: "):
        if (found := _STATEMENT.match(entry)) and _OWN not in entry:
            yield " ".join(found[1].split())


def _until_second_key(turn: list[str]) -> int:
    """Each request begins by looking up its key."""
    return max(place for place, sql in enumerate(turn) if "FROM workspaces_apikey" in sql)


def _spread(turns: list[list[str]]) -> Figures:
    counts = [len(each) for each in turns] or [0]
    marks = [sum(sql in ("BEGIN", "COMMIT") for sql in each) for each in turns] or [0]
    spread = {"median": np.median(counts), "least": min(counts), "most": max(counts)}
    return {**spread, "of_them_begin_or_commit": np.median(marks), "turns": len(turns)}


def _processor_seconds(stack: Stack) -> float:
    """Of every process, PostgreSQL's among them, and of those that they have waited for."""
    total = 0.0
    for process in stack.server.processes():
        with suppress(psutil.NoSuchProcess):
            total += sum(process.cpu_times()[:4])
    return total
