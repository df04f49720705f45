"""How much of the evidence for BEAM's questions reaches the default block, over HTTP.

    python -m benchmarks.beam beam.jsonl [--url URL --key MANAGEMENT_KEY]

Each line is {user, threads: {name: messages}, questions: [{kind, question, evidence, answer}]}.
"""

import re
from collections import Counter, defaultdict
from pathlib import Path
from typing import Any

import click
import numpy as np
from rich.progress import track

from benchmarks import locomo
from benchmarks.client import Poster, connect, new_agent, read_lines

LONGEST = 60_000  # characters; a few replies run past the limit on a message
SHORTEST_EXCERPT = 60
WITH_FIGURES = ("information_extraction", "knowledge_update")
_FIGURE = re.compile(r"\d[\d,.]*\d")
_ADDED_DATE = re.compile(r" \([^()]*\d{4}[^()]*\)")


def is_beam(chat: Any) -> bool:
    return isinstance(chat["threads"], dict)


def as_conversation(chat: Any) -> Any:
    """In the form that LoCoMo's conversations have."""
    threads = [
        {"thread": name, "messages": [it | {"content": it["content"][:LONGEST]} for it in said]}
        for name, said in chat["threads"].items()
    ]
    questions = [
        {**it, "query": it["question"], "category": it["kind"]} for it in chat["questions"]
    ]
    return {"user": chat["user"], "threads": threads, "questions": questions}


def is_served(message: Any, items: list[Any]) -> bool:
    """As an excerpt that is long enough to say something, or as a note in its words."""
    enough = min(SHORTEST_EXCERPT, len(message["content"].strip()))
    return any(
        _ADDED_DATE.sub("", item["text"]) in message["content"]
        if item["kind"] == "note"
        else item.get("message_id") == message["id"] and len(item["text"]) >= enough
        for item in items
    )


def figures_in(text: str) -> set[str]:
    return {figure.replace(",", "") for figure in _FIGURE.findall(text)}


def measure(agent: Poster, chats: list[Any]) -> dict[str, float]:
    shares, figures, tokens = defaultdict(list), [], []
    characters: Counter[str] = Counter()
    for chat in track(chats, "Asking"):
        messages = {it["id"]: it for thread in chat["threads"].values() for it in thread}
        for question in filter(lambda each: each["evidence"], chat["questions"]):
            block = agent.post("context", user=chat["user"], query=question["question"])
            evidence = [it for it in messages.values() if it["id"] in question["evidence"]]
            counted = evidence[-1:] if question["kind"] == "knowledge_update" else evidence
            shares[question["kind"]].append(
                np.mean([is_served(m, block["items"]) for m in counted])
            )
            tokens.append(block["tokens"])
            for item in block["items"]:
                characters[item.get("role", "note")] += len(item["text"])
            wanted = figures_in(question["answer"]) - figures_in(question["question"])
            wanted &= figures_in(" ".join(it["content"] for it in evidence))
            if wanted and question["kind"] in WITH_FIGURES:
                served = figures_in(" ".join(item["text"] for item in block["items"]))
                figures.append(len(wanted & served) / len(wanted))
    by_kind = {f"  {kind}": float(np.mean(each)) for kind, each in sorted(shares.items())}
    return {
        "Evidence in the block, mean over kinds": float(np.mean(list(by_kind.values()))),
        **by_kind,
        "The answer's figures in the block": float(np.mean(figures)),
        "The assistant's share of the text": characters["assistant"] / characters.total(),
        "Tokens in a block": float(np.mean(tokens)),
    }


@click.command(help=__doc__)
@click.argument("path", type=click.Path(exists=True, dir_okay=False, path_type=Path))
@click.option("--url", help="A running server. Without it, a fresh one is started.")
@click.option("--key", help="A management key of that server.")
def main(path: Path, url: str | None, key: str | None) -> None:
    chats = read_lines(path)
    with connect(url, key) as api:
        agent = new_agent(api, retention_days=None, sensitive_topics=True)
        locomo.load(agent, list(map(as_conversation, chats)))
        for name, figure in measure(agent, chats).items():
            click.echo(f"{name:42}{figure:.3f}")


if __name__ == "__main__":
    main()
