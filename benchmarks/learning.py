"""Scores what memoryhub learns, through its API and with whichever extractor is configured.

Each FILE is JSON Lines: learning cases (threads, and what the notes must and must not hold), or
PrefEval preferences, each of which should give a note.
"""

import secrets
from collections import defaultdict
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from pathlib import Path
from typing import Any

import click
from rich.progress import track

from benchmarks.client import Agent, connect, new_agent, read_lines

LEARN_KINDS = {
    "fact", "preference", "definition", "correction", "recovery",
    "explicit", "update", "additive", "duplicate", "relative_date",
}  # fmt: skip
Case = dict[str, Any]


def as_case(row: dict[str, Any], number: int) -> Case:
    if "threads" in row:
        return row
    thread = {"messages": [{"role": "user", "content": row["preference"]}]}
    expect = {"min_notes": 1}
    return {"id": f"prefeval-{number}", "kind": "prefeval", "threads": [thread], "expect": expect}


def notes_after(agent: Agent, case: Case) -> list[str]:
    """A fresh user's active notes after the case's threads and their review."""
    user = f"case-{secrets.token_hex(8)}"
    for number, thread in enumerate(case["threads"]):
        sent = agent.post("messages", user=user, **{"thread": f"thread-{number}", **thread})
        agent.wait(sent["job"])
    agent.wait(agent.post("review", user=user)["job"])
    listed = agent.api.get(f"/agents/{agent.slug}/notes", params={"user": user, "limit": 100})
    return [note["text"] for note in listed.raise_for_status().json()["results"]]


def passes(expect: dict[str, Any], notes: list[str]) -> bool:
    text = "\n".join(notes).lower()
    return (
        all(any(word.lower() in text for word in words) for words in expect.get("has", []))
        and not any(word.lower() in text for word in expect.get("lacks", []))
        and expect.get("min_notes", 0) <= len(notes) <= expect.get("max_notes", len(notes))
    )


def measure_of(case: Case) -> str:
    if case["kind"] == "prefeval":
        return "preferences with a note"
    return "learn half" if case["kind"] in LEARN_KINDS else "leave half"


@click.command(help=__doc__)
@click.argument(
    "files", nargs=-1, required=True, type=click.Path(exists=True, dir_okay=False, path_type=Path)
)
@click.option("--url", help="A running server. Without it, a fresh one is started.")
@click.option("--key", help="A management key of that server.")
@click.option("--at-once", default=4, type=click.IntRange(1), help="Cases to run side by side.")
@click.option("--failures", is_flag=True, help="List each failed case with its notes.")
def main(
    files: tuple[Path, ...], url: str | None, key: str | None, at_once: int, failures: bool
) -> None:
    with connect(url, key) as api, ThreadPoolExecutor(at_once) as pool:
        agent = new_agent(api, retention_days=None)
        for path in files:
            cases = [as_case(row, number) for number, row in enumerate(read_lines(path), 1)]
            learned = track(pool.map(partial(notes_after, agent), cases), path.name, len(cases))
            results = defaultdict(list)
            for case, notes in zip(cases, list(learned), strict=True):
                passed = passes(case["expect"], notes)
                results[measure_of(case)].append(passed)
                if failures and not passed:
                    click.echo(f"{case['id']}: {notes}")
            for measure, each in results.items():
                share = sum(each) / len(each)
                click.echo(f"{path.name}, {measure}: {sum(each)} of {len(each)} ({share:.1%})")


if __name__ == "__main__":
    main()
