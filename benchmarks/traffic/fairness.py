"""What one user's bulk work does to everyone else."""

import json
import time
from concurrent.futures import ThreadPoolExecutor
from itertools import count, cycle
from statistics import median
from typing import Any

from benchmarks.speed.stack import Client, Figures, Stack, percentiles, running

ROUNDS = 5
BODY_BYTES = 7_000_000
FORGET = "Please forget where I live."
FACTS = ("I live in Oslo.", "I work as a nurse.", "I have two cats.", "I play the cello.")


def behind_import(chats: list[Any]) -> Figures:
    """Seconds from sending a turn until it is learned from, while all the chats are waiting."""
    with running(retention_days=None) as stack, stack.client() as client:
        _say(stack, client, "warm-up", FACTS[0])
        for chat in chats:
            for thread in chat["threads"]:
                client.send("messages", user=chat["user"], **thread)
        seconds: dict[str, list[float]] = {}
        for number in range(ROUNDS):
            for name, user, text in (
                ("another_users_turn", f"other-{number}", FACTS[0]),
                ("their_request_to_forget", f"other-{number}", FORGET),
            ):
                seconds.setdefault(name, []).append(_say(stack, client, user, text))
        asker = chats[-1]["user"]
        seconds["an_importing_users_turn"] = [_say(stack, client, asker, FACTS[0])]
        checks = json.loads(stack.server.run("doctor", "--json").stdout)["checks"]
        unread = "SELECT count(*) FROM conversations_message WHERE processed_at IS NULL"
        waiting = stack.database.execute(unread).fetchall()[0][0]
        seconds["an_importing_users_request_to_forget"] = [_say(stack, client, asker, FORGET)]
        return {
            **{name: {"p50": median(it), "max": max(it)} for name, it in seconds.items()},
            "upkeep": next(it["detail"] for it in checks if it["name"] == "worker"),
            "messages_still_waiting": waiting,
        }


def large_post(chats: list[Any]) -> Figures:
    """Another user's `context`, idle and while one call of 7 MB is being answered."""
    said = (it for chat in chats for thread in chat["threads"] for it in thread["messages"])
    messages = _filling(cycle(said))
    queries = (f"What do I do on day {number}?" for number in count())
    with running() as stack, stack.client() as reader, stack.client() as writer:
        for fact in FACTS:
            _say(stack, reader, "ada", fact)

        def ask() -> float:
            time.sleep(0.02)
            return reader.time("context", user="ada", query=next(queries))

        idle = percentiles([ask() for _ in range(120)][20:])
        with ThreadPoolExecutor(1) as beside:
            post = beside.submit(writer.time, "messages", user="bob", thread="t", messages=messages)
            times = [ask()]
            while not post.done():
                times.append(ask())
        meanwhile = percentiles(times)
        return {
            "megabytes": len(json.dumps(messages)) / 1e6,
            "post_seconds": post.result() / 1000,
            "context_idle": idle,
            "context_meanwhile": meanwhile,
            "times_idle_at_p50": meanwhile["p50"] / idle["p50"],
        }


def _filling(said: Any) -> list[dict[str, str]]:
    """Each is several messages long, since a call takes a thousand at most."""
    messages, size = [], 0
    for role in cycle(["user", "assistant"]):
        content = "\n\n".join([f"Part {size}.", *(next(said)["content"] for _ in range(4))])
        messages.append({"role": role, "content": content})
        if (size := size + len(json.dumps(messages[-1]))) >= BODY_BYTES:
            break
    return messages


def _say(stack: Stack, client: Client, user: str, text: str) -> float:
    started, messages = time.perf_counter(), [{"role": "user", "content": text}]
    client.send("context", user=user, thread="live", query=text)
    stack.agent.wait(client.post("messages", user=user, thread="live", messages=messages)["job"])
    return time.perf_counter() - started
