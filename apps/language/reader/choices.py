"""Finds which of a field's options a sentence gives, or whether it says yes or no."""

import re
from collections.abc import Sequence
from functools import lru_cache

import numpy as np

from apps.language.encoder import Floats
from apps.language.reader import labels
from apps.language.reader.model import model
from apps.language.reader.pairs import SIDE_TOKENS, Pair

# How sure the model must be.
AFFIRMS, NAMES, IMPLIES, MARGIN = 0.7, 0.55, 0.8, 0.3
MOST_OPTIONS = 6  # each takes a pass, so of more, the nearest in meaning are tried


def truth(meaning: str, said: str) -> bool | None:
    chances = model().of_fields.judge("truth", Pair.of(model().base, meaning, said))[0]
    answer = labels.TRUTHS[chances.argmax()]
    return answer == "yes" if answer and chances.max() >= AFFIRMS else None


def option(meaning: str, options: Sequence[str], lead: str, words: str) -> str | None:
    """`lead` is the question that the words answer."""
    said = lead + words
    if {it.casefold() for it in options} == {"yes", "no"}:
        answer = {True: "yes", False: "no", None: ""}[truth(meaning, said)]
        return next((it for it in options if it.casefold() == answer), None)
    named = [
        (it, found.span()) for it in options for found in _as_a_word(it).finditer(said, len(lead))
    ]
    unnamed = [it for it in options if it not in dict(named)]
    return (named and _named(meaning, named, said)) or _implied(meaning, unnamed, said)


def nearest(descriptions: Sequence[str], said: str, most: int) -> Sequence[int]:
    if len(descriptions) <= most:
        return range(len(descriptions))
    vector = model().vector(said)
    return np.argsort([-vector_of(it) @ vector for it in descriptions])[:most].tolist()


@lru_cache(maxsize=2048)
def vector_of(description: str) -> Floats:
    return model().vector(description)


def _as_a_word(name: str) -> re.Pattern[str]:
    """The size "M" does not stand in "I'm"."""
    return re.compile(rf"(?<![\w'’]){re.escape(name)}(?![\w'’])", re.I)


def _named(meaning: str, named: Sequence[tuple[str, tuple[int, int]]], said: str) -> str | None:
    """An option's word may stand there as one that was left, or as someone else's."""
    (_, is_given), inside = model().of_fields.judge("value", Pair.of(model().base, meaning, said))
    starts, ends = np.array(model().base.tokens(said).spans[:SIDE_TOKENS]).T
    chances: dict[str, float] = {}
    for name, (start, end) in named:
        is_part = any(a <= start and end <= b and b - a > end - start for _, (a, b) in named)
        chance = is_given * inside[(starts < end) & (ends > start)].max(initial=0) * (not is_part)
        chances[name] = max(chances.get(name, 0), float(chance))
    return _clear_winner(chances, NAMES)


def _implied(meaning: str, options: Sequence[str], said: str) -> str | None:
    chances = {}
    for place in nearest(options, said, MOST_OPTIONS):
        pair = Pair.of(model().base, f"{meaning}: {options[place]}", said)
        chances[options[place]] = float(model().of_fields.judge("option", pair)[0][1])
    return _clear_winner(chances, IMPLIES)


def _clear_winner(chances: dict[str, float], bar: float) -> str | None:
    best, second = sorted([*chances.values(), 0.0, 0.0], reverse=True)[:2]
    is_clear = best >= bar and best - second >= MARGIN
    return max(chances, key=chances.__getitem__) if is_clear else None
