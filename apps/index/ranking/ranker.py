"""Order the items of one shelf for a query."""

from collections.abc import Collection, Mapping, Sequence
from enum import Enum
from typing import NamedTuple
from uuid import UUID

import numpy as np

from apps.index.ranking import choice, people, relevance, weights
from apps.index.ranking.analysis import Trait
from apps.index.ranking.conversation import BEFORE, FADE, REACH, Conversation, Features
from apps.index.ranking.postings import Rows
from apps.index.ranking.relevance import Bar
from apps.index.ranking.signals import Signals, best_rows
from apps.index.ranking.vectors import Floats

CANDIDATES = 160
SHORT_LINE_TERMS = 5


class Style(Enum):
    STATEMENTS = "statements"  # short and self-contained
    PASSAGES = "passages"
    CONVERSATION = "conversation"


_WEIGHTS = {
    Style.STATEMENTS: weights.STATEMENTS,
    Style.PASSAGES: weights.PASSAGES,
}
# With no vector to go by, an item needs one of these to be a result at all.
_CLUES = ("spelling", "keywords_close_by", "speaker")
_BARS = {
    Style.STATEMENTS: Bar(alone=0.17, rise=0.042, highest=0.38, company=0.75, personal=0.31),
    Style.PASSAGES: Bar(alone=0.18, rise=0.035, highest=0.45, company=0.9),
}


class Hit(NamedTuple):
    raw_id: bytes
    score: float  # 0 to 1, comparable between shelves
    why: Mapping[str, float]  # what each signal added to its rank
    company: Sequence[UUID] = ()  # the messages that a block must serve with it

    @property
    def id(self) -> UUID:
        return UUID(bytes=self.raw_id)


def rank(
    signals: Signals,
    style: Style,
    limit: int,
    *,
    only_relevant: bool = False,
    explain: bool = False,
    known: Collection[UUID] = (),
) -> list[Hit]:
    """With `only_relevant`, what a block should hold; `known` messages then count as relevant."""
    if not signals.matches.total:
        return []
    count, talk = max(CANDIDATES, limit), None
    if style is Style.CONVERSATION:
        talk = Conversation(signals, count, known)
        rows, features, relevant = talk.rows, talk.features(), _relevance_in(talk)
        weighting = weights.WITH_ASSISTANT
        if not talk.is_with_assistant:
            features, weighting = features | people.features(talk), weights.BETWEEN_PEOPLE
    else:
        rows, features, relevant = _texts(signals, count)
        weighting = _WEIGHTS[style]
    parts = np.array([features[name] for name in weighting], np.float32).T
    parts *= np.array(list(weighting.values()), np.float32)
    totals = parts.sum(axis=1)
    if talk and only_relevant:
        chosen = choice.choose(talk, totals, relevant, limit)
        kept = np.array([each.candidate for each in chosen], np.intp)
    else:
        if only_relevant:
            of_words = relevant - np.maximum(signals.meaning[rows], 0) * signals.understood[rows]
            kept = np.flatnonzero(_BARS[style].passed_by(relevant, signals, of_words))
        else:
            clues = [features[name] > 0 for name in _CLUES if name in features]
            kept = np.flatnonzero(np.any([relevant > 0, signals.compared[rows], *clues], axis=0))
        best_first = kept[np.lexsort((-signals.shelf["key"][rows[kept]], -totals[kept]))]
        chosen = [choice.Choice(each, []) for each in best_first[:limit].tolist()]
    # The ranker sets the order and relevance the scale: the nth hit gets the nth best relevance.
    scores = np.tanh(np.sort(relevant[kept])[::-1][:limit]).tolist()
    ids = signals.shelf["id"][rows[[each.candidate for each in chosen]]].tolist()
    return [
        Hit(
            item_id,
            score,
            _explain(weighting, parts[at], relevant[at]) if explain else {},
            signals.shelf.ids(np.array(company)) if company else (),
        )
        for item_id, (at, company), score in zip(ids, chosen, scores, strict=True)
    ]


def _texts(signals: Signals, count: int) -> tuple[Rows, Features, Floats]:
    meaning = signals.meaning * signals.trust
    rough = 2.5 * meaning + signals.keywords + (signals.spelling + signals.date) / 2
    rows = best_rows(rough, signals.visible, count)
    relevant = relevance.of(signals, rows, signals.matches.table(rows))
    features: Features = {
        "keywords": signals.keywords[rows],
        "spelling": signals.spelling[rows],
        "meaning": meaning[rows],
        "overall_match": relevant,
        "date": signals.date[rows],
        "date_in_text": signals.speaks_of_period(rows),
    }
    return rows, features, relevant


def _relevance_in(talk: Conversation) -> Floats:
    so_far = slice(REACH + 1)
    window = talk.window[so_far]
    around = relevance.of(talk.signals, window, talk.held[:, so_far]) * talk.present[so_far]
    # "Lisbon, last May" is as relevant as the question it answers, or the line it goes on from.
    is_fragment = ~talk.signals.has(Trait.ASKS | Trait.FIRST_PERSON, talk.rows)
    is_fragment &= talk.shelf["length"][talk.rows] <= SHORT_LINE_TERMS
    lends = talk.asked.copy()
    lends[-1] |= ~talk.by_other[REACH - 1] & is_fragment
    lent = (around[BEFORE] * talk.signals.focus[window[BEFORE]] * FADE[BEFORE] * lends).max(axis=0)
    return np.maximum(around[REACH], lent)


def _explain(names: Mapping[str, float], parts: Floats, relevant: float) -> dict[str, float]:
    added = {name: round(part, 3) for name, part in zip(names, parts.tolist(), strict=True)}
    return {"relevance": round(float(relevant), 3)} | {k: v for k, v in added.items() if v}
