"""Order the items of one shelf for a query."""

from collections.abc import Mapping
from enum import Enum
from typing import NamedTuple
from uuid import UUID

import numpy as np

from apps.index.ranking import relevance, weights
from apps.index.ranking.conversation import BEFORE, FADE, REACH, Conversation, Features
from apps.index.ranking.postings import Rows
from apps.index.ranking.relevance import Bar
from apps.index.ranking.signals import Signals, best_rows
from apps.index.ranking.vectors import Floats

CANDIDATES = 160


class Style(Enum):
    STATEMENTS = "statements"  # short and self-contained
    PASSAGES = "passages"
    CONVERSATION = "conversation"


_WEIGHTS = {
    Style.STATEMENTS: weights.STATEMENTS,
    Style.PASSAGES: weights.PASSAGES,
    Style.CONVERSATION: weights.CONVERSATION,
}
# With no vector to go by, an item needs one of these to be a result at all.
_CLUES = ("spelling", "keywords_close_by", "speaker")
_BARS = {
    Style.STATEMENTS: Bar(alone=0.16, rise=0.02, highest=0.32, company=0.9),
    Style.PASSAGES: Bar(alone=0.18, rise=0.035, highest=0.45, company=0.9),
    Style.CONVERSATION: Bar(alone=0.16, rise=0.035, highest=0.45, company=0.6),
}


class Hit(NamedTuple):
    raw_id: bytes
    score: float  # 0 to 1, comparable between shelves
    why: Mapping[str, float]  # what each signal added to its rank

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
) -> list[Hit]:
    if not signals.matches.total:
        return []
    count = max(CANDIDATES, limit)
    if style is Style.CONVERSATION:
        rows, features, relevant = _messages(signals, count)
    else:
        rows, features, relevant = _texts(signals, count)
    weighting = _WEIGHTS[style]
    parts = np.array([features[name] for name in weighting], np.float32).T
    parts *= np.array(list(weighting.values()), np.float32)
    if only_relevant:
        kept = _BARS[style].passed_by(relevant, signals.matches.total)
    else:
        clues = [features[name] > 0 for name in _CLUES if name in features]
        kept = np.any([relevant > 0, signals.compared[rows], *clues], axis=0)
    chosen = np.flatnonzero(kept)
    newest_first = -signals.shelf["key"][rows[chosen]]
    chosen = chosen[np.lexsort((newest_first, -parts[chosen].sum(axis=1)))][:limit]
    # The ranker sets the order and relevance the scale: the nth hit gets the nth best relevance.
    scores = np.tanh(np.sort(relevant[kept])[::-1][:limit]).tolist()
    ids = signals.shelf["id"][rows[chosen]].tolist()
    return [
        Hit(item_id, score, _explain(weighting, parts[at], relevant[at]) if explain else {})
        for item_id, score, at in zip(ids, scores, chosen, strict=True)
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


def _messages(signals: Signals, count: int) -> tuple[Rows, Features, Floats]:
    talk = Conversation(signals, count)
    around = relevance.of(signals, talk.window, talk.held)
    # "Lisbon, last May" is as relevant as the question it answers.
    answered = (around[BEFORE] * talk.asked * FADE[BEFORE]).max(axis=0)
    return talk.rows, talk.features(), np.maximum(around[REACH], answered)


def _explain(names: Mapping[str, float], parts: Floats, relevant: float) -> dict[str, float]:
    added = {name: round(part, 3) for name, part in zip(names, parts.tolist(), strict=True)}
    return {"relevance": round(float(relevant), 3)} | {k: v for k, v in added.items() if v}
