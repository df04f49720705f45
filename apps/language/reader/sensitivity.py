"""Recognises talk of someone's health, religion, sexuality or politics.

Allergies, diets and access needs are ordinary, and so is working in one of these fields.
"""

import numpy as np

from apps.language.encoder import Floats
from apps.language.reader import labels
from apps.language.reader.model import model
from apps.language.sentences import sentence_spans

SENSITIVE = 0.5  # how sure the model must be
_TELLING_TOKENS = 4


def sensitive_sentences(text: str) -> list[tuple[int, int, str]]:
    """The start, end and topic of each sensitive sentence."""
    windows = list(model().windows(text))
    if not windows:
        return []
    ends = np.array([end for window in windows for _, end in window.spans])
    chances = np.vstack([window.sensitive for window in windows])
    return [
        (start, end, topic)
        for start, end in sentence_spans(text)
        if (topic := topic_among(chances[slice(*ends.searchsorted([start, end], "right"))]))
    ]


def topic_among(chances: Floats) -> str:
    """The topic of a run of tokens, going by its most telling ones."""
    telling = chances[np.argsort(chances[:, 0])[:_TELLING_TOKENS]]
    if not len(telling) or 1 - telling[:, 0].mean() < SENSITIVE:
        return ""
    return labels.SENSITIVE[1 + telling[:, 1:].sum(axis=0).argmax()]
