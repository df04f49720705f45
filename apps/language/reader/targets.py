"""Which words of which statements a request to forget points at."""

from collections.abc import Callable, Sequence
from itertools import pairwise

import numpy as np

from apps.language.encoder import Floats
from apps.language.encoder.base import END
from apps.language.reader import runs
from apps.language.reader.model import SENSE_TOKENS, model, sigmoid, unit
from apps.language.reader.pairs import Pair, rarity
from apps.language.reader.relations import chances, log_odds
from apps.language.reader.requests import Request
from apps.language.reader.senses import Sense
from apps.language.sentences import CLAUSE_BREAK
from apps.language.terms import terms

MEANT, ALSO_MEANT, SPARED = 0.2, 0.6, 0.4
ALSO_WITHIN = 2.0  # of the best, in log odds
BELONGS = 0.4  # with the words that are meant; too few would leave a part of the fact behind
AT_CLAUSE, AT_WORD = 1.0, 7.0  # the cost of a cut, as in `runs`
_MOST_JUDGED, _MOST_READ = 12, 60
_LEAST_TERMS = 2  # of a remainder that is worth sparing


def meant(request: Request, senses: Sequence[Sense]) -> list[list[str]]:
    """For each statement, the stretches of it that a request to forget covers."""
    if not senses:
        return []
    spared = _pointed_at(request.kept, senses) if request.kept else np.zeros(len(senses))
    if request.scope != "facts":
        bar = min(SPARED, spared.max())
        return [
            _parted(request.kept, it.text)[1] if request.kept and chance >= bar else [it.text]
            for it, chance in zip(senses, spared, strict=True)
        ]
    asking, wanted = request.sense, _pointed_at(request.sense, senses)
    if request.around and wanted.max() < ALSO_MEANT:  # the words before it may name its object
        widely = _pointed_at(request.around, senses)
        asking, wanted = (
            (request.around, widely) if widely.max() > wanted.max() else (asking, wanted)
        )
    # One target is the rule, so any other must be about as likely as the best.
    best = wanted.max()
    bar = max(MEANT, min(ALSO_MEANT, best), sigmoid(log_odds(best) - ALSO_WITHIN))
    is_kept = (spared > wanted) | ((spared >= max(SPARED, spared.max())) & (wanted < best))
    found = [
        _parted(asking, it.text)[0] if chance >= bar else []
        for it, chance in zip(senses, wanted, strict=True)
    ]
    return [
        [] if words == [it.text] and is_spared else words
        for it, words, is_spared in zip(senses, found, is_kept, strict=True)
    ]


def _parted(asking: Sense, text: str) -> tuple[list[str], list[str]]:
    """The stretches that are pointed at, and the rest. In doubt, all of the text is meant."""
    spans = model().base.tokens(text).spans
    inside = model().judge("meant", Pair.of(model().base, asking.text, text))[1]
    if len(spans) != len(inside):  # too long to be read whole
        return [text], []
    found = list(runs.likely_runs(inside / inside.max(), _cut_costs(text, spans), BELONGS))
    edges = [0, *(edge for run in found for edge in (run.start, run.stop)), len(spans)]
    stretches = [
        runs.words_of(text, spans, slice(start, stop)) if start < stop else ""
        for start, stop in pairwise(edges)
    ]
    pointed = list(filter(terms, stretches[1::2]))
    rest = [it for it in stretches[::2] if len(terms(it)) >= _LEAST_TERMS]
    return (pointed, rest) if pointed and rest else ([text], [])


def _cut_costs(text: str, spans: runs.Spans) -> Floats:
    breaks = {edge for it in CLAUSE_BREAK.finditer(text) for edge in it.span()}
    costs = np.full(len(spans), runs.INSIDE_WORD, np.float32)
    for place, (start, _) in enumerate(spans[1:], 1):
        if text[start : start + 1].isspace():
            costs[place] = AT_CLAUSE if {start, start + 1} & breaks else AT_WORD
        elif text[start - 1] in "，；、":
            costs[place] = AT_CLAUSE
    return costs


def _pointed_at(asking: Sense, senses: Sequence[Sense]) -> Floats:
    cosines = {it: float(asking.vector @ senses[it].vector) for it in _shortlist(asking, senses)}
    # The more there are, the likelier that one fits by chance, above all a raw sentence.
    crowd = np.log(max(1, len(senses) / _MOST_JUDGED))
    found = np.zeros(len(senses), np.float32)
    for place in sorted(cosines, key=lambda it: -cosines[it])[:_MOST_JUDGED]:
        whole = senses[place]
        nearest = max([whole, *whole.clauses], key=lambda it: asking.vector @ it.vector)
        # Only the first clause surely says whom it is about.
        readings = {whole, nearest} if whole.text.startswith(nearest.text) else {whole}
        judged = log_odds(max(chances("meant", asking, it)[1] for it in readings))
        doubt = 2.25 + crowd * (0.15 if whole.topic else 0.9)
        # Fitted on held-out examples: the judge alone is too sure, and the cosine too vague.
        found[place] = sigmoid(0.6 * judged + 7 * (asking.vector @ nearest.vector) - doubt)
    return found


def _shortlist(asking: Sense, senses: Sequence[Sense]) -> list[int]:
    """All that have a stored vector, and the others whose words are most like the request."""
    stored = [place for place, it in enumerate(senses) if it.stored_vector]
    others = [place for place, it in enumerate(senses) if not it.stored_vector]
    if len(others) > _MOST_READ:
        likeness = word_likeness(asking.text)
        others.sort(key=lambda it: -likeness(senses[it].text))
    return stored + others[:_MOST_READ]


def word_likeness(text: str) -> Callable[[str], float]:
    """How near another text's words come to these. It is cheap, since it runs no layer."""
    wanted, weights = _words(text)
    return lambda other: float(weights @ (wanted @ _words(other)[0].T).max(axis=1))


def _words(text: str) -> tuple[Floats, Floats]:
    ids = model().base.tokens(text).ids[:SENSE_TOKENS] or [END]
    return unit(model().base.words(ids)), rarity(ids)
