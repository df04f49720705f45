"""The pairs of texts that an example gives, each with a question and its answer."""

import random
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from apps.language.encoder import Base
from apps.language.reader.labels import NARROW_TOPICS
from apps.language.reader.model import SENSE_TOKENS, unit
from apps.language.reader.pairs import SIDE_TOKENS, Pair
from apps.language.reader.runs import Spans
from training.examples import Example

APART, SAME, REPLACES = range(3)
# The very nearest statements of other examples may be about the same thing, as may those on the
# same narrow topic. The next nearest make hard negatives. The judge is never asked about the rest.
STRANGERS = slice(50, 900)
SAME_REQUEST = 0.42  # a cosine
ASKING = ("forget that", "please forget", "delete the note that", "don't keep that")


@dataclass(frozen=True)
class Asked:
    question: str
    pair: Pair
    answer: int
    inside: tuple[float, ...] = ()  # for each token of the second text


class Examiner:
    def __init__(self, base: Base, examples: Sequence[Example], chance: random.Random) -> None:
        self.base, self.chance = base, chance
        changing = [it for each in examples if each.folder == "changes" for it in each.messages]
        self.topics = {it.wording(it.marks[0]): it.marks[0].label for it in changing}
        self.requests = [it for it in examples if it.meant and it.request]
        self.statements = list(self.topics)
        vectors = [unit(base.embed(it, SENSE_TOKENS)) for it in self.statements]
        self.centre = np.mean(vectors, axis=0)
        self.matrix = np.stack([unit(it - self.centre) for it in vectors])
        self.vectors = dict(zip(self.statements, self.matrix, strict=True))

    def ask(self, example: Example) -> Iterator[Asked]:
        if example.folder == "changes":
            yield from self._relations(example)
        if example.folder == "threads":
            yield from self._along(example)
        if example.meant:
            yield from self._targets(example)

    def _relations(self, example: Example) -> Iterator[Asked]:
        fact, change, beside, repeat = (it.wording(it.marks[0]) for it in example.messages)
        earlier, again = (fact, repeat) if self.chance.random() < 0.65 else (repeat, fact)
        yield self._asked("relation", earlier, change, REPLACES)
        yield self._asked("relation", earlier, beside, APART)
        later = self.chance.choice([change, change, beside, fact])
        extras = [
            (earlier, again, SAME),
            (self._stranger(later), later, APART),
            (change, fact, REPLACES),
            (beside, self.chance.choice([change, fact]), APART),
        ]
        yield self._asked("relation", *self.chance.choices(extras, [3, 4, 1, 2])[0])
        if self.chance.random() < 0.15:  # a request may quote the fact, which few written ones do
            request = f"{self.chance.choice(ASKING)} {self.chance.choice([fact, again])}"
            yield self._asked("meant", request, earlier, 1)

    def _along(self, thread: Example) -> Iterator[Asked]:
        """One person's notes on one subject are the hardest to tell from a change."""
        for later, mark, tied, beside in thread.statements():
            if tied:
                answer = REPLACES if mark.attribute.startswith("@") else SAME
                yield self._asked("relation", self.chance.choice(tied), later, answer)
            if beside and ("!" in mark.flags or self.chance.random() < 0.6):
                nearest = sorted(beside, key=lambda it: -self._vector(it) @ self._vector(later))
                yield self._asked("relation", self.chance.choice(nearest[:2]), later, APART)

    def _targets(self, example: Example) -> Iterator[Asked]:
        if request := example.request:
            missed = self.chance.sample([it.text for it in example.missed], bool(example.missed))
            missed.append(self._other_target(request))
            for target in example.meant:
                text, spans = target.text, [(it.start, it.end) for it in target.marks]
                if not spans:
                    beside = self.chance.choice(missed) if self.chance.random() < 0.3 else ""
                    text, spans = self._beside(text, beside)
                pair = Pair.of(self.base, request, text)
                yield Asked("meant", pair, 1, inside(self.base, text, spans))
            if self.chance.random() < 0.25:
                missed[0] = self._beside(missed[0], self._stranger(request))[0]
            yield from (self._asked("meant", request, it, 0) for it in missed)

    def _other_target(self, request: str) -> str:
        """What an unlike request means, so that looking private is no sign of being meant."""
        other = self.chance.choice(self.requests)
        is_unlike = self._vector(other.request) @ self._vector(request) < SAME_REQUEST
        if is_unlike and self.chance.random() < 0.7:
            return other.meant[0].text
        return self._stranger(request)

    def _beside(self, text: str, other: str) -> tuple[str, Spans]:
        """The two as one sentence, in either order, and where the first then stands."""
        joint = self.chance.choice([", ", " and "]) if (text + other).isascii() else ", "
        if not other or self.chance.random() < 0.5:
            return text.rstrip(".。") + joint + other if other else text, [(0, len(text))]
        lead = other.rstrip(".。") + joint
        return lead + text, [(len(lead), len(lead) + len(text))]

    def _asked(self, question: str, first: str, second: str, answer: int) -> Asked:
        return Asked(question, Pair.of(self.base, first, second), answer)

    def _vector(self, text: str) -> np.ndarray:
        if text not in self.vectors:
            self.vectors[text] = unit(unit(self.base.embed(text, SENSE_TOKENS)) - self.centre)
        return self.vectors[text]

    def _stranger(self, text: str) -> str:
        near = np.argsort(-(self.matrix @ self._vector(text)))[STRANGERS]
        topic = self.topics.get(text)
        drawn = [self.statements[it] for it in self.chance.sample(near.tolist(), 12)]
        fitting = (it for it in drawn if topic not in NARROW_TOPICS or self.topics[it] != topic)
        return next(fitting, self.chance.choice(self.statements))


def inside(base: Base, text: str, spans: Spans) -> tuple[float, ...]:
    return tuple(
        float(any(end > first and start < last for first, last in spans))
        for start, end in base.tokens(text).spans[:SIDE_TOKENS]
    )
