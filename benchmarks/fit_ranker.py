"""Fit the weights of the message ranker, and score them on conversations left out of the fit.

    python -m benchmarks.fit_ranker locomo.jsonl

Each conversation is also used with every sentence as a message of its own, so that the weights
suit chats written in short bursts as well as those where people take turns.
"""

import json
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from datetime import UTC, datetime
from pathlib import Path
from typing import Any

import click
import numpy as np
from rich.progress import track

from apps.index.embedding.local import LocalEmbedder
from apps.index.ranking import query as queries
from apps.index.ranking.conversation import Conversation
from apps.index.ranking.packing import Text, shelf_of
from apps.index.ranking.ranker import CANDIDATES
from apps.index.ranking.signals import Meaning, Signals

SENTENCE_END = re.compile(r"(?<=[.!?]) +(?=[A-Z])")
BURST_WEIGHT = 0.5
SHRINKAGE = 0.002
STEPS = 12


@dataclass
class Case:
    user: str
    in_bursts: bool
    names: list[str]
    features: np.ndarray  # candidates by features
    evidence: np.ndarray  # evidence messages by candidates: whether the candidate is (part of) it

    def recall(self, weights: np.ndarray) -> float:
        top = np.argsort(-self.features @ weights)[:10]
        return float(self.evidence[:, top].any(axis=1).mean())


def cases_of(conversation: dict[str, Any], in_bursts: bool, model: LocalEmbedder) -> Iterator[Case]:
    texts, ids = [], []
    for group, thread in enumerate(conversation["threads"], 1):
        for message in thread["messages"]:
            content, at = message["content"], datetime.fromisoformat(message["at"])
            for piece in SENTENCE_END.split(content) if in_bursts else [content]:
                texts.append(Text(piece, at, message["name"], group))
                ids.append(message["id"])
    shelf = shelf_of(texts, model.embed([each.text for each in texts]))
    for question in conversation["questions"]:
        query = queries.parse(question["query"], datetime.now(UTC).date())
        query = queries.for_conversation(query, shelf)
        meaning = Meaning(model.embed([query.text])[0], model.noise, model.english_only)
        talk = Conversation(Signals(shelf, query, meaning, shelf["alive"]), CANDIDATES)
        features = talk.features()
        evidence = np.array(question["evidence"])[:, None] == np.array(ids)[talk.rows]
        table = np.array(list(features.values()), np.float64).T
        yield Case(conversation["user"], in_bursts, list(features), table, evidence)


def fit(cases: Sequence[Case]) -> np.ndarray:
    """Maximise the likelihood of the evidence under a softmax, by damped Newton steps."""
    size = len(cases[0].names)
    weights = np.zeros(size)
    for _ in range(STEPS):
        gradient, curvature = SHRINKAGE * weights, SHRINKAGE * np.eye(size)
        for case in cases:
            scores = case.features @ weights
            chances = np.exp(scores - scores.max())
            chances /= chances.sum()
            found = case.evidence[case.evidence.any(axis=1)] * chances
            share = (BURST_WEIGHT if case.in_bursts else 1) / len(case.evidence) / len(cases)
            wanted = (found / found.sum(axis=1, keepdims=True)).sum(axis=0)
            centred = case.features - chances @ case.features
            gradient -= share * wanted @ centred
            curvature += share * len(found) * (centred.T * chances) @ centred
        step = np.linalg.solve(curvature, gradient)
        weights -= step * min(0.7, 0.5 / np.sqrt(step @ curvature @ step))
    return weights


@click.command(help=__doc__)
@click.argument("path", type=click.Path(exists=True, dir_okay=False, path_type=Path))
@click.option("--model", "model_name", default="Xenova/all-MiniLM-L6-v2", show_default=True)
def main(path: Path, model_name: str) -> None:
    model = LocalEmbedder(model_name, None)
    conversations = [json.loads(line) for line in path.read_text("utf-8").splitlines()]
    cases = [
        case
        for conversation in track(conversations, "Embedding")
        for in_bursts in (False, True)
        for case in cases_of(conversation, in_bursts, model)
    ]
    users = {case.user for case in cases}
    fitted_without = {user: fit([c for c in cases if c.user != user]) for user in users}
    for label, in_bursts in ("as written", False), ("in bursts", True):
        recalls = [c.recall(fitted_without[c.user]) for c in cases if c.in_bursts == in_bursts]
        click.echo(f"Recall@10, one conversation left out, {label}: {np.mean(recalls):.3f}")
    weights = dict(zip(cases[0].names, fit(cases).round(2).tolist(), strict=True))
    click.echo(f"CONVERSATION = {json.dumps(weights, indent=4)}")


if __name__ == "__main__":
    main()
