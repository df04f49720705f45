"""What a statement is about, in a form that can be stored and compared."""

import re
from dataclasses import dataclass, field
from functools import cached_property

import numpy as np

from apps.language.encoder import Floats
from apps.language.reader import labels
from apps.language.reader.model import Window, model
from apps.language.sentences import CLAUSE_BREAK
from apps.language.terms import terms

_LONGEST, _MOST_CLAUSES = 1000, 4
_THE_USER = re.compile(r"^(?:the )?user(['’]s)?(?= )", re.I)


@dataclass(frozen=True)
class Sense:
    text: str
    topic: str
    changes: bool
    stored_vector: bytes = field(default=b"", compare=False, repr=False)
    in_passing: bool = False  # it was one remark of a long message

    def __bytes__(self) -> bytes:
        labelled = bytes([labels.TOPICS.index(self.topic), self.changes + 2 * self.in_passing])
        return model().tag + labelled + self.vector.astype("<f2").tobytes()

    @cached_property
    def vector(self) -> Floats:
        # Rounded as it is when stored, so that a decision is the same before and after.
        halves = self.stored_vector or model().vector(self.text).astype("<f2").tobytes()
        return np.frombuffer(halves, "<f2").astype(np.float32)

    @cached_property
    def clauses(self) -> list["Sense"]:
        """Of a text that has a few. One fact among several hardly moves the vector of the whole."""
        parts = [it for it in CLAUSE_BREAK.split(self.text) if len(terms(it)) > 1]
        has_a_few = 1 < len(parts) <= _MOST_CLAUSES
        return [Sense(it, self.topic, self.changes) for it in parts] if has_a_few else []


def sense(text: str, stored: bytes | None = None) -> Sense:
    """`stored` spares running the model, unless other weights made it."""
    tag, text = model().tag, _as_they_would_say(text)
    if stored and (packed := bytes(stored)).startswith(tag):
        topic, flags = packed[len(tag) : len(tag) + 2]
        vector = packed[len(tag) + 2 :]
        return Sense(text, labels.TOPICS[topic], bool(flags & 1), vector, bool(flags & 2))
    window = next(model().windows(text[:_LONGEST]), None) or next(model().windows("."))
    return sense_in(window, slice(None), text)


def _as_they_would_say(text: str) -> str:
    """People say "I live" and "where I live", and the model hardly ties "The user lives" to it."""
    return _THE_USER.sub(lambda named: "My" if named[1] else "I", text)


def sense_in(window: Window, tokens: slice, text: str) -> Sense:
    topic = labels.TOPICS[window.roles[tokens, labels.TOPIC_COLUMNS].sum(axis=0).argmax()]
    return Sense(text, topic, bool(window.flag("changes")[tokens].mean() > 0.5))
