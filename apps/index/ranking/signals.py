"""How well each row of a shelf matches a query, by words, by meaning and by date."""

import numpy as np

from apps.index.embedding.base import Embedder
from apps.index.embedding.landmarks import Landmarks
from apps.index.ranking import keywords, sentences
from apps.index.ranking.analysis import Trait
from apps.index.ranking.keywords import Mask
from apps.index.ranking.postings import Rows
from apps.index.ranking.query import Query
from apps.index.ranking.shelf import Shelf
from apps.index.ranking.vectors import Floats, Halves, Packed
from apps.language.terms import prefixes

# How much an English model's opinion of another language counts: enough to break ties.
FOREIGN_TRUST = 0.25
STRAY_SHARE = 0.05  # slang and names make so much of an English chat look foreign
TELLING_WORDS = 4  # both models read a shorter query, whatever its language
PERSONAL_BY_WORDS = 0.7  # a query that says "my", or names a speaker
DAYS_OF_HINDSIGHT = 7
FAR_DAYS = 60
SAMPLE_STEP = 32
SHORT_REPLY_TERMS = 20
SMALL_TALK_TERMS = 4


class Meaning:
    """A query as a model sees it."""

    def __init__(self, vector: Floats, model: Embedder) -> None:
        self.vector, self.model = Packed.of(vector[None]), model
        self.personal = model.landmarks.how_personal(self.vector)


