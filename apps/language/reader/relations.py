"""How a later statement bears on an earlier one."""

import re
from difflib import SequenceMatcher
from enum import Enum

import numpy as np

from apps.language.encoder import Floats
from apps.language.negation import is_negated
from apps.language.reader.labels import NARROW_TOPICS
from apps.language.reader.model import model, sigmoid
from apps.language.reader.pairs import Pair, numbers_in
from apps.language.reader.runs import UNSPACED
from apps.language.reader.senses import Sense
from apps.language.sentences import CLAUSE_BREAK
from apps.language.terms import terms, words

# How sure the model must be. A wrong replacement loses a true fact; a missed one costs a line.
REPLACES, MAY_REVISE = 0.12, 0.05
JUDGED_NEWS, JUDGED_PLAIN, JUDGED_DOUBT = 0.3, 0.7, 0.2  # by the judge alone
JUDGED_SURE, NEVER = 0.8, 2
REPEATS, REPEATS_IN_OTHER_WORDS = 0.35, 0.8
LEAST_COSINE = 0.15  # below it, two statements are not worth reading together
FAR_COSINE = 0.08  # the same, if the later one is worded as a change
NEARNESS, JUDGED_BY_NEARNESS, SHARED_WORD = (0.3, 0.4, 0.5), (0.97, 0.7, 0.15), 0.1
FAINT_COSINE, CLOSE_COSINE, ADJACENT_COSINE, SAME_MATTER, SAME_WORDS = 0.2, 0.3, 0.45, 0.5, 0.93
_JUDGES_SAY = 0.05
_ONE_FACT = 90  # characters
_MOSTLY = 0.4  # of their words are the same
_RULES = ("style", "term")  # which no mere fact or event bears on
_CHANGE_RULES = (*_RULES, "like", "language", "need", "correction")
_ANY_LONGER = frozenset(terms("longer anymore"))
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
    if earlier.topic in _RULES and later.topic not in _CHANGE_RULES and not later.changes:
        return Relation.APART
    cosine = float(earlier.vector @ later.vector)
    cosine = max(cosine, ADJACENT_COSINE) if adjacent and later.changes else cosine
    least = FAR_COSINE if later.changes and not later.in_passing else LEAST_COSINE
    if cosine < least and not _share_a_topic(earlier, later):
        return Relation.APART
    _, repeats, replaces = chances("relation", earlier, later)
    # Fitted on held-out examples. The judge was trained on close pairs, and misjudges the others.
    signs = 10.9 * min(cosine, SAME_MATTER) + 0.77 * later.changes - 6.3
    chance = sigmoid(0.57 * log_odds(replaces) + 0.4 * _share_a_topic(earlier, later) + signs)
    is_reordered = sorted(before) == sorted(after)
    swapped = sum(one != other for one, other in zip(before, after, strict=False))
    # "Tea to coffee" reverses "coffee to tea". Where order does not matter, nothing is lost.
    if (is_reordered and swapped == 2) or _denies(earlier, later):
        return Relation.REPLACES
    if cosine >= SAME_WORDS and not later.changes:
        if _only_drops_words(earlier.text, later.text):
            return Relation.SAME
        if _only_drops_words(later.text, earlier.text) and replaces > repeats:
            return Relation.MAY_REVISE  # it may only be the fuller wording
    if chance >= REPLACES and replaces >= _bar(earlier, later, cosine):
        return Relation.REPLACES
    is_alike = earlier.vector @ later.vector >= SAME_MATTER
    if is_alike and not is_reordered and _only_repeats(earlier.text, later.text, repeats):
        return Relation.SAME
    is_near = cosine >= CLOSE_COSINE or (cosine >= FAINT_COSINE and replaces >= MAY_REVISE)
    is_news_of_it = later.changes and (is_near or chance >= MAY_REVISE or replaces >= JUDGED_SURE)
    if is_reordered or is_news_of_it or (replaces >= JUDGED_DOUBT and chance >= MAY_REVISE):
        return Relation.MAY_REVISE
    return Relation.APART


