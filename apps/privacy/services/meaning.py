"""Finds the assistant's sentences that say a fact in other words."""

from functools import cache, cached_property
from uuid import UUID

import numpy as np

from apps.conversations import indexing
from apps.index import embedding
from apps.index.selectors import similar
from apps.language import reader
from apps.language.sentences import sentence_spans
from apps.privacy.redaction import Fact, clauses_of, is_about_the_reader
from apps.workspaces.models import Subject

# From 0, which is what the model gives unrelated texts, to 1.
ALONE = 0.45  # with nothing else to go by
SUPPORTED = 0.3  # for a sentence that shares a word with the fact, answers it or speaks of the user
SHARE_WITHOUT_A_MODEL = 0.4

MOST_CLAUSES = 400  # each is embedded while the user is locked
MOST_CLAUSES_OF_A_MESSAGE = 60
MOST_PERSONAL, MOST_OTHERS = 16, 8  # clauses of a later reply that share no word with the fact
MOST_WORDINGS = LATEST = 10
LONGEST_CLAUSE = 300

_Clause = tuple[str, str]  # its sentence, and itself


class Meaning:
    def __init__(self, subject: Subject, fact: Fact) -> None:
        self._subject, self._fact, self._budget = subject, fact, MOST_CLAUSES
        self._wordings = [each.text for each in fact.statements[:MOST_WORDINGS]]
        self._has_key = cache(fact.has_key)  # asked for each clause of a sentence

    @cached_property
    def likely_messages(self) -> set[UUID]:
        """Those that the index finds nearest, and the latest, which may have no vector yet."""
        if self._vectors is None:
            return set()
        hits = (similar(self._subject.id, indexing.KIND, wording) for wording in self._wordings)
        latest = self._subject.messages.order_by("-at").values_list("id", flat=True)[:LATEST]
        return {*latest, *(hit.id for found in hits for hit in found)}

    def repeats(self, reply: str) -> set[str]:
        """The sentences of any later reply that say the fact back."""
        fact, nearness = self._fact, self._nearness(self._suspects(reply))
        return {
            sentence
            for sentence in _sentences(reply)
            if fact.is_named(sentence)
            or (sentence in nearness and nearness[sentence] > self._nearness_needed(sentence))
            or (
                sentence not in nearness
                and self._has_key(sentence)
                and fact.share_in(sentence) >= SHARE_WITHOUT_A_MODEL
            )
        }

    def answers(self, reply: str, rest_of_message: str) -> set[str]:
        """The sentences of a direct reply that concern the fact, and not what else was said."""
        nearness = self._nearness(_clauses(reply), rest_of_message)
        near = {it for it, at in nearness.items() if at > SUPPORTED}
        return near | set(filter(self._fact.is_touched, _sentences(reply)))

    def _suspects(self, reply: str) -> list[_Clause]:
        """A reply may be pages long, so the clauses whose words come nearest are embedded."""
        if self._vectors is None or self._budget <= 0:
            return []
        clauses = _clauses(reply)
        try:
            likeness = reader.word_likeness(" ".join(self._wordings))
        except reader.Unavailable:
            return clauses
        keyed, personal, others = [], [], []
        for pair in sorted(clauses, key=lambda it: -likeness(it[1])):
            if self._has_key(pair[0]):
                keyed.append(pair)
            elif is_about_the_reader(pair[0]):
                personal.append(pair)
            else:
                others.append(pair)
        return keyed + personal[:MOST_PERSONAL] + others[:MOST_OTHERS]

    def _nearness_needed(self, sentence: str) -> float:
        return SUPPORTED if self._has_key(sentence) or is_about_the_reader(sentence) else ALONE

    @cached_property
    def _vectors(self) -> embedding.Vectors | None:
        is_on = self._wordings and self._subject.agent.semantic_search
        return embedding.embed(self._wordings) if is_on else None

    def _nearness(self, pairs: list[_Clause], rival: str = "") -> dict[str, float]:
        """By sentence, that of its nearest clause; 0 for one that is nearer to the rival."""
        if self._vectors is None or self._budget <= 0:
            return {}
        pairs = pairs[:MOST_CLAUSES_OF_A_MESSAGE]
        self._budget -= len(pairs)
        vectors = embedding.embed([rival or ".", *(it[:LONGEST_CLAUSE] for _, it in pairs)])
        if vectors is None or not (model := embedding.model()):
            return {}
        cosines = (vectors[1:] @ self._vectors.T).max(axis=1)
        if rival:
            cosines = np.where(cosines > vectors[1:] @ vectors[0], cosines, 0)
        found: dict[str, float] = {}
        for (sentence, clause), cosine in zip(pairs, cosines, strict=True):
            stays = self._fact.is_about_what_stays(clause)
            noise = model.landmarks.noise
            nearness = 0 if stays else float(cosine - noise) / (1 - noise)
            found[sentence] = max(found.get(sentence, 0), nearness)
        return found


def _clauses(text: str) -> list[_Clause]:
    return [(it, clause) for it in _sentences(text) for clause in clauses_of(it)]


def _sentences(text: str) -> list[str]:
    return [text[start:end] for start, end in sentence_spans(text)]
