"""`search` and `context` beside mem0's search, on two chats of each set: a run of a few minutes."""

import click

from benchmarks import beam, locomo
from benchmarks.client import read_lines
from benchmarks.speed.measures import WARM_UP
from benchmarks.speed.peer import on_conversations
from benchmarks.speed.setting import Setting
from benchmarks.speed.stack import Figures, percentiles, running

CHATS = 2


def reads(setting: Setting) -> Figures:
    """The agent has default settings, but keeps these old messages. No question is sent twice."""
    if not setting.beam:
        raise click.UsageError("The measure `reads` needs --beam.")
    short = setting.conversations[:CHATS]
    long = [beam.as_conversation(each) for each in read_lines(setting.beam)[:CHATS]]
    for chat in long:
        chat["threads"] = chat["threads"][: setting.sized(len(chat["threads"]))]
    figures = {"mem0_search": on_conversations(setting.peer_python, short)["search"]}
    timed = {
        "search": ("search", short),
        "context": ("context", short),
        "context_on_beam": ("context", long),
    }
    with running(retention_days=None) as stack:
        locomo.load(stack.agent, short + long)
        stack.drain()
        with stack.client() as client:
            client.latency("context", WARM_UP, user=short[0]["user"])
            for name, (route, chats) in timed.items():
                asked = [(it["user"], each["query"]) for it in chats for each in it["questions"]]
                times = [client.time(route, user=user, query=query) for user, query in asked]
                figures[name] = percentiles(times)
    pace = figures["mem0_search"]["p50"]
    return figures | {"times_as_fast": {name: pace / figures[name]["p50"] for name in timed}}
