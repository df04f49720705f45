"""Send turns while the web server, the workers and PostgreSQL are killed, then count what is left.

    python -m benchmarks.faults [--turns 1000]

Each turn asks for one fact to be remembered. A sender repeats a turn until it is acknowledged, so
every turn must end as exactly one message, quoted by exactly one note.
"""

import sys
import time
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress

import click
import httpx
import psutil
import psycopg
from rich.progress import track

from memoryhub.postgres import Cluster
from tests.support.server import Server, answers, wait_until

SENDERS = 4
TURNS_PER_USER = 10
VICTIMS = ("web", "workers", "postgres", "everything") * 2

COUNTS = {
    "messages stored": "SELECT count(*) FROM conversations_message",
    "messages processed": "SELECT count(processed_at) FROM conversations_message",
    "messages quoted": "SELECT count(DISTINCT message_id) FROM memories_evidence",
    "quotes": "SELECT count(*) FROM memories_evidence",
}


def send_until_acknowledged(api: httpx.Client, number: int) -> list[str]:
    """The outcome of each attempt."""
    content = f"Remember that parcel {number} is on shelf {number * 7}."
    turn = {
        "user": f"user-{number // TURNS_PER_USER}",
        "thread": f"thread-{number}",
        "messages": [{"id": str(number), "role": "user", "content": content}],
    }
    outcomes: list[str] = []
    while "202" not in outcomes:
        time.sleep(0.2 if outcomes else 0)
        try:
            outcomes.append(str(api.post("/agents/support/messages", json=turn).status_code))
        except httpx.TransportError:
            outcomes.append("no answer")
    return outcomes


def kill(server: Server, victim: str) -> None:
    everything = server.processes()
    postgres = psutil.Process(Cluster(server.home).pid())
    children = [child for child in everything[0].children() if child != postgres]
    web = [child for child in children if any(map(_listens, child.children()))]
    targets = {
        "web": [process for parent in web for process in parent.children()],
        "workers": [child for child in children if child not in web],
        "postgres": [postgres, *postgres.children()],
        "everything": [*everything, postgres, *postgres.children()],
    }
    for process in targets[victim]:
        with suppress(psutil.NoSuchProcess):
            process.kill()
    time.sleep(0.5)
    if victim == "everything":
        server.start()
    wait_until(lambda: answers(f"{server.url}/readyz"))


def _listens(process: psutil.Process) -> bool:
    return any(link.status == psutil.CONN_LISTEN for link in process.net_connections())


@click.command()
@click.option("--turns", default=1000, type=click.IntRange(100))
def main(turns: int) -> None:
    with Server() as server, ThreadPoolExecutor(SENDERS) as senders:
        api = server.new_workspace().api
        api.post("/agents", json={"slug": "support", "name": "Support"}).raise_for_status()

        outcomes: Counter[str] = Counter()
        for index, victim in enumerate(track(VICTIMS, "Sending and killing")):
            numbers = range(turns * index // len(VICTIMS), turns * (index + 1) // len(VICTIMS))
            sent = [senders.submit(send_until_acknowledged, api, number) for number in numbers]
            sent[len(sent) // 2].result()
            kill(server, victim)
            outcomes.update(outcome for turn in sent for outcome in turn.result())

        with psycopg.connect(server.database_url, autocommit=True) as database:
            unfinished = "SELECT FROM core_job WHERE status IN ('queued', 'running')"
            started = time.monotonic()
            wait_until(lambda: not database.execute(unfinished).rowcount, 600)
            print(f"The last job finished {time.monotonic() - started:.0f} s after the last turn")
            counts = {name: database.execute(sql).fetchall()[0][0] for name, sql in COUNTS.items()}

    print(f"{turns} turns, {len(VICTIMS)} kills; answers: {dict(outcomes)}")
    for name, count in counts.items():
        print(f"{name}: {count}")
    sys.exit(set(counts.values()) != {turns})


if __name__ == "__main__":
    main()
