"""Lays out two texts for the model to read together, with what they plainly share."""

import re
from dataclasses import dataclass

import numpy as np

from apps.language.encoder import Base, Floats
from apps.language.encoder.base import END, START

SIDE_TOKENS = 64
HINTS, FEATURES = 4, 4
_NUMBER = re.compile(r"\d+")


@dataclass(frozen=True)
class Pair:
    ids: list[int]
    split: int  # where the second text begins
    # For each token: which side it is on, and whether it or one like it stands on the other.
    # Four layers would need far more examples to learn to look for that by themselves.
    hints: Floats
    features: Floats

    @classmethod
    def of(cls, base: Base, first: str, second: str) -> "Pair":
        sides = [base.tokens(it).ids[:SIDE_TOKENS] or [END] for it in (first, second)]
        words = [base.words(it) for it in sides]
        one, other = (it / np.linalg.norm(it, axis=1, keepdims=True) for it in words)
        alike, split = one @ other.T, len(one) + 3
        hints = np.zeros((split + len(other) + 1, HINTS), np.float32)
        hints[:split, 0] = hints[split:, 1] = 1
        hints[1 : split - 2, 2], hints[split:-1, 2] = alike.max(axis=1), alike.max(axis=0)
        hints[:, 3] = hints[:, 2] > 0.999
        before, after = numbers_in(first), numbers_in(second)
        features = [
            share_of(base, first, second),
            share_of(base, second, first),
            bool(before and after - before),
            bool(before & after),
        ]
        ids = [START, *sides[0], END, END, *sides[1], END]
        return cls(ids, split, hints, np.array(features, np.float32))


def share_of(base: Base, text: str, other: str) -> float:
    """How much of the text stands in the other, with rare pieces counting most."""
    own, there = (set(base.tokens(it.casefold()).ids) for it in (text, other))
    return float(rarity([*own & there]).sum() / (rarity([*own]).sum() or 1))


def rarity(ids: list[int]) -> Floats:
    """The vocabulary is sorted by frequency, so a piece's id says how rare it is."""
    return np.maximum(0.1, np.log(np.array(ids, np.float32)) - 5.5)


def numbers_in(text: str) -> set[str]:
    return set(_NUMBER.findall(text))