class Signals:
    """Arrays with one value for each row of the shelf, 0 for those not `visible`."""

    def __init__(self, shelf: Shelf, query: Query, meaning: Meaning | None, visible: Mask) -> None:
        self.shelf, self.query, self.visible = shelf, query, visible
        self._landmarks: Landmarks | None = None
        self._vector: Packed | None = None
        self.matches = keywords.match(shelf, query.terms, visible)
        self.focus = self._focus()
        self.keywords = share_of_best(self.matches.scores() * self.focus)
        loose = keywords.match(shelf, sorted(set(prefixes(query.terms))), visible)
        self.spelling = share_of_best(loose.scores() * self.focus)
        self.date = self._sent_in_period()
        self.compared: Mask = np.zeros(shelf.size, np.bool_)
        self.understood = self.compared  # where the model's word is worth taking
        self.meaning = np.zeros(shelf.size, np.float32)
        self.trust: Floats | float = 1.0
        self.personal = 0.5  # how far the query is about the asker
        if meaning is not None:
            self.compare(meaning)

    def is_of(self, shelf: Shelf, visible: Mask) -> bool:
        return shelf is self.shelf and np.array_equal(visible, self.visible)

    def has(self, trait: Trait, rows: Rows | slice) -> Mask:
        return (self.shelf["traits"][rows] & int(trait)) > 0

    def likeness(self, rows: Rows, others: Rows) -> Floats:
        """How near in meaning each row is to each of the others; 0 where a vector is missing."""
        return self._likeness(rows, self.shelf.vectors(others)) * self.understood[others]

    def small_talk(self, rows: Rows) -> Floats:
        """How near each row is to "ok thx" and its like."""
        near = np.zeros(len(rows), np.float32)
        short = np.flatnonzero(self.shelf["length"][rows] <= SMALL_TALK_TERMS)
        if self._landmarks and len(short):
            near[short] = self._likeness(rows[short], self._landmarks.small_talk).max(axis=1)
        return near

    def gain_of_best_sentence(self, rows: Rows) -> Floats:
        """How much nearer to the query each row's best sentence is than the row as a whole."""
        gain, shelf = np.zeros(len(rows), np.float32), self.shelf
        divided = np.flatnonzero(shelf["sentence_count"][rows])
        if self._vector and len(divided) and self._vector.halves[0] != Halves.MULTILINGUAL:
            rows, english = rows[divided], self._vector.codes[0, -sentences.DIMENSIONS :]
            counts = shelf["sentence_count"][rows].astype(np.intp)
            best = shelf.sentences.nearest(english, shelf["first_sentence"][rows], counts)
            wholes = shelf["vector"].take(rows, axis=0)[:, -sentences.DIMENSIONS :]
            gain[divided] = best - sentences.cosines(english, wholes)
        return gain

    def _likeness(self, rows: Rows, vectors: Packed) -> Floats:
        noise = self._landmarks.noise if self._landmarks else 0
        cosine = self.shelf.vectors(rows).cosines(vectors)
        return np.maximum(cosine - noise, 0) / (1 - noise) * self.understood[rows, None]

    def _focus(self) -> Floats:
        """What a word counts for in each row. A page from the assistant holds every word."""
        focus = np.ones(self.shelf.size, np.float32)
        replies = np.flatnonzero(self.has(Trait.ASSISTANT, slice(None)))
        terms = np.maximum(self.shelf["length"][replies], SHORT_REPLY_TERMS)
        focus[replies] = (SHORT_REPLY_TERMS / terms) ** 0.25
        return focus

    def compare(self, meaning: Meaning) -> None:
        self._landmarks, self._vector = meaning.model.landmarks, meaning.vector
        self.compared = self.understood = self.visible & self.shelf["has_vector"]
        cosine = self._cosines(meaning.vector)
        noise = meaning.model.landmarks.noise
        self.meaning = (cosine - noise) / (1 - noise) * self.compared
        is_named = self.query.asks_of_self or self.query.speakers
        self.personal = max(meaning.personal, PERSONAL_BY_WORDS * bool(is_named))
        if meaning.model.english_only:
            foreign = self.has(Trait.FOREIGN, slice(None)) | self.query.foreign
            self.understood = self.compared & ~foreign
            self.trust = 1 - foreign * np.float32(1 - FOREIGN_TRUST)

    def _cosines(self, vector: Packed) -> Floats:
        """The English model ranks English best alone, and a few stray lines do not change that."""
        shelf = self.shelf
        is_english = not self.query.foreign and len(self.query.text.split()) >= TELLING_WORDS
        if is_english and vector.halves[0] == Halves.BOTH and not shelf.is_all_english:
            stray = np.flatnonzero((shelf["halves"] == Halves.MULTILINGUAL) & self.compared)
            if 0 < len(stray) <= STRAY_SHARE * self.matches.total:
                cosine = vector.english().cosines(shelf.vectors())[0]
                cosine[stray] = vector.cosines(shelf.vectors(stray))[0]
                return cosine
        return vector.cosines(shelf.vectors())[0]

    def _sent_in_period(self) -> Floats:
        """1 within the period that the query names. Events are told after more than before."""
        if not self.query.period:
            return np.zeros(self.shelf.size, np.float32)
        first, last = self.query.period
        day = self.shelf["day"]
        gap = 3 * np.maximum(first - day, 0) + np.maximum(day - last, 0)
        return np.exp(gap.astype(np.float32) / -DAYS_OF_HINDSIGHT) * (
            self.visible & (gap < FAR_DAYS)
        )

    def speaks_of_period(self, rows: Rows) -> Floats:
        """Whether the text names a time in the query's period; less so when it is vaguer."""
        if not self.query.period:
            return np.zeros(len(rows), np.float32)
        first, last = self.query.period
        start, end = self.shelf["first_day"][rows], self.shelf["last_day"][rows]
        overlaps = (start <= last + 1) & (end >= first - 1)
        return overlaps * np.minimum(1, (last - first + 7) / (end - start + 1), dtype=np.float32)


def share_of_best(scores: Floats) -> Floats:
    return scores / max(float(scores.max(initial=0)), 1e-6)


def best_rows(scores: Floats, among: Mask, count: int) -> Rows:
    """Up to `count` rows of `among` with the highest scores, in shelf order."""
    sample = scores[::SAMPLE_STEP][among[::SAMPLE_STEP]]
    if len(sample) > count:  # the best of all are no worse than the best of a sample
        among = among & (scores >= np.partition(sample, -count)[-count])
    rows = np.flatnonzero(among)
    if len(rows) <= count:
        return rows
    return np.sort(rows[np.argpartition(-scores[rows], count)[:count]])
