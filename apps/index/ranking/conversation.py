"""Signals for messages, which often mean little without the turns around them."""

import numpy as np
from numpy.typing import NDArray

from apps.index.ranking import keywords
from apps.index.ranking.analysis import Trait
from apps.index.ranking.postings import Rows
from apps.index.ranking.signals import Signals, best_rows, share_of_best
from apps.index.ranking.vectors import Floats

REACH = 4
OFFSETS = np.arange(-REACH, REACH + 1)
BEFORE, CLOSE = slice(0, REACH), slice(REACH - 2, REACH + 3)
FADE = (0.75 ** np.abs(OFFSETS)).astype(np.float32)[:, None]
SMALLEST_SPREAD = 0.08  # of cosines: a few messages tell little about the real spread

Features = dict[str, NDArray[np.floating] | NDArray[np.bool_]]


class Conversation:
    """The candidates among a shelf's messages (`rows`), and the features of each.

    `window` and its like have a line for each offset and a column for each candidate.
    """

    def __init__(self, signals: Signals, count: int) -> None:
        self.signals, self.shelf, self.query = signals, signals.shelf, signals.query
        self.meaning = self._standardised_meaning()
        self.match = np.maximum((signals.keywords + signals.spelling) / 2 + self.meaning, 0)
        self.rows = self._candidates(count)
        window = self.shelf.around(self.rows, OFFSETS)
        self.present = (window >= 0) & signals.visible[window]
        self.window = np.where(self.present, window, -1)
        speaker, by_assistant = self.shelf["speaker"][window], signals.has(Trait.ASSISTANT, window)
        self.by_other = self.present & (
            (speaker != speaker[REACH]) | (by_assistant != by_assistant[REACH])
        )
        self.asked = (self.by_other & signals.has(Trait.ASKS, window))[BEFORE]
        self.held = signals.matches.table(self.window)

    def features(self) -> Features:
        return self._own() | self._neighbours() | self._thread() | self._form()

    def _standardised_meaning(self) -> Floats:
        signals = self.signals
        if not len(known := signals.meaning[signals.compared]):
            return signals.meaning
        spread = 4 * max(float(known.std()), SMALLEST_SPREAD)
        return (signals.meaning - known.mean()) / spread * signals.compared * signals.trust

    def _candidates(self, count: int) -> Rows:
        signals = self.signals
        if signals.matches.total <= count:
            return np.flatnonzero(signals.visible)
        rough = self.match + 0.7 * signals.date
        for speaker in self.query.speakers:
            rough += np.float32(0.4) * (self.shelf["speaker"] == speaker)
        leaders = best_rows(self.match, signals.visible, count // 8)
        near = self.shelf.around(leaders, OFFSETS[REACH - 1 : REACH + 3]).ravel()
        near = near[(near >= 0) & signals.visible[near]]
        return np.union1d(best_rows(rough, signals.visible, count), near)

    def _own(self) -> Features:
        rows, named = self.rows, self.query.speakers
        first_named = self.shelf["speaker"][rows] == (named[0] if named else -1)
        return {
            "keywords": self.signals.keywords[rows],
            "spelling": self.signals.spelling[rows],
            "meaning": self.meaning[rows],
            "speaker": first_named & (len(named) == 1),
            "speaker_on_self": first_named & self.signals.has(Trait.FIRST_PERSON, rows),
            "first_of_speakers": first_named & (len(named) > 1),
            "date": self.signals.date[rows],
            "date_in_text": self.signals.speaks_of_period(rows),
        }

    def _neighbours(self) -> Features:
        fade = self.present * FADE
        lent = self.match[self.window] * fade
        weights = self.signals.matches.weights
        shares = weights / max(float(weights.sum()), 1e-6)
        held = self.held
        return {
            "answers_match": (lent[BEFORE] * self.asked).max(axis=0),
            "follows_match": (lent * self.by_other)[BEFORE].max(axis=0),
            "continues_match": (lent * ~self.by_other)[BEFORE].max(axis=0),
            "precedes_match": (lent * self.by_other)[REACH:].max(axis=0),
            "keywords_close_by": shares @ held[:, CLOSE].max(axis=1),
            "keywords_around": shares @ held.max(axis=1),
            "meaning_around": (self.meaning[self.window] * fade).sum(axis=0) / fade.sum(axis=0),
            "raises_topic": shares @ (held[:, REACH] > held[:, BEFORE].max(axis=1)),
        }

    def _thread(self) -> Features:
        matches, group = self.signals.matches, self.shelf["group"]
        size, terms = len(self.shelf.groups), len(matches.weights)
        threads = group[self.rows]
        best = np.zeros(size, np.float32)
        np.maximum.at(best, threads, self.match[self.rows])
        cells = matches.term * size + group[matches.row]
        counts = np.bincount(cells, minlength=terms * size).reshape(terms, size)
        seen = int(np.count_nonzero(np.bincount(group, self.signals.visible)))
        rarity = keywords.rarity(np.count_nonzero(counts, axis=1), seen)
        counts = counts[:, threads]
        return {
            "thread_best": best[threads],
            "thread_keywords": share_of_best(rarity @ (counts / (counts + keywords.K1))),
        }

    def _form(self) -> Features:
        rows, query, has = self.rows, self.query, self.signals.has
        dated = self.shelf["first_day"][rows] > 0
        return {
            "tells_when": has(Trait.TELLS_TIME, rows) & query.asks_when,
            "gives_date": dated & query.asks_when,
            "gives_name": has(Trait.NAMES_SOMETHING, rows) & query.asks_name,
            "gives_number": has(Trait.HAS_NUMBER, rows) & query.asks_number,
            "dated": dated,
            "asks": has(Trait.ASKS, rows),
            "first_person": has(Trait.FIRST_PERSON, rows),
            "length": np.log1p(np.minimum(self.shelf["length"][rows], 40)) / 2,
            "opens_thread": 1 - self.present[BEFORE].mean(axis=0),
        }
