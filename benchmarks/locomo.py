"""Recall and speed on LoCoMo, over HTTP.

    python -m benchmarks.locomo locomo.jsonl [--url URL --key MANAGEMENT_KEY]

Each line is {user, threads: [{thread, messages}], questions: [{query, evidence, category}]}.
"""

import time
from collections import defaultdict
from pathlib import Path
from typing import Any

import click
import numpy as np
from rich.progress import track

from benchmarks.client import Agent, Poster, connect, new_agent, read_lines


def load(agent: Agent, conversations: list[Any]) -> float:
    """Send every thread and wait until it is indexed and learned from. Gives messages a second."""
    threads = [(each["user"], thread) for each in conversations for thread in each["threads"]]
    started = time.perf_counter()
    jobs = [agent.post("messages", user=user, **thread)["job"] for user, thread in threads]
    for job in track(jobs, "Indexing "):
        agent.wait(job)
    return sum(len(thread["messages"]) for _, thread in threads) / (time.perf_counter() - started)


def ask(agent: Poster, route: str, questions: list[Any], **options: Any) -> tuple[Any, Any]:
    """For each question, the share of its evidence that came back, and the milliseconds taken."""
    shares, times = [], []
    for question in track(questions, f"{route.title():9}"):
        started = time.perf_counter()
        answer = agent.post(route, user=question["user"], query=question["query"], **options)
        times.append(1000 * (time.perf_counter() - started))
        served = {item.get("message_id") for item in answer.get("results", answer.get("items"))}
        evidence = set(question["evidence"])
        shares.append(len(evidence & served) / len(evidence))
    return np.array(shares), np.array(times)


@click.command(help=__doc__)
@click.argument("path", type=click.Path(exists=True, dir_okay=False, path_type=Path))
@click.option("--url", help="A running server. Without it, a fresh one is started.")
@click.option("--key", help="A management key of that server.")
@click.option("--semantic/--no-semantic", default=True, help="Use vectors as well as keywords.")
def main(path: Path, url: str | None, key: str | None, semantic: bool) -> None:
    conversations = read_lines(path)
    questions = [{"user": c["user"], **q} for c in conversations for q in c["questions"]]
    with connect(url, key) as api:
        agent = new_agent(api, retention_days=None, sensitive_topics=True, semantic_search=semantic)
        rate = load(agent, conversations)
        recalls, search_times = ask(agent, "search", questions, kinds=["message"], limit=10)
        inside, context_times = ask(agent, "context", questions, budget_tokens=2000)
    by_category = defaultdict(list)
    for question, recall in zip(questions, recalls, strict=True):
        by_category[question.get("category", "all")].append(recall)
    figures = {
        "Questions": len(questions),
        "Recall@10": f"{recalls.mean():.3f}",
        **{f"  {name}": f"{np.mean(shares):.3f}" for name, shares in sorted(by_category.items())},
        "Any@10": f"{(recalls > 0).mean():.3f}",
        "Evidence in a 2,000-token block": f"{inside.mean():.3f}",
        "search p50, p95": "{:.1f} ms, {:.1f} ms".format(*np.percentile(search_times, [50, 95])),
        "context p50, p95": "{:.1f} ms, {:.1f} ms".format(*np.percentile(context_times, [50, 95])),
        "Messages indexed a second": f"{rate:.0f}",
    }
    for name, figure in figures.items():
        click.echo(f"{name:34}{figure}")


if __name__ == "__main__":
    main()