def bearing(earlier: Sense, later: Sense) -> float:
    """Ranks the statements that a later one may change. It is a cosine, moved by the judge."""
    _, _, replaces = chances("relation", earlier, later)
    return float(earlier.vector @ later.vector + _JUDGES_SAY * log_odds(replaces))


def chances(question: str, first: Sense, second: Sense) -> Floats:
    return model().judge(question, Pair.of(model().base, first.text, second.text))[0]


def _bar(earlier: Sense, later: Sense, cosine: float) -> float:
    """How sure the judge must be of a replacement."""
    # A long note may hold more than the fact that changed, and long talk has many a false alarm.
    is_long = len(earlier.text) > _ONE_FACT or later.in_passing
    if later.changes and not is_long:
        # With no word in common, some other note of the user's often lies as near by chance.
        nearness = cosine + SHARED_WORD * bool({*terms(earlier.text)} & {*terms(later.text)})
        bar = float(np.interp(nearness, NEARNESS, JUDGED_BY_NEARNESS, left=NEVER))
        return min(bar, JUDGED_NEWS) if _share_a_topic(earlier, later) else bar
    if cosine < CLOSE_COSINE and not _share_a_topic(earlier, later):
        return NEVER
    if later.changes:
        return JUDGED_PLAIN
    if is_long or "event" in (earlier.topic, later.topic):
        return NEVER
    if _share_a_topic(earlier, later):
        return JUDGED_PLAIN
    # A new value changes one place in a sentence. With two, it is about another thing as well.
    match = SequenceMatcher(None, words(earlier.text), words(later.text))
    swaps = sum(step[0] == "replace" for step in match.get_opcodes())
    is_one_swap = swaps == 1 and match.ratio() >= _MOSTLY
    return JUDGED_PLAIN if is_one_swap and cosine >= SAME_MATTER else NEVER


def _denies(earlier: Sense, later: Sense) -> bool:
    """The same words with a "not", which the judge often takes for a fact beside the first."""
    denied = set(terms(later.text)) - _ANY_LONGER
    is_reversed = is_negated(later.text) and not is_negated(earlier.text)
    is_one_fact = len(earlier.text) <= _ONE_FACT and not CLAUSE_BREAK.search(earlier.text)
    before, after = words(earlier.text), words(later.text)
    only_adds_it = set(before) < set(after) and denied == set(terms(earlier.text))
    is_part = later.changes and len(denied) > 1 and denied <= set(terms(earlier.text))
    is_part &= before[:1] not in (["my"], ["our"]) or before[:2] == after[:2]  # "my sister plays"
    return is_reversed and is_one_fact and (is_part or (only_adds_it and before[:1] == after[:1]))


def log_odds(chance: float) -> Floats:
    clipped = np.clip(chance, 0.005, 0.995)
    return np.log(clipped / (1 - clipped))


def _share_a_topic(earlier: Sense, later: Sense) -> bool:
    return earlier.topic == later.topic and later.topic in NARROW_TOPICS - {"need", "language"}


def _only_drops_words(earlier: str, later: str) -> bool:
    """The judge takes any small difference between two like sentences for a new value."""
    before, after = (iter(it if UNSPACED.search(later) else terms(it)) for it in (earlier, later))
    return all(it in before for it in after) and not _alters(earlier, later)


def _alters(earlier: str, later: str) -> bool:
    return is_negated(earlier) != is_negated(later) or bool(numbers_in(later) - numbers_in(earlier))


def _only_repeats(earlier: str, later: str, chance: float) -> bool:
    """A repeat is not stored, so a wrong one would lose what was said."""
    if _alters(earlier, later):
        return False
    if not (new := set(terms(later)).difference(terms(earlier))):
        return chance >= REPEATS
    names = terms(" ".join(word for word in _WORD.findall(later)[1:] if not word.islower()))
    return chance >= REPEATS_IN_OTHER_WORDS and len(new) <= 2 and new.isdisjoint(names)
