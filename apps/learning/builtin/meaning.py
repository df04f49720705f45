"""Judgements by the embedding model. Each has a plain fallback for when there is none."""

from collections.abc import Callable, Sequence

import numpy as np
from numpy.typing import NDArray

from . import things
from .examples import GROUPS, MATTERS
from .lexicon import words
from .vocabulary import FAMILY, FEELINGS

Vectors = NDArray[np.float32]
Embed = Callable[[Sequence[str]], Vectors | None]

_PLAINLY = 0.06
_ON_A_MATTER = 0.58


class Meaning:
    def __init__(self, embed: Embed | None) -> None:
        self._embed = embed or (lambda _: None)
        self._examples: dict[str, Vectors] = {}

    def similarities(self, text: str, others: Sequence[str]) -> list[float]:
        vectors = self._embed([text, *others]) if others else None
        if vectors is None:
            return [0.0] * len(others)
        return [float(score) for score in np.asarray(vectors[1:]) @ vectors[0]]

    def _closeness(self, phrase: str, groups: Sequence[str]) -> list[float]:
        """To the two nearest examples of each group. Empty when there is no model."""
        vectors = self._embed([phrase])
        if vectors is None:
            return []
        for group in set(groups).difference(self._examples):
            examples = self._embed([" ".join(it.split()) for it in group.split(";")])
            if examples is None:
                return []
            self._examples[group] = np.asarray(examples)
        return [float(np.sort(self._examples[it] @ vectors[0])[-2:].mean()) for it in groups]

    def _nearer(self, phrase: str, wanted: str, rival: str, by: float = 0) -> bool | None:
        scores = self._closeness(phrase, [GROUPS[wanted], GROUPS[rival]])
        return scores[0] > scores[1] + by if scores else None

    def is_lasting(self, phrase: str) -> bool:
        lasts = things.lasts(phrase)
        if lasts is None:
            lasts = self._nearer(" ".join(words(phrase)[:5]), "lasting", "passing")
        return things.has_name(phrase) if lasts is None else lasts

    def is_equipment(self, name: str) -> bool:
        """Whether "my Kobo Libra" names a thing that they own, as "my Google Sheet" does not."""
        is_title = self._nearer(name, "title", "equipment", _PLAINLY)
        return things.lasts(name) is not False and is_title is False

    def is_place(self, name: str) -> bool:
        """Whether one moves house to this, as to Leeds, or moves one's work to it, as to Notion."""
        return self._nearer(name, "place", "product") is not False

    def is_job(self, title: str) -> bool:
        """A new job takes the place of the old one, and a new pastime does not."""
        return self._nearer(f"a {title}", "job", "pastime") is not False

    def is_role(self, phrase: str) -> bool:
        """Whether "I am a ..." says what someone is, and not how they feel about themselves."""
        head = things.head_noun(phrase)
        if head in FEELINGS:
            return False
        if head in FAMILY | {"one"} or head.endswith(
            ("-year", "er", "or", "ist", "ian", "ant", "ent", "man")
        ):
            return True
        return self._nearer(f"a {head}", "role", "mood") is not False

    def is_adviser(self, part: str) -> bool:
        """Whether an assistant given this part helps in earnest, as a tutor does and no pirate."""
        return bool(self._nearer(part, "adviser", "character"))

    def is_chatter(self, note: str) -> bool:
        """Whether it is a pleasantry, a maxim or a step of a task, in the grammar of a fact."""
        return bool(self._nearer(note, "chatter", "particular", _PLAINLY))

    def matter_of(self, note: str) -> str:
        """Such as "commute" for "Takes the bus". Empty for most notes."""
        scores = self._closeness(note, list(MATTERS.values()))
        best, matter = max(zip(scores, MATTERS, strict=False), default=(0.0, ""))
        return matter if best >= _ON_A_MATTER else ""
