"""Tokens spent on a language model over BEAM chats, sent turn by turn and counted at a fake.

The fake proposes the first sentence with "I" of each message, so that known notes pile up.
A token is four bytes of the messages, the answer's schema or the answer.
"""

import json
import re
from collections import Counter
from pathlib import Path

import click

from benchmarks.client import new_agent, read_lines
from tests.support.fake_llm import FakeLLM, Request
from tests.support.server import Server

_ABOUT_THEM = re.compile(r"\bI\b[^.,?!\n]{20,140}")


def answer(request: Request) -> dict:
    data = request.body["messages"][-1]["content"]
    shape = request.body["response_format"]["json_schema"]["schema"]["properties"]
    if "summary" in shape:
        return {"summary": " ".join(_ABOUT_THEM.findall(data)[:6])}
    rows = [json.loads(line) for line in data.splitlines() if line.startswith("{")]
    new = [it for it in rows if it.get("from") == "user" and "id" in it and "background" not in it]
    quotes = [found[0] for it in new if (found := _ABOUT_THEM.search(it["text"]))]
    return {"notes": [{"quote": it, "text": it} for it in quotes] if len(shape) > 1 else []}


def tokens_in(request: Request) -> int:
    parts = [message["content"] for message in request.body["messages"]]
    parts += map(json.dumps, (request.body["response_format"], answer(request)))
    return len("".join(parts).encode()) // 4


@click.command(help=__doc__)
@click.argument("path", type=click.Path(exists=True, path_type=Path))
@click.option("--chat", "chats", type=int, multiple=True, help="Only these, counted from 1.")
def main(path: Path, chats: tuple[int, ...]) -> None:
    totals: Counter[str] = Counter()
    with FakeLLM() as fake, Server(fake.environment) as server:
        fake.always(answer)
        agent = new_agent(server.new_workspace().api, retention_days=None, sensitive_topics=True)

        def count(step: str, route: str, **body: object) -> None:
            agent.wait(agent.post(route, **body)["job"])
            calls, fake.requests = fake.requests, []
            totals.update({step: 1, f"{step}: calls": len(calls)})
            totals[f"{step}: tokens"] += sum(map(tokens_in, calls))

        for number, chat in enumerate(read_lines(path), 1):
            for name, messages in chat["threads"].items() if number in (chats or [number]) else ():
                place = {"user": chat["user"], "thread": name}
                for start in range(0, len(messages), 2):
                    count("turns", "messages", **place, messages=messages[start : start + 2])
                count("idle threads", "review", **place)
    for name, total in sorted(totals.items()):
        click.echo(f"{name}\t{total}")


if __name__ == "__main__":
    main()
