"""Signals for messages, which often mean little without the turns around them."""

from collections.abc import Collection
from uuid import UUID

import numpy as np
from numpy.typing import NDArray

from apps.index.ranking.analysis import Trait
from apps.index.ranking.postings import Rows
from apps.index.ranking.signals import Signals, best_rows
from apps.index.ranking.vectors import Floats

REACH = 4
OFFSETS = np.arange(-REACH, REACH + 1)
BEFORE, CLOSE = slice(0, REACH), slice(REACH - 2, REACH + 3)
FADE = (0.75 ** np.abs(OFFSETS)).astype(np.float32)[:, None]
SMALLEST_SPREAD = 0.08  # of cosines: a few messages tell little about the real spread

Features = dict[str, NDArray[np.floating] | NDArray[np.bool_]]


class Conversation:
    """The candidates among a shelf's messages (`rows`), and the features of each.

    `known` names messages that count as relevant, however they match.

    `window` and its like have a line for each offset and a column for each candidate.
    """

    def __init__(self, signals: Signals, count: int, known: Collection[UUID] = ()) -> None:
        self.signals, self.shelf, self.query = signals, signals.shelf, signals.query
        cosines = signals.meaning[signals.compared]
        self._spread = 4 * max(float(cosines.std()) if len(cosines) else 0, SMALLEST_SPREAD)
        above_usual = signals.meaning - (cosines.mean() if len(cosines) else 0)
        self.meaning = above_usual / self._spread * signals.compared * signals.trust
        self.match = np.maximum((signals.keywords + signals.spelling) / 2 + self.meaning, 0)
        is_known = (
            self.shelf.among(known) & signals.visible if known else np.zeros_like(signals.visible)
        )
        self.rows = self._candidates(count, np.flatnonzero(is_known))
        self.is_known = is_known[self.rows]
        window = self.shelf.around(self.rows, OFFSETS)
        self.present = (window >= 0) & signals.visible[window]
        self.window = np.where(self.present, window, -1)
        speaker, by_assistant = self.shelf["speaker"][window], signals.has(Trait.ASSISTANT, window)
        self.by_other = self.present & (
            (speaker != speaker[REACH]) | (by_assistant != by_assistant[REACH])
        )
        self.asked = (self.by_other & signals.has(Trait.ASKS, window))[BEFORE]
        self.held = signals.matches.table(self.window)
        self.by_assistant = by_assistant[REACH]
        self.stands_alone = signals.has(Trait.FIRST_PERSON, self.rows) & ~self.asked[-1]
        self.is_with_assistant = bool((by_assistant & self.present).any())
        self.small_talk = signals.small_talk(self.rows)
        self.thread_best = self._thread_best()
        self._shares = signals.matches.shares

    def features(self) -> Features:
        return self._own() | self._neighbours() | self._form() | self._voice()

    def _candidates(self, count: int, known: Rows) -> Rows:
        signals = self.signals
        if signals.matches.total <= count:
            return np.flatnonzero(signals.visible)
        rough = self.match + 0.7 * signals.date
        if not self.query.asks_of_assistant:
            rough -= np.float32(0.4) * signals.has(Trait.ASSISTANT, slice(None))
        for speaker in self.query.speakers:
            rough += np.float32(0.4) * (self.shelf["speaker"] == speaker)
        leaders = best_rows(self.match, signals.visible, count // 8)
        leaders = np.concatenate([leaders, known])
        near = self.shelf.around(leaders, OFFSETS[REACH - 1 : REACH + 3]).ravel()
        is_candidate = np.zeros_like(signals.visible)
        is_candidate[near[near >= 0]] = True
        is_candidate[best_rows(rough, signals.visible, count)] = True
        return np.flatnonzero(is_candidate & signals.visible)

    def _own(self) -> Features:
        rows, named = self.rows, self.query.speakers
        first_named = self.shelf["speaker"][rows] == (named[0] if named else -1)
        return {
            "keywords": self.signals.keywords[rows],
            "spelling": self.signals.spelling[rows],
            "meaning": self.meaning[rows],
            "best_sentence": self.signals.gain_of_best_sentence(rows) / self._spread,
            "speaker": first_named & (len(named) == 1),
            "speaker_on_self": first_named & self.signals.has(Trait.FIRST_PERSON, rows),
            "first_of_speakers": first_named & (len(named) > 1),
            "date": self.signals.date[rows],
            "date_in_text": self.signals.speaks_of_period(rows),
        }

    def _neighbours(self) -> Features:
        fade = self.present * FADE
        lent = self.match[self.window] * fade
        shares, held = self._shares, self.held * self.signals.focus[self.window]
        return {
            "answers_match": (lent[BEFORE] * self.asked).max(axis=0),
            "continues_match": (lent * ~self.by_other)[BEFORE].max(axis=0),
            "keywords_close_by": shares @ held[:, CLOSE].max(axis=1),
            "meaning_around": (self.meaning[self.window] * fade).sum(axis=0) / fade.sum(axis=0),
            "raises_topic": shares @ np.maximum(held[:, REACH] - held[:, BEFORE].max(axis=1), 0),
            "thread_best": self.thread_best,
        }

    def _thread_best(self) -> Floats:
        threads = self.shelf["group"][self.rows]
        best = np.zeros(len(self.shelf.groups), np.float32)
        np.maximum.at(best, threads, self.match[self.rows])
        return best[threads]

    def _voice(self) -> Features:
        return {
            "assistant": self.by_assistant & (not self.query.asks_of_assistant),
            "small_talk": np.maximum(self.small_talk - 0.3, 0),
        }

    def only_assistant(self) -> Floats:
        """The share of the query that a reply holds, and that no user has ever said."""
        matches = self.signals.matches
        by_users = matches.term[~self.signals.has(Trait.ASSISTANT, matches.row)]
        unsaid = np.bincount(by_users, minlength=len(matches.weights)) == 0
        return (self._shares * unsaid) @ self.held[:, REACH]

    def _form(self) -> Features:
        rows, query, has = self.rows, self.query, self.signals.has
        return {
            "tells_when": has(Trait.TELLS_TIME, rows) & query.asks_when,
            "gives_name": has(Trait.NAMES_SOMETHING, rows) & query.asks_name,
            "gives_number": has(Trait.HAS_NUMBER, rows) & query.asks_number,
            "asks": has(Trait.ASKS, rows),
            "length": np.log(np.clip(self.shelf["length"][rows], 12, 48) / 12),
            "opens_thread": 1 - self.present[BEFORE].mean(axis=0),
        }
