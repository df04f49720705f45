"""Swaps words for their neighbours in the word table, which are mostly translations and synonyms.

Without it the model learns the examples by heart, and misses the same thing in other words.
"""

import random
from collections.abc import Iterable, Sequence

import torch
from torch.nn import functional

from apps.language.encoder import Base

VOCABULARY, NEIGHBOURS, LEAST_COSINE = 250_000, 10, 0.5
COMMONEST = 1200  # pieces, among which "my" lies next to "your"
_AT_ONCE = 500


class Synonyms:
    def __init__(self, base: Base, texts: Iterable[str], chance: random.Random) -> None:
        self.chance = chance
        self.near: dict[int, list[int]] = {}
        table = functional.normalize(torch.from_numpy(base.words(range(VOCABULARY))), dim=1)
        used = {it for text in texts for it in base.tokens(text).ids if COMMONEST < it < VOCABULARY}
        for ids in torch.tensor(sorted(used)).split(_AT_ONCE):
            cosines, nearest = (table[ids] @ table.T).topk(NEIGHBOURS + 1)
            for own, row, is_near in zip(ids, nearest, cosines >= LEAST_COSINE, strict=True):
                self.near[int(own)] = row[is_near].tolist()

    def swapped(self, ids: Sequence[int], share: float) -> list[int]:
        """In some texts no word is swapped, and in others twice the share."""
        share *= 2 * self.chance.random()
        drawn = (self.near.get(it) if self.chance.random() < share else None for it in ids)
        return [self.chance.choice(near or [it]) for it, near in zip(ids, drawn, strict=True)]
