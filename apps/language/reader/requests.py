"""Finds a request to forget among a window's tokens."""

import re
from dataclasses import dataclass
from itertools import pairwise
from typing import Literal, cast

import numpy as np

from apps.language.encoder import Floats
from apps.language.negation import speaks_of_erasing
from apps.language.reader import labels, runs
from apps.language.reader.model import Window, model
from apps.language.reader.senses import Sense, sense_in

Scope = Literal["facts", "last", "thread", "all"]

# How sure the model must be.
ASKS, ASKS_WITHOUT_A_WORD, ASKS_FOR_MUCH = 0.55, 0.9, 0.6
BELONGS, BELONGS_TO_LAST, SPARES = 0.25, 0.6, 0.3
_TELLING_TOKENS = 4
_ASKS_WHAT_HAPPENED = re.compile(r"(?:did|have|why (?:do|did|have|are)) (?:you|u)\b[^,;.!]*", re.I)
_FORETELLS = re.compile(
    r"\b(?:(?:you|u)(?:['’]ll| will| might| may)|makes? (?:you|u)) forget", re.I
)
_NARROWEST_FIRST = list(labels.REQUESTS.values())


@dataclass(frozen=True)
class Request:
    scope: Scope
    quote: str
    keep: str
    sense: Sense
    kept: Sense | None
    around: Sense | None = None  # the request with the words before it, which may name its object


def request_in(text: str, window: Window, costs: Floats, real: Floats) -> Request | None:
    """`real` is 0 for the tokens of a game."""
    chances = _asking(window) * real
    phrase, sureness = _surest_phrase(chances, costs)
    if sureness < ASKS:
        return None
    scope = _scope(window.roles[phrase])
    # What stands beside a bare "don't save this" is its object, and no part of it.
    run = _widened(phrase, chances, costs, BELONGS_TO_LAST if scope == "last" else BELONGS)
    quote = runs.unbroken(runs.words_of(text, window.spans, run))
    asked = _ASKS_WHAT_HAPPENED.match(quote)
    if asked and not speaks_of_erasing(quote[asked.end() :]) and "forg" in asked[0].lower():
        return None
    alone = next(model().windows(quote or "."))
    is_sure = min(sureness, _telling(_asking(alone))) >= ASKS_WITHOUT_A_WORD
    if not (is_sure or speaks_of_erasing(quote)):
        return None  # one small-talk line in some hundreds looks like a request to the model
    if scope in ("thread", "all"):  # so much must be asked for in the request's own words
        scope = min(scope, _scope(alone.roles), key=_NARROWEST_FIRST.index)
        scope = "facts" if _FORETELLS.search(quote) and "?" not in quote else scope
    sparing = window.roles[:, labels.ROLES.index("keep")]
    spared = next(runs.likely_runs(sparing, np.minimum(costs, 2.0), SPARES), None)
    keep = runs.words_of(text, window.spans, spared) if spared else ""
    kept = sense_in(window, spared, keep) if spared else None
    so_far = runs.unbroken(runs.words_of(text, window.spans, slice(0, run.stop)))
    around = None if so_far == quote or (keep and keep in so_far) else sense_in(window, run, so_far)
    return Request(scope, quote, keep, sense_in(window, run, quote), kept, around)


def _asking(window: Window) -> Floats:
    return window.roles[:, labels.REQUEST_COLUMNS].sum(axis=1)


def _scope(roles: Floats) -> Scope:
    scopes = roles[:, labels.REQUEST_COLUMNS].sum(axis=0)
    scope = list(labels.REQUESTS.values())[scopes.argmax()]
    if scope in ("thread", "all") and scopes.max() < ASKS_FOR_MUCH * scopes.sum():
        return "facts"  # which erases only what it plainly names, and otherwise asks
    return cast(Scope, scope)


def _telling(chances: Floats) -> float:
    """The model is often sure of the asking words only, and not of those that name the thing."""
    return float(np.sort(chances)[-_TELLING_TOKENS:].mean())


def _surest_phrase(chances: Floats, costs: Floats) -> tuple[slice, float]:
    pauses = [*np.flatnonzero(costs <= runs.AT_PAUSE).tolist(), len(costs)]
    phrases = [slice(start, stop) for start, stop in pairwise(pauses)]
    return max(((it, _telling(chances[it])) for it in phrases), key=lambda it: it[1])


def _widened(phrase: slice, chances: Floats, costs: Floats, bar: float) -> slice:
    peak, wider = phrase.start + int(chances[phrase].argmax()), chances.copy()
    wider[phrase] = np.maximum(wider[phrase], bar * 1.5)
    found = runs.likely_runs(wider, costs, bar)
    return next((it for it in found if it.start <= peak < it.stop), phrase)
