"""Recall beyond LoCoMo, over HTTP: preferences, and staying silent.

    python -m benchmarks.recall_quality FOLDER [--url URL --key MANAGEMENT_KEY]

FOLDER holds prefeval*.jsonl, locomo*.jsonl, and xquad-en.jsonl for unrelated questions.
"""

import random
from pathlib import Path
from typing import Any

import click
import numpy as np
from rich.progress import track

from benchmarks import locomo
from benchmarks.client import Agent, connect, new_agent, read_lines

PREFERENCES_PER_USER = 20


def paragraphs_of(path: Path) -> list[Any]:
    return [paragraph for article in read_lines(path) for paragraph in article["paragraphs"]]


def store_preferences(agent: Agent, cases: list[Any]) -> None:
    """As plain facts, so that only relevance can bring them."""
    random.Random(0).shuffle(cases)
    for n, case in enumerate(track(cases, "Storing preferences")):
        case["user"] = f"user-{n // PREFERENCES_PER_USER}"
        case["id"] = agent.post("notes", user=case["user"], text=case["preference"])["id"]


def served(agent: Agent, user: str, query: str) -> set[str]:
    """The ids of what a query brings, beyond what is served whatever the query."""
    items = agent.post("context", user=user, query=query)["items"]
    return {item["id"] for item in items if item["section"] in {"notes", "past_messages"}}


def silence(agent: Agent, users: list[str], questions: list[str]) -> float:
    asked = enumerate(track(questions, "Asking about other things"))
    return float(np.mean([not served(agent, users[n % len(users)], q) for n, q in asked]))


@click.command(help=__doc__)
@click.argument("folder", type=click.Path(exists=True, file_okay=False, path_type=Path))
@click.option("--url", help="A running server. Without it, a fresh one is started.")
@click.option("--key", help="A management key of that server.")
def main(folder: Path, url: str | None, key: str | None) -> None:
    trivia = [each["questions"][0] for each in paragraphs_of(folder / "xquad-en.jsonl")]
    preferences = [case for path in folder.glob("prefeval*.jsonl") for case in read_lines(path)]
    conversations = [each for path in folder.glob("locomo*.jsonl") for each in read_lines(path)]
    figures = {}
    with connect(url, key) as api:
        agent = new_agent(api, retention_days=None, sensitive_topics=True)
        store_preferences(agent, preferences)
        brought = [c["id"] in served(agent, c["user"], c["question"]) for c in preferences]
        figures["A question brings its preference"] = float(np.mean(brought))
        users = sorted({case["user"] for case in preferences})
        figures["Trivia brings none of 20 notes"] = silence(agent, users, trivia)
        locomo.load(agent, conversations)
        users = [each["user"] for each in conversations]
        figures["Trivia brings nothing of a long history"] = silence(agent, users, trivia)
    for name, figure in figures.items():
        click.echo(f"{name:44}{figure:.3f}")


if __name__ == "__main__":
    main()
