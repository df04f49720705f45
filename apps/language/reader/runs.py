"""Turns a chance for each token into stretches of text that begin and end where a person would."""

import re
from collections.abc import Iterator
from itertools import groupby, pairwise

import numpy as np

from apps.language.encoder import Floats
from apps.language.reader.model import Window
from apps.language.sentences import sentence_spans

Spans = list[tuple[int, int]]

_BLANKED = re.compile(r" {4}")
UNSPACED = re.compile(r"[\u0e00-\u0eff\u3040-\u30ff\u3400-\u9fff]")
_PAUSE = re.compile(r"[,;:!?…،]\s|\s[-–—]+\s|—|[，、；：]")
_COMMAS = (",", "，", "、", "،")
_EDGE = " \t\r\n,;:-–—，、；：،"

# What it costs to begin or end a stretch before a token, against the tokens' own log odds.
AT_SENTENCE, AT_PAUSE, AT_WORD, INSIDE_WORD = 0.0, 1.0, 5.0, 1000.0
_LONGEST_PIECE, _SURE_TOKENS = 22, 4  # tokens
_SURE = 0.8


def cut_costs(text: str, window: Window) -> Floats:
    first, last = window.spans[0][0], window.spans[-1][1]
    sentences = {first + start for start, _ in sentence_spans(text[first:last])}
    pauses = {pause.end() for pause in _PAUSE.finditer(text, first, last)}
    costs = np.full(len(window.spans), INSIDE_WORD, np.float32)
    for place, (start, end) in enumerate(window.spans):
        visible = end - len(text[start:end].lstrip())
        before = text[:visible][-8:]
        is_unspaced = bool(UNSPACED.search(before[-2:]))
        if visible in sentences:
            costs[place] = AT_SENTENCE
        elif visible in pauses or (is_unspaced and before[-1].isspace()):
            costs[place] = AT_PAUSE
        elif is_unspaced:
            costs[place] = 2 * AT_WORD
        elif before[-1:].isspace() and visible > start:
            costs[place] = AT_WORD
    costs[0] = AT_SENTENCE
    return costs


def at_pauses(costs: Floats, *, is_punctuated: bool) -> Floats:
    """A clause cut between two words may be garbled, so that is kept for unpunctuated run-ons."""
    pauses = [*np.flatnonzero(costs <= AT_PAUSE), len(costs)]
    stricter = costs.copy()
    for start, stop in pairwise(pauses):
        if stop - start <= _LONGEST_PIECE or len(pauses) > 3 or is_punctuated:
            stricter[start + 1 : stop] = INSIDE_WORD
    return stricter


def bridged(text: str, window: Window, chances: Floats) -> Floats:
    """A comma between two stretches does not part them, or the second might lose its subject."""
    joined = chances.copy()
    for place, (start, end) in enumerate(window.spans[1:-1], 1):
        if text[start:end].strip() in _COMMAS:
            joined[place] = max(chances[place], min(chances[place - 1], chances[place + 1]))
    return joined


def spread(chances: Floats, costs: Floats) -> Floats:
    """A few sure tokens speak for the whole of a stretch that may not be cut."""
    wider = chances.copy()
    for start, stop in pairwise([*np.flatnonzero(costs < INSIDE_WORD), len(costs)]):
        best = np.sort(chances[start:stop])[-_SURE_TOKENS:]
        if len(best) == _SURE_TOKENS and best.mean() >= _SURE:
            wider[start:stop] = best.mean()
    return wider


def likely_runs(chances: Floats, costs: Floats, bar: float) -> Iterator[slice]:
    """The likeliest way to part the tokens into those inside a stretch and those outside."""
    if chances.max() < bar:
        return
    clipped = np.clip(chances, 0.03, 0.97)
    odds = np.log(clipped / (1 - clipped)) - np.log(bar / (1 - bar))
    outside = inside = 0.0
    came_from = []
    for gain, cost in zip(odds.tolist(), costs.tolist(), strict=True):
        came_from.append((inside - cost > outside, inside >= outside - cost))
        outside, inside = max(outside, inside - cost), max(inside, outside - cost) + gain
    path = [inside > outside]
    for step in reversed(came_from[1:]):
        path.append(step[path[-1]])
    start = 0
    for is_inside, tokens in groupby(reversed(path)):
        stop = start + len(list(tokens))
        if is_inside:
            yield slice(start, stop)
        start = stop


def words_of(text: str, spans: Spans, run: slice) -> str:
    return text[spans[run.start][0] : spans[run.stop - 1][1]].strip(_EDGE)


def unbroken(words: str) -> str:
    """Words on both sides of a blanked quotation are no exact quote, so the longer side stands."""
    return max(_BLANKED.split(words), key=len).strip()
