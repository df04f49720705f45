"""What one batch of examples teaches. Each text passes through the encoder once."""

import random
from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np
import torch
from torch import Tensor
from torch.nn import functional

from apps.language.reader import labels
from apps.language.reader.overlap import Wording, overlap
from training.encoding import UNKNOWN, Encoded, encode
from training.examples import Example, Field, Mark, Message
from training.network import Encoder, Heads, Pair

APART, SAME, REPLACES = range(3)
FACT, CHANGE, BESIDE, REPEAT = range(4)
RELATIONS = [
    (FACT, CHANGE, REPLACES),
    (REPEAT, CHANGE, REPLACES),
    (CHANGE, FACT, REPLACES),
    (FACT, BESIDE, APART),
    (REPEAT, BESIDE, APART),
    (BESIDE, FACT, APART),
    (BESIDE, CHANGE, APART),
    (FACT, REPEAT, SAME),
    (REPEAT, FACT, SAME),
]
# Two examples on one of these topics may well be about the same thing, so neither is a negative.
NARROW_TOPICS = {"name", "language", "home", "work", "need", "style"}
TEMPERATURE = 0.08
WEIGHTS = {"roles": 3, "sensitive": 2, "nearness": 0.1, "relation": 1.5, "meant": 0.7, "value": 3}


@dataclass(frozen=True)
class Sensed:
    vector: Tensor
    wording: Wording
    topic: str


Pairs = list[tuple[Sensed, Sensed, int]]


