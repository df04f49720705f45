"""Recognises talk of someone's health, religion, sexuality or politics.

Allergies, diets and access needs are ordinary, and so is working in one of these fields. The
built-in model finds what is said obliquely. Keywords find the many names that it was never shown,
and stand alone in the depths of a long text and while it cannot be loaded.
"""

import re
from collections.abc import Sequence
from contextlib import suppress
from itertools import groupby
from operator import itemgetter

import numpy as np

from apps.language.encoder import Floats
from apps.language.reader import labels
from apps.language.reader.model import Unavailable, Window, model
from apps.language.sensitive import topic_by_words
from apps.language.sentences import sentence_spans

SURE, ONLY_A_JOB = 0.7, 0.5
MOST_WINDOWS = 24
_TELLING_TOKENS = 4
# A name or a kind of place only: the model may read on past the job, over a condition it never saw.
_WORKPLACE = re.compile(
    r"\b(?:at|for|beim?|chez|presso|bij|hos|di|para|pour) (?:(?:the|an?|der|la|le) )?"
    r"(?:(?:(?!With |And )[A-Z][a-z][\w'’-]*(?: of| the){0,2}(?: |$|\b)){2,6}"
    r"|(?:(?!with |and |i )[\w'’]+ ){0,3}?(?i:hospi(?:ce|tal)|clinic|cent(?:re|er)|charity|school"
    r"|college|university|ward|unit|lab|monastery|diocese|offices?|trust|foundation)\b)"
)


def sensitive_topic(text: str) -> str | None:
    """One of "health", "religion", "sexuality" and "politics", or None for ordinary text."""
    return next(filter(None, topics_by_sentence(text)), None)


def topics_by_sentence(text: str, *, opening_only: bool = False) -> list[str]:
    """For each sentence, its topic or ""."""
    windows: list[Window] = []
    with suppress(Unavailable):
        windows += model().windows(text, most=1 if opening_only else MOST_WINDOWS)
    ends = np.array([end for window in windows for _, end in window.spans], int)
    chances = np.vstack([np.empty((0, len(labels.SENSITIVE))), *(it.sensitive for it in windows)])
    text = without_workplaces(text, windows)
    return [
        topic_of(text[start:end], chances[slice(*ends.searchsorted([start, end], "right"))])
        for start, end in sentence_spans(text)
    ]


def topic_of(words: str, chances: Floats) -> str:
    """By the most telling of the words' tokens."""
    if (named := topic_by_words(words)) or not len(chances):
        return named or ""
    telling = chances[np.argsort(chances[:, 0])[:_TELLING_TOKENS]].mean(axis=0)
    if 1 - telling[0] >= SURE:
        return labels.SENSITIVE[1 + telling[1:].argmax()]
    return ""


def without_workplaces(text: str, windows: Sequence[Window]) -> str:
    """In what is surely a job, such as "porter at the hospice", the place tells nothing private."""
    for window in windows:
        is_job = window.roles[:, labels.ROLES.index("work")] * window.sensitive[:, 0] >= ONLY_A_JOB
        for is_inside, tokens in groupby(zip(is_job, window.spans, strict=True), itemgetter(0)):
            if is_inside:
                spans = [span for _, span in tokens]
                for place in _WORKPLACE.finditer(text, spans[0][0], spans[-1][1]):
                    text = text[: place.start()] + "x" * len(place[0]) + text[place.end() :]
    return text
