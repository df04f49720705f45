"""What two texts share to the letter. Vectors blur names, numbers and word order."""

import math
import re
from dataclasses import dataclass
from itertools import pairwise

from apps.language.encoder import Base

FEATURES = 6
_NUMBER = re.compile(r"\d+")
_LONGEST = 600


@dataclass(frozen=True)
class Wording:
    # The vocabulary is sorted by frequency, so a piece's id says how rare it is.
    rarity: dict[int, float]
    neighbours: frozenset[tuple[int, int]]
    numbers: frozenset[str]

    @classmethod
    def of(cls, base: Base, text: str) -> "Wording":
        ids = base.tokens(text[:_LONGEST].casefold()).ids
        rarity = {it: max(0.1, math.log(it) - 5.5) for it in ids}
        return cls(rarity, frozenset(pairwise(ids)), frozenset(_NUMBER.findall(text)))

    def shared_with(self, other: "Wording") -> float:
        return sum(weight for piece, weight in self.rarity.items() if piece in other.rarity)

    def share_in(self, other: "Wording") -> float:
        return self.shared_with(other) / (sum(self.rarity.values()) or 1)


def overlap(first: Wording, second: Wording) -> list[float]:
    in_order = len(first.neighbours & second.neighbours)
    return [
        first.share_in(second),
        second.share_in(first),
        min(first.shared_with(second) / 10, 1.5),
        in_order / max(len(first.neighbours), len(second.neighbours), 1),
        float(bool(first.numbers and second.numbers - first.numbers)),
        float(bool(first.numbers & second.numbers)),
    ]
