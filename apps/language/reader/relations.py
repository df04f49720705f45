"""How a later statement bears on an earlier one, and which statements a request points at."""

import re
from collections.abc import Sequence
from enum import Enum

import numpy as np

from apps.language.encoder import Floats
from apps.language.negation import is_negated
from apps.language.reader.clauses import Request
from apps.language.reader.labels import NARROW_TOPICS
from apps.language.reader.model import model, sigmoid
from apps.language.reader.pairs import Pair, numbers_in, share_of
from apps.language.reader.senses import Sense
from apps.language.terms import terms

# How sure the model must be. A wrong replacement loses a true fact; a missed one costs a line.
REPLACES, MAY_REVISE, NEVER = 0.6, 0.5, 2
MAY_REVISE_AS_NEWS = 0.15
_BAR_BY_COSINE = (0.17, 0.24, 0.3, 0.45), (1, 0.7, 0.25, 0.06)  # for what is worded as a change
REPEATS, REPEATS_IN_OTHER_WORDS = 0.5, 0.9
MEANT, ALSO_MEANT, SPARED = 0.27, 0.6, 0.4
LEAST_COSINE = 0.15  # below it, two statements are not worth reading together
CLOSE_COSINE = 0.3
_ONE_FACT, _SAME_FRAME = 80, 0.3  # in characters; as a share of the words
_OPENING = 4  # characters
_RULES = ("style", "term")  # which no mere fact or event bears on
_CHANGE_RULES = (*_RULES, "like", "language", "need", "correction")
_MOST_CANDIDATES = 12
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
    if earlier.topic in _RULES and later.topic not in _CHANGE_RULES and not adjacent:
        return Relation.APART
    if not (_is_close(earlier, later) or (adjacent and later.changes)):
        return Relation.APART
    _, repeats, replaces = chances("relation", earlier, later)
    is_reordered = sorted(before) == sorted(after)
    swapped = sum(one != other for one, other in zip(before, after, strict=False))
    # "Tea to coffee" reverses "coffee to tea". Where order does not matter, nothing is lost.
    if (is_reordered and swapped == 2) or replaces >= _bar(earlier, later, adjacent):
        return Relation.REPLACES
    if not is_reordered and _only_repeats(earlier.text, later.text, repeats):
        return Relation.SAME
    is_news_of_it = later.changes and (adjacent or earlier.vector @ later.vector >= CLOSE_COSINE)
    if (
        replaces >= (MAY_REVISE_AS_NEWS if later.changes else MAY_REVISE)
        or is_reordered
        or is_news_of_it
    ):
        return Relation.MAY_REVISE
    return Relation.APART


def chances(question: str, first: Sense, second: Sense) -> Floats:
    return model().judge(question, Pair.of(model().base, first.text, second.text))[0]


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


def _bar(earlier: Sense, later: Sense, adjacent: bool) -> float:
    """How sure the model must be of a replacement.

    In long talk it sees one wherever two notes share a subject, so a second sign is needed: the
    wording of a change, one narrow topic, or the same sentence with another value.
    """
    if later.changes:
        cosine = max(float(earlier.vector @ later.vector), CLOSE_COSINE * adjacent)
        bar = float(np.interp(cosine, *_BAR_BY_COSINE))
        if len(earlier.text) > _ONE_FACT:
            return max(bar, REPLACES)
        return min(bar, REPLACES) if _share_a_topic(earlier, later) else bar
    if (
        "event" in (earlier.topic, later.topic)
        or max(len(earlier.text), len(later.text)) > _ONE_FACT
    ):
        return NEVER
    texts, base = (earlier.text, later.text), model().base
    is_same_frame = min(share_of(base, *texts), share_of(base, *texts[::-1])) >= _SAME_FRAME
    is_same_frame &= texts[0][:_OPENING].casefold() == texts[1][:_OPENING].casefold()
    return REPLACES if is_same_frame or _share_a_topic(earlier, later) else NEVER


def _share_a_topic(earlier: Sense, later: Sense) -> bool:
    return earlier.topic == later.topic and later.topic in NARROW_TOPICS - {"need", "language"}


def _is_close(earlier: Sense, later: Sense) -> bool:
    """ "Got laid off" shares nothing with the name of an employer, but for the topic."""
    return _share_a_topic(earlier, later) or float(earlier.vector @ later.vector) >= LEAST_COSINE


def _pointed_at(words: Sense, senses: Sequence[Sense]) -> Floats:
    found = np.zeros(len(senses), np.float32)
    for place in np.argsort([-words.vector @ it.vector for it in senses])[:_MOST_CANDIDATES]:
        no, yes = np.clip(chances("meant", words, senses[place]), 0.005, 1)
        # Fitted on held-out examples: the judge alone is too sure, and the cosine too vague.
        found[place] = sigmoid(
            0.6 * np.log(yes / no) + 7 * words.vector @ senses[place].vector - 2.3
        )
    return found


def _only_repeats(earlier: str, later: str, chance: float) -> bool:
    """A repeat is not stored, so a wrong one would lose what was said."""
    if is_negated(earlier) != is_negated(later) or numbers_in(later) - numbers_in(earlier):
        return False
    if not (new := set(terms(later)).difference(terms(earlier))):
        return chance >= REPEATS
    names = terms(" ".join(word for word in _WORD.findall(later)[1:] if not word.islower()))
    return chance >= REPEATS_IN_OTHER_WORDS and len(new) <= 2 and new.isdisjoint(names)
