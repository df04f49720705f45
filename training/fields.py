"""Deals the batches of the second stage, in which the layers study profile fields alone."""

import random
import re
from collections.abc import Iterator, Sequence
from dataclasses import replace

import numpy as np

from apps.language.encoder import Base
from apps.language.reader import labels
from apps.language.reader.clauses import question_in
from apps.language.reader.fields import without_owner
from apps.language.reader.model import SENSE_TOKENS, unit
from apps.language.reader.pairs import Pair
from training.batches import Batch
from training.examples import Example, Field
from training.questions import Asked, inside

EXAMPLES_AT_ONCE = 12
SAME_FIELD, OTHER_FIELD = 0.8, 0.35  # cosines between descriptions
OTHER_VALUE_SHARE, LOWER_CASE_SHARE, NO_COMMAS_SHARE = 0.3, 0.2, 0.15
FOREIGN_FIELD_SHARE, OPTIONS = 0.7, 2


class FieldExaminer:
    def __init__(self, base: Base, examples: Sequence[Example], chance: random.Random) -> None:
        self.base, self.chance = base, chance
        self.examples = [it for it in examples if it.fields]
        self.given = [(it, each) for each in self.examples for it in each.fields if it.values]
        descriptions = sorted({it.description for each in self.examples for it in each.fields})
        vectors = np.stack([unit(base.embed(it, SENSE_TOKENS)) for it in descriptions])
        self.vectors = dict(zip(descriptions, unit(vectors - vectors.mean(axis=0)), strict=True))
        self.matrix = np.stack([self.vectors[it.description] for it, _ in self.given])

    def epoch(self) -> list[Batch]:
        """Yes and no are the rarest answers and the hardest, so their examples come twice."""
        twice = [each for each in self.examples if any("yes" in it.options for it in each.fields)]
        shuffled = self.chance.sample(self.examples + twice, len(self.examples) + len(twice))
        return [
            Batch(
                [], [it for each in shuffled[at : at + EXAMPLES_AT_ONCE] for it in self.ask(each)]
            )
            for at in range(0, len(shuffled), EXAMPLES_AT_ONCE)
        ]

    def ask(self, example: Example) -> Iterator[Asked]:
        text, fields = self._with_another_value(example)
        if self.chance.random() < LOWER_CASE_SHARE:
            text = text.lower()
            fields = [
                it if it.options else replace(it, values=tuple(map(str.lower, it.values)))
                for it in fields
            ]
        if self.chance.random() < NO_COMMAS_SHARE and not any(
            ", " in str(it.values) for it in fields
        ):
            text = text.replace(", ", " ")
        question = question_in(example.messages[0].asked)
        for field in [*fields, *self._foreign(example)]:
            yield from self._about(field, f"{question} ".lstrip(), text)

    def _about(self, field: Field, lead: str, text: str) -> Iterator[Asked]:
        meaning = without_owner(field.description)
        if set(field.options) == {"yes", "no"}:
            answer = labels.TRUTHS.index(next(iter(field.values), None))
            yield Asked("truth", Pair.of(self.base, meaning, lead + text), answer)
        elif field.options:
            named = [re.search(rf"\b{re.escape(it)}\b", text, re.I) for it in field.values]
            if all(named):  # an option that is named outright is found as any other value is
                said = tuple(it[0] for it in named if it)
                yield from self._about(Field(field.description, (), said), lead, text)
            wrong = [it for it in field.options if it not in field.values]
            for option in [*field.values, *self.chance.sample(wrong, len(wrong))][:OPTIONS]:
                pair = Pair.of(self.base, f"{meaning}: {option}", lead + text)
                yield Asked("option", pair, int(option in field.values))
        elif all(it in text for it in field.values):
            starts = [len(lead) + text.find(it) for it in field.values]
            spans = [(at, at + len(it)) for at, it in zip(starts, field.values, strict=True)]
            pair = Pair.of(self.base, meaning, lead + text)
            yield Asked("value", pair, int(bool(spans)), inside(self.base, lead + text, spans))

    def _with_another_value(self, example: Example) -> tuple[str, list[Field]]:
        """So that a value is known by its place in the sentence, and not by heart."""
        text, fields = example.messages[0].text, example.fields
        field = self.chance.choice(fields)
        if self.chance.random() > OTHER_VALUE_SHARE or field.options or len(field.values) != 1:
            return text, fields
        alike = np.flatnonzero(self.matrix @ self.vectors[field.description] >= SAME_FIELD)
        other, source = self.given[self.chance.choice(alike.tolist())]
        if other.options or source.language != example.language or text.count(*field.values) > 1:
            return text, fields
        changed = replace(field, values=other.values[:1])
        text = text.replace(field.values[0], other.values[0])
        return text, [changed if it is field else it for it in fields]

    def _foreign(self, example: Example) -> Iterator[Field]:
        """A real schema has many fields, and a message says nothing of nearly all of them."""
        field, source = self.chance.choice(self.given)
        vector = self.vectors[field.description]
        is_unlike = all(
            vector @ self.vectors[it.description] < OTHER_FIELD for it in example.fields
        )
        told, its = ({it.label for it in each.messages[0].marks} for each in (example, source))
        if is_unlike and told & its <= {"fact"} and self.chance.random() < FOREIGN_FIELD_SHARE:
            yield replace(field, values=())
