"""Whether an item bears on a query at all: a measure that does not depend on its rivals.

A ranking always has a first place, even among two unrelated notes. This scale lets the context
block leave those out, and lets results of different kinds be merged.
"""

import math
from dataclasses import dataclass

import numpy as np

from apps.index.ranking import keywords
from apps.index.ranking.postings import Rows
from apps.index.ranking.signals import Signals
from apps.index.ranking.vectors import Floats
from apps.language.lexicon import VAGUE_WORDS
from apps.language.terms import stem

# Rarity is judged as if there were this many more items, none with the term.
IMAGINED_ITEMS = 20
# Matching this many rare terms is a full match, however long the query.
FULL_MATCH_TERMS = 4
VAGUE_WEIGHT = 0.15
SHARE_OF_BEST = 0.65  # beside a good match, a lowered bar rises again
DATE_WEIGHT = 0.2
WORDS_ALONE = 1.3  # what shared words count for when no vector can add to them

_VAGUE_TERMS = frozenset(map(stem, VAGUE_WORDS))


@dataclass(frozen=True, slots=True)
class Bar:
    """The relevance that an item must reach. It rises with the number of items searched,
    because the best of many unrelated items scores higher than the best of few."""

    alone: float
    rise: float
    highest: float
    # Once one item has cleared the bar the topic is known to be there, and others need this share.
    company: float
    # The share that is left of it for a query about the asker, which memory is there to answer.
    personal: float = 1.0

    def full(self, signals: Signals) -> float:
        return min(self.alone + self.rise * math.log(max(signals.matches.total, 1)), self.highest)

    def passed_by(
        self, relevance: Floats, signals: Signals, of_words: Floats | float = 0.0
    ) -> keywords.Mask:
        """`of_words` is the part that shared words gave, for which the bar is not lowered."""
        full = self.full(signals)
        share = 1 - (1 - self.personal) * signals.personal
        eased = relevance - (1 - share**2) * of_words
        best = float(eased.max(initial=0))
        if best < full * share and relevance.max(initial=0) < full:
            return np.zeros(len(relevance), np.bool_)
        lowered = max(full * share * self.company, best * SHARE_OF_BEST)
        return (eased >= lowered) | (relevance >= full * self.company)


def of(signals: Signals, rows: Rows, held: Floats) -> Floats:
    """The relevance of `rows`, from 0 to about 1.5. `held` is their `Matches.table`."""
    matches, total = signals.matches, signals.matches.total + IMAGINED_ITEMS
    vague = np.array([term in _VAGUE_TERMS for term in signals.query.terms], np.bool_)
    weights = keywords.rarity(matches.frequencies, total) * np.where(vague, VAGUE_WEIGHT, 1)
    rarest = float(keywords.rarity(1, total))
    full = min(float(weights.sum()), FULL_MATCH_TERMS * rarest)
    words = (weights / max(full, 1e-6)).astype(np.float32) @ held.reshape(len(weights), rows.size)
    words = np.minimum(words, 1).reshape(rows.shape)
    both = np.maximum(signals.meaning[rows], 0) + words / 2
    text = np.where(signals.understood[rows], both, words * WORDS_ALONE)
    return (text + DATE_WEIGHT * signals.date[rows]).astype(np.float32)
