"""Fit the weights of the message ranker, and score them on chats left out of the fit.

    python -m benchmarks.fit_ranker locomo.jsonl beam.jsonl

Each LoCoMo conversation is also used with every sentence as a message of its own, so that the
weights suit chats written in short bursts as well as those where people take turns.
"""

import json
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from datetime import UTC, datetime
from functools import partial
from pathlib import Path
from typing import Any

import click
import numpy as np
from rich.progress import track

from apps.index.embedding.base import Embedder
from apps.index.embedding.builtin import BuiltinEmbedder
from apps.index.ranking import people
from apps.index.ranking import query as queries
from apps.index.ranking.analysis import gist
from apps.index.ranking.conversation import Conversation
from apps.index.ranking.packing import Text, shelf_of
from apps.index.ranking.ranker import CANDIDATES
from apps.index.ranking.signals import Meaning, Signals
from benchmarks.client import read_lines

SENTENCE_END = re.compile(r"(?<=[.!?]) +(?=[A-Z])")
# For each set: what one of its questions counts for, and the rank that evidence should reach.
SETS = {"LoCoMo": (1.0, 10), "LoCoMo in bursts": (0.6, 10), "BEAM": (1.0, 30)}
# BEAM has few questions, so it only adjusts these few of the weights that LoCoMo gives.
ADJUSTED = ("keywords", "meaning", "assistant", "length", "raises_topic", "opens_thread")
ECHOED = ("keywords_close_by",)  # a reply repeats the words, so this counts nothing
# No set has small talk, or marks every line of a burst as evidence.
SET_BY_HAND = {"small_talk": -8.0, "continues_match": 0.5}
SHRINKAGE = 0.002
SOFTNESS = 0.5  # of the step between ranking above a rival and below it


@dataclass
class Case:
    chat: str
    source: str
    names: list[str]
    features: np.ndarray  # candidates by features
    evidence: np.ndarray  # evidence messages by candidates: whether the candidate is (part of) it

    def recall(self, weights: np.ndarray) -> float:
        top = np.argsort(-self.features @ weights)[: SETS[self.source][1]]
        return float(self.evidence[:, top].any(axis=1).mean())


def cases_of(chat: dict[str, Any], source: str, model: Embedder) -> Iterator[Case]:
    is_beam = source == "BEAM"
    threads = chat["threads"].values() if is_beam else [it["messages"] for it in chat["threads"]]
    texts, ids = [], []
    for group, messages in enumerate(threads, 1):
        for message in messages:
            content, at = message["content"], datetime.fromisoformat(message["at"])
            for piece in SENTENCE_END.split(content) if "bursts" in source else [content]:
                texts.append(Text(piece, at, message.get("name", ""), group, message["role"]))
                ids.append(message["id"])
    shelf = shelf_of(texts, *model.embed_by_sentence([gist(it.text, it.role) for it in texts]))
    for question in filter(lambda each: each["evidence"], chat["questions"]):
        query = queries.parse(
            question["question" if is_beam else "query"], datetime.now(UTC).date()
        )
        query = queries.for_conversation(query, shelf)
        meaning = Meaning(model.embed_query(query.text, all_english=shelf.is_all_english)[0], model)
        talk = Conversation(Signals(shelf, query, meaning, shelf["alive"]), CANDIDATES)
        features = talk.features() | ({} if is_beam else people.features(talk))
        evidence = np.array(question["evidence"])[:, None] == np.array(ids)[talk.rows]
        table = np.array(list(features.values()), np.float32).T
        yield Case(chat["user"], source, list(features), table, evidence)


