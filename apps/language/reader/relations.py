"""How a later statement bears on an earlier one, and which statements a request points at."""

import re
from collections.abc import Sequence
from enum import Enum

import numpy as np

from apps.language.encoder import Floats
from apps.language.negation import is_negated
from apps.language.reader.clauses import Request
from apps.language.reader.model import model, sigmoid, softmax
from apps.language.reader.overlap import overlap
from apps.language.reader.senses import Sense

# How sure the model must be. A wrong replacement loses a true fact; a missed one costs a line.
REPLACES, REPLACES_WHAT_IT_FOLLOWS, MAY_REVISE, REPEATS = 0.5, 0.25, 0.12, 0.6
MEANT, ALSO_MEANT, SPARED = 0.4, 0.7, 0.3
_LEAST_SHARE_REPEATED = 0.5
_WORD = re.compile(r"\w+")


class Relation(Enum):
    SAME = "same"
    REPLACES = "replaces"
    MAY_REVISE = "may_revise"
    APART = "apart"


def relation(earlier: Sense, later: Sense, *, adjacent: bool = False) -> Relation:
    """`adjacent` says that the later one directly follows, as the correction of a slip does."""
    before, after = (_WORD.findall(it.text.casefold()) for it in (earlier, later))
    if before == after and before:
        return Relation.SAME
    _, repeats, replaces = chances(earlier, later)
    is_reordered = sorted(before) == sorted(after)
    corrects = adjacent and later.changes
    if replaces >= (REPLACES_WHAT_IT_FOLLOWS if corrects else REPLACES):
        return Relation.REPLACES
    if repeats >= REPEATS and not is_reordered and _adds_nothing(earlier, later):
        return Relation.SAME
    if replaces >= MAY_REVISE or is_reordered or corrects:
        return Relation.MAY_REVISE
    return Relation.APART


def chances(earlier: Sense, later: Sense) -> Floats:
    """That the two stand apart, that the later repeats the earlier, and that it replaces it."""
    shared = [overlap(earlier.wording, later.wording)]
    return softmax(model().pair("relation", earlier.vector, later.vector, shared))[0]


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


def _pointed_at(words: Sense, senses: Sequence[Sense]) -> Floats:
    vectors = np.stack([it.vector for it in senses])
    shared = [overlap(words.wording, it.wording) for it in senses]
    return sigmoid(model().pair("meant", words.vector, vectors, shared))[:, 0]


def _adds_nothing(earlier: Sense, later: Sense) -> bool:
    """A repeat is not stored, so a wrong one would lose what was said."""
    return (
        is_negated(earlier.text) == is_negated(later.text)
        and later.wording.numbers <= earlier.wording.numbers
        and later.wording.share_in(earlier.wording) >= _LEAST_SHARE_REPEATED
    )
