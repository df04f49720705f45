"""Which statements a request to forget points at."""

from collections.abc import Callable, Sequence

import numpy as np

from apps.language.encoder import Floats
from apps.language.encoder.base import END
from apps.language.reader.clauses import Request
from apps.language.reader.model import SENSE_TOKENS, model, sigmoid, unit
from apps.language.reader.pairs import rarity
from apps.language.reader.relations import chances, log_odds
from apps.language.reader.senses import Sense

MEANT, ALSO_MEANT, SPARED = 0.2, 0.6, 0.4
_MOST_JUDGED, _MOST_READ = 12, 60


def meant(request: Request, senses: Sequence[Sense]) -> list[bool]:
    """Which statements a request to forget covers."""
    if not senses:
        return []
    spared = _pointed_at(request.kept, senses) if request.kept else np.zeros(len(senses))
    if request.scope != "facts":
        if not request.kept:
            return [True] * len(senses)
        return (spared < min(SPARED, spared.max())).tolist()
    wanted = _pointed_at(request.sense, senses)
    wanted[spared > wanted] = 0
    # One target is the rule, so any other must be about as likely as the best.
    return (wanted >= max(MEANT, min(ALSO_MEANT, wanted.max()), wanted.max() - 0.15)).tolist()


def _pointed_at(asking: Sense, senses: Sequence[Sense]) -> Floats:
    cosines = {it: float(asking.vector @ senses[it].vector) for it in _shortlist(asking, senses)}
    # The more there are, the likelier that one fits by chance, above all a raw sentence.
    crowd = np.log(max(1, len(senses) / _MOST_JUDGED))
    found = np.zeros(len(senses), np.float32)
    for place in sorted(cosines, key=lambda it: -cosines[it])[:_MOST_JUDGED]:
        judged = log_odds(chances("meant", asking, senses[place])[1])
        doubt = 2.4 + crowd * (0.15 if senses[place].topic else 0.9)
        # Fitted on held-out examples: the judge alone is too sure, and the cosine too vague.
        found[place] = sigmoid(0.55 * judged + 7.5 * cosines[place] - doubt)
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