class Teacher:
    def __init__(self, encoder: Encoder, heads: Heads, chance: random.Random) -> None:
        self.encoder, self.heads, self.chance = encoder, heads, chance
        self.statements: list[tuple[Example, Sensed]] = []  # the batch's, to serve as negatives
        self.read: dict[Message, tuple[Encoded, Tensor]] = {}
        self.sensed: dict[tuple[Message, Mark | None], Sensed] = {}

    def losses(self, batch: Sequence[Example]) -> dict[str, Tensor]:
        self._read(batch)
        self.statements = [(it, each) for it in batch for each in self._statements(it)]
        found = self._tags([message for it in batch for message in it.messages])
        near: list[tuple[Sensed, Sensed, list[Sensed]]] = []
        relations: Pairs = []
        meant: Pairs = []
        for example in batch:
            if example.folder == "changes":
                self._change(example, relations, near)
            elif example.meant:
                self._request(example, meant, near)
        if relations:
            scores, wanted = self._scores(self.heads.relation, relations)
            found["relation"] = functional.cross_entropy(scores, wanted, label_smoothing=0.01)
        if meant:
            found["meant"] = _yes_or_no(*self._scores(self.heads.meant, meant))
        if near:
            found["nearness"] = torch.stack([_nearness(*it) for it in near]).mean()
        found |= self._fields([it for it in batch if it.fields])
        return {name: loss * WEIGHTS.get(name, 1.0) for name, loss in found.items()}

    def _read(self, batch: Sequence[Example]) -> None:
        said = [it for each in batch for it in (*each.messages, *each.meant, *each.missed)]
        described = [it for each in batch for field in each.fields for it in _descriptions(field)]
        encoded = {it: encode(self.encoder.base, it) for it in described}
        encoded |= {it: encode(self.encoder.base, it, self.chance) for it in said}
        states = self.encoder([it.ids for it in encoded.values()])
        self.sensed = {}
        self.read = {it: (encoded[it], each) for it, each in zip(encoded, states, strict=True)}

    def _sensed(self, message: Message, mark: Mark | None = None) -> Sensed:
        if (message, mark) not in self.sensed:
            encoded, states = self.read[message]
            vector = self.heads.vectors(states[encoded.rows_of(mark)].mean(0))
            wording = encoded.wording(self.encoder.base, mark)
            self.sensed[message, mark] = Sensed(vector, wording, mark.label if mark else "")
        return self.sensed[message, mark]

    def _tags(self, messages: Sequence[Message]) -> dict[str, Tensor]:
        read = [self.read[it] for it in messages]
        scores = self.heads.tags(torch.cat([states[encoded.own] for encoded, states in read]))
        targets = zip(*(encoded.targets() for encoded, _ in read), strict=True)
        roles, sensitive, flags = (torch.from_numpy(np.concatenate(it)) for it in targets)
        # A short message counts for nearly as much as a long one.
        weights = torch.cat([torch.full([len(it.spans)], len(it.spans) ** -0.6) for it, _ in read])
        weights /= weights.sum()
        role_scores = scores[:, labels.ROLE_COLUMNS]
        by_role = functional.cross_entropy(role_scores, roles, reduction="none")
        # Whether a clause lasts matters more than which topic it has.
        chances = role_scores.softmax(1)[:, labels.TOPIC_COLUMNS].sum(1).clamp(1e-5, 1 - 1e-5)
        lasts = (
            (roles >= labels.TOPIC_COLUMNS.start) & (roles < labels.TOPIC_COLUMNS.stop)
        ).float()
        by_lasting = functional.binary_cross_entropy(chances, lasts, reduction="none")
        private = scores[:, labels.SENSITIVE_COLUMNS]
        by_topic = functional.cross_entropy(private, sensitive, reduction="none")
        by_flag = functional.binary_cross_entropy_with_logits(
            scores[:, labels.FLAG_COLUMNS], flags.clamp(min=0), reduction="none"
        )
        return {
            "roles": (by_role + by_lasting) / 2 @ weights,
            "sensitive": by_topic @ weights,
            "flags": (by_flag * (flags != UNKNOWN)).sum(1) @ weights,
        }

    def _change(self, example: Example, pairs: Pairs, near: list) -> None:
        four = [self._sensed(it, it.marks[0]) for it in example.messages]
        pairs += [(four[first], four[second], wanted) for first, second, wanted in RELATIONS]
        others = self._unrelated(example, four[FACT].topic)
        pairs += [(it, four[CHANGE], APART) for it in self._some(others, 4)]
        pairs += [(four[FACT], it, APART) for it in self._some(others, 2)]
        near += [(four[CHANGE], four[FACT], others), (four[REPEAT], four[FACT], others)]

    def _request(self, example: Example, pairs: Pairs, near: list) -> None:
        message = example.messages[0]
        marks = {mark.label: mark for mark in message.marks}
        if not (mark := marks.get("forget") or marks.get("keep")):
            return
        request = self._sensed(message, mark)
        meant, missed = (
            [self._sensed(it) for it in each] for each in (example.meant, example.missed)
        )
        others = self._unrelated(example)
        pairs += [(request, it, 1) for it in meant * 2]
        pairs += [(request, it, 0) for it in [*missed, *self._some(others, 3)]]
        near += [(request, it, missed + others) for it in meant]

    def _fields(self, examples: Sequence[Example]) -> dict[str, Tensor]:
        options: Pairs = []
        wanted, tokens, inside = [], [], []
        for example in examples:
            encoded, states = self.read[message := example.messages[0]]
            own = self.heads.vectors(states[encoded.own])
            whole = self.heads.vectors(states[1:-1].mean(0))
            said = Sensed(whole, Wording.of(self.encoder.base, message.text), "")
            for field in example.fields:
                described = [self._sensed(it) for it in _descriptions(field)]
                for option, each in zip(field.options, described, strict=False):
                    named = replace(each, wording=Wording.of(self.encoder.base, option))
                    options.append((named, said, option in field.values))
                    options += [(named, it, 0) for it in self._some(self._unrelated(example), 1)]
                if not field.options:
                    wanted.append(described[0].vector.expand_as(own))
                    tokens.append(own)
                    inside.append(_inside(encoded, message, field))
        found = {}
        if options:
            found["option"] = _yes_or_no(*self._scores(self.heads.option, options))
        if tokens:
            targets = torch.cat(inside)
            scores = self.heads.value(torch.cat(wanted), torch.cat(tokens), targets[:, None][:, :0])
            found["value"] = _yes_or_no(scores, targets)
        return found

    def _unrelated(self, example: Example, topic: str = "") -> list[Sensed]:
        others = [it for source, it in self.statements if source is not example]
        return [it for it in others if it.topic != topic or topic not in NARROW_TOPICS]

    def _some(self, others: list[Sensed], count: int) -> list[Sensed]:
        return self.chance.sample(others, min(count, len(others)))

    def _scores(self, head: Pair, pairs: Pairs) -> tuple[Tensor, Tensor]:
        firsts, seconds, wanted = zip(*pairs, strict=True)
        shared = torch.tensor([overlap(a.wording, b.wording) for a, b, _ in pairs])
        vectors = (torch.stack([it.vector for it in side]) for side in (firsts, seconds))
        return head(*vectors, shared), torch.tensor(wanted).long()

    def _statements(self, example: Example) -> list[Sensed]:
        marked = [(it, mark) for it in example.messages for mark in it.marks]
        return [
            *(self._sensed(it, mark) for it, mark in marked if mark.label in labels.TOPICS),
            *(self._sensed(it) for it in example.missed),
        ]


def _nearness(anchor: Sensed, partner: Sensed, others: list[Sensed]) -> Tensor:
    rivals = torch.stack([it.vector for it in [partner, *others]])
    return -(rivals @ anchor.vector / TEMPERATURE).log_softmax(0)[0]


def _descriptions(field: Field) -> list[Message]:
    texts = [f"{field.description}: {it}" for it in field.options] or [field.description]
    return [Message("", text, ()) for text in texts]


def _inside(encoded: Encoded, message: Message, field: Field) -> Tensor:
    inside = torch.zeros(len(encoded.spans))
    for value in field.values:
        start = message.text.find(value)
        inside[encoded.tokens_in(start, start + len(value))] = 1
    return inside


def _yes_or_no(scores: Tensor, wanted: Tensor) -> Tensor:
    return functional.binary_cross_entropy_with_logits(scores[:, 0], wanted.float())