class Table:
    """The cases as arrays, with a line for each evidence message among the candidates."""

    def __init__(self, cases: Sequence[Case]) -> None:
        width = max(len(case.features) for case in cases)
        found = [(case, row) for case in cases for row in case.evidence if row.any()]
        self.features = np.stack([_padded(case.features.T, width).T for case, _ in found])
        self.is_real = np.arange(width) < np.array([len(row) for _, row in found])[:, None]
        self.is_evidence = np.array([_padded(row, width) for _, row in found])
        worth, self.depth = np.array([SETS[case.source] for case, _ in found], np.float32).T
        self.worth = worth / np.array(
            [len(it.evidence) * len(cases) for it, _ in found], np.float32
        )

    def likeliest(self, start: np.ndarray, is_free: np.ndarray) -> np.ndarray:
        """Maximise the likelihood of the evidence under a softmax, by damped Newton steps."""
        weights, free = start.copy(), self.features[..., is_free]
        for _ in range(10):
            scores = np.where(self.is_real, self.features @ weights, -np.inf)
            chances = np.exp(scores - scores.max(axis=1, keepdims=True))
            chances /= chances.sum(axis=1, keepdims=True)
            wanted = chances * self.is_evidence
            wanted /= wanted.sum(axis=1, keepdims=True)
            slope = np.tensordot((chances - wanted) * self.worth[:, None], free, 2)
            slope += SHRINKAGE * (weights - start)[is_free]
            spread = (free - chances[:, None] @ free) * np.sqrt(chances.T * self.worth).T[..., None]
            spread = spread.reshape(-1, len(slope))
            step = np.linalg.solve(spread.T @ spread + SHRINKAGE * np.eye(len(slope)), slope)
            weights[is_free] -= step * min(0.9, 0.7 / np.sqrt(step @ slope))
        return weights

    def tuned(self, start: np.ndarray) -> np.ndarray:
        """Climb a smooth form of recall, which cares about tenth place as much as about first."""
        weights, speed, each = start, np.zeros_like(start), np.arange(len(self.worth))
        for _ in range(20):
            scores = self.features @ weights
            best = np.where(self.is_evidence, scores, -np.inf).argmax(axis=1)
            ahead = (1 + np.tanh((scores - scores[each, best, None]) / SOFTNESS / 2)) / 2
            ahead *= self.is_real & ~self.is_evidence
            rank = ahead.sum(axis=1) + 0.5
            reached = 1 / (1 + (rank / self.depth) ** 2)
            stake = 2 * self.worth * reached * (1 - reached) / rank
            pull = ahead * (1 - ahead) / SOFTNESS * stake[:, None]
            pull[each, best] = -pull.sum(axis=1)
            slope = np.tensordot(pull, self.features, 2) + SHRINKAGE * (weights - start)
            speed = 0.8 * speed + slope
            weights = weights - 8 * speed
        return weights


def between_people(cases: Sequence[Case]) -> np.ndarray:
    names, table = cases[0].names, Table(cases)
    start = np.array([SET_BY_HAND.get(name, 0) for name in names], np.float32)
    weights = table.tuned(table.likeliest(start, start == 0))
    return np.where(start == 0, weights, start)


def with_assistant(cases: Sequence[Case], start: np.ndarray) -> np.ndarray:
    names = cases[0].names
    return Table(cases).likeliest(
        np.where(np.isin(names, ECHOED), 0, start), np.isin(names, ADJUSTED)
    )


def report(cases: Sequence[Case]) -> None:
    of_people = [case for case in cases if case.source != "BEAM"]
    of_beam = [case for case in cases if case.source == "BEAM"]
    shared = len(names := of_beam[0].names)
    start = between_people(
        [replace(it, names=names, features=it.features[:, :shared]) for it in of_people]
    )
    without = {}
    for some, fit in (of_people, between_people), (of_beam, partial(with_assistant, start=start)):
        for chat in {case.chat for case in some}:
            without[chat] = fit([case for case in some if case.chat != chat])
    for source, (_, depth) in SETS.items():
        recalls = [case.recall(without[case.chat]) for case in cases if case.source == source]
        click.echo(f"Recall@{depth}, each chat left out in turn, {source}: {np.mean(recalls):.3f}")
    fitted = between_people(of_people)
    recalls = [case.recall(fitted) for case in cases if case.source == "LoCoMo"]
    click.echo(f"Recall@10, fitted on all, LoCoMo: {np.mean(recalls):.3f}")
    click.echo(f"Any@10, fitted on all, LoCoMo: {np.mean(np.greater(recalls, 0)):.3f}")
    _print("BETWEEN_PEOPLE", of_people[0].names, fitted)
    _print("WITH_ASSISTANT", names, with_assistant(of_beam, start))


def _print(title: str, names: Sequence[str], weights: np.ndarray) -> None:
    rounded = {name: round(float(it), 2) for name, it in zip(names, weights, strict=True)}
    click.echo(f"{title} = {json.dumps(rounded, indent=4)}")


def _padded(array: np.ndarray, width: int) -> np.ndarray:
    return np.pad(array, [*[(0, 0)] * (array.ndim - 1), (0, width - array.shape[-1])])


@click.command(help=__doc__)
@click.argument("locomo", type=click.Path(exists=True, dir_okay=False, path_type=Path))
@click.argument("beam", type=click.Path(exists=True, dir_okay=False, path_type=Path))
def main(locomo: Path, beam: Path) -> None:
    model = BuiltinEmbedder(Path("~/.cache/memoryhub/models").expanduser())
    chats = [(it, name) for name in SETS for it in read_lines(beam if name == "BEAM" else locomo)]
    report([case for chat in track(chats, "Embedding") for case in cases_of(*chat, model)])


if __name__ == "__main__":
    main()
