"""The built-in model: what in a message lasts, what it changes, and what it asks to forget."""

from apps.language.reader.clauses import Clause, Reading, in_play, question_in, read
from apps.language.reader.fields import Field, Filled, fill
from apps.language.reader.hints import hints
from apps.language.reader.model import Unavailable, is_ready, state, warm_up
from apps.language.reader.relations import Relation, bearing, relation
from apps.language.reader.requests import Request
from apps.language.reader.senses import Sense, sense
from apps.language.reader.sensitivity import sensitive_topic, topics_by_sentence
from apps.language.reader.targets import meant, word_likeness

__all__ = [
    "Clause",
    "Field",
    "Filled",
    "Reading",
    "Relation",
    "Request",
    "Sense",
    "Unavailable",
    "bearing",
    "fill",
    "hints",
    "in_play",
    "is_ready",
    "meant",
    "question_in",
    "read",
    "relation",
    "sense",
    "sensitive_topic",
    "state",
    "topics_by_sentence",
    "warm_up",
    "word_likeness",
]
