"""Finds the values of profile fields in a message, by each field's description and type."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from datetime import datetime
from functools import lru_cache
from typing import Any

import numpy as np

from apps.language.encoder import Floats
from apps.language.quoting import own_words
from apps.language.reader import runs
from apps.language.reader.clauses import MOST_WINDOWS, question_in
from apps.language.reader.model import Window, model, sigmoid
from apps.language.reader.overlap import Wording, overlap
from apps.language.reader.senses import Sense, sense
from apps.language.values import typed_value

# How sure the model must be. An empty field is better than a wrong one.
FILLS, CHOOSES, MARGIN = 0.45, 0.7, 0.3
YES_OR_NO = ("yes", "no")
_EDGE = " .,;:!?…\"'“”()[]。，、！？"


@dataclass(frozen=True)
class Field:
    name: str
    type: str
    description: str = ""
    choices: tuple[str, ...] = ()

    @property
    def meaning(self) -> str:
        return self.description or self.name.replace("_", " ")


@dataclass(frozen=True)
class Filled:
    name: str
    value: Any
    quote: str


@dataclass(frozen=True)
class _Candidate:
    chance: float
    field: Field
    run: slice
    quote: str
    value: Any


def fill(text: str, asked: str, fields: Sequence[Field], at: datetime) -> list[Filled]:
    own, question = own_words(text), question_in(asked)
    found: dict[str, Filled] = {}
    for window in model().windows(own, question, MOST_WINDOWS) if fields else ():
        spelt = [it for it in fields if it.type not in ("choice", "boolean")]
        candidates = [each for it in spelt for each in _spans(own, window, it, at)]
        for field, won in _without_rivals(candidates).items():
            value = [it.value for it in won] if field.type == "list" else won[0].value
            found[field.name] = Filled(field.name, value, won[0].quote)
        for field in fields:
            if field not in spelt and (chosen := _choice(own, question, window, field)):
                found[field.name] = chosen
    return list(found.values())


def _spans(text: str, window: Window, field: Field, at: datetime) -> Iterator[_Candidate]:
    tokens = model().vectors(window.states)
    wanted = _described(field.meaning).vector
    chances = sigmoid(model().pair("value", wanted, tokens, [()] * len(tokens)))[:, 0]
    for run in runs.likely_runs(chances, _word_edges(text, window), 0.35):
        quote = runs.words_of(text, window, run).strip(_EDGE)
        value = typed_value(field.type, quote, at) if quote else None
        if chances[run].mean() >= FILLS and value is not None:
            yield _Candidate(float(chances[run].mean()), field, run, quote, value)


def _word_edges(text: str, window: Window) -> Floats:
    """A value may begin or end anywhere but inside a word, a number or an address."""
    costs = np.full(len(window.spans), 0.5, np.float32)
    for place, (start, _) in enumerate(window.spans):
        if place and not runs.UNSPACED.search(text, start - 1, start + 1):
            before, rest = text[start - 1], text[start : start + 40].split(" ", 1)[0]
            if rest.strip(_EDGE) and before not in " \n(\"“'’":
                costs[place] = runs.INSIDE_WORD
    return costs


def _without_rivals(candidates: list[_Candidate]) -> dict[Field, list[_Candidate]]:
    """The same words fill one field only: the one that they fit best."""
    taken: set[int] = set()
    won: dict[Field, list[_Candidate]] = {}
    for candidate in sorted(candidates, key=lambda it: -it.chance):
        tokens = range(candidate.run.start, candidate.run.stop)
        if taken.isdisjoint(tokens):
            taken.update(tokens)
            won.setdefault(candidate.field, []).append(candidate)
    return won


def _choice(text: str, question: str, window: Window, field: Field) -> Filled | None:
    options = YES_OR_NO if field.type == "boolean" else field.choices
    quote = runs.words_of(text, window, slice(0, len(window.spans)))
    said = model().vectors(np.vstack([window.question_states, window.states]).mean(axis=0))
    wording = Wording.of(model().base, quote)
    vectors = np.stack([_described(f"{field.meaning}: {it}").vector for it in options])
    shared = [overlap(Wording.of(model().base, it), wording) for it in options]
    chances = sigmoid(model().pair("option", vectors, said, shared))[:, 0]
    best, *others = np.argsort(-chances)
    if chances[best] < CHOOSES or (others and chances[best] - chances[others[0]] < MARGIN):
        return None
    value = options[best] == "yes" if field.type == "boolean" else options[best]
    return Filled(field.name, value, quote)


@lru_cache(maxsize=2048)
def _described(description: str) -> Sense:
    return sense(description)
