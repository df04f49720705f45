"""Choose the messages that a context block should hold, and what must come with each."""

from collections.abc import Collection
from typing import NamedTuple
from uuid import UUID

import numpy as np

from apps.index.ranking.analysis import Trait
from apps.index.ranking.conversation import REACH, Conversation
from apps.index.ranking.keywords import Mask
from apps.index.ranking.postings import Rows
from apps.index.ranking.relevance import Bar
from apps.index.ranking.vectors import Floats

BAR = Bar(alone=0.22, rise=0.047, highest=0.55, company=0.48, personal=0.35)
# How far below the best score a message may be, for a narrow question and for a broad one.
NARROW_GAP, BROAD_GAP = 6.5, 10.0
LEADERS = 4  # the best few, which show what the question is about
ALIKE = 0.18  # a message that is this near to the leaders is about the same kind of thing
REWORDED, REWORDING_COST = 0.8, 8.0
SMALL_TALK = 0.43
FRAGMENT_TERMS = 3  # a line this short may mean nothing alone
CORRECTION_TERMS = 10
MAY_REVISE, MAY_CORRECT = 0.25, 0.12
ONLY_ASSISTANT = 0.3


class Choice(NamedTuple):
    candidate: int
    company: list[int]  # rows of the shelf


def choose(
    talk: Conversation, scores: Floats, relevance: Floats, limit: int, known: Collection[UUID] = ()
) -> list[Choice]:
    """Best first. `known` names messages that are taken to be relevant."""
    shelf, rows = talk.shelf, talk.rows
    is_known = shelf.among(known, rows)
    says_something = (talk.small_talk < SMALL_TALK) | talk.asked[-1] | talk.held[:, REACH].any(0)
    relevance = relevance * says_something
    passed = BAR.passed_by(relevance, talk.signals) | is_known
    if not passed.any():
        return []
    order = np.lexsort((-shelf["key"][rows], -scores))
    leaders = order[(passed & ~talk.by_assistant)[order]][:LEADERS]
    leaders = np.union1d(leaders, np.flatnonzero(is_known))
    near = talk.signals.likeness(rows, rows[leaders])
    if talk.query.is_broad:  # "ran the Leeds half" is one of "my races", if another run is
        to_others = near * (np.arange(len(rows))[:, None] != leaders)
        kinship = to_others.sum(axis=1) / max(len(leaders), 1)
        passed |= says_something & (kinship >= ALIKE)
    gap = BROAD_GAP if talk.query.is_broad else NARROW_GAP
    passed &= (scores >= scores[passed].max() - gap) | is_known
    order = order[passed[order]]
    order = order[_is_wanted(talk, order)][: 2 * limit]
    later = {
        int(leader): _may_revise(talk, leader, near[:, place] * says_something)
        for place, leader in enumerate(leaders)
    }
    return [
        Choice(each, [*_other_half(talk, each), *later.get(each, ())])
        for each in _varied(talk, order, scores)[:limit].tolist()
    ]


def _is_wanted(talk: Conversation, order: Rows) -> Mask:
    """The assistant's words are, when the query is about them or only they can answer it."""
    wanted = ~talk.by_assistant[order] | talk.query.asks_of_assistant
    wanted[0] = True
    wanted[:LEADERS] |= talk.only_assistant()[order[:LEADERS]] >= ONLY_ASSISTANT
    return wanted


def _varied(talk: Conversation, order: Rows, scores: Floats) -> Rows:
    """A rewording of a better message gives way to what is new."""
    rows = talk.rows[order]
    nearest_above = np.tril(talk.signals.likeness(rows, rows), -1).max(axis=1)
    cost = REWORDING_COST * np.maximum(nearest_above - REWORDED, 0)
    return order[np.argsort(cost - scores[order], kind="stable")]


def _other_half(talk: Conversation, each: int) -> list[int]:
    """A fragment comes with the turn that it answers, and an offer with its short answer."""
    asker, answer = (REACH, REACH + 1) if talk.by_assistant[each] else (REACH - 1, REACH)
    other = asker + answer - REACH
    if not talk.by_other[other, each]:
        return []
    is_fragment = talk.shelf["length"][talk.window[answer, each]] <= FRAGMENT_TERMS
    is_statement = not talk.by_assistant[each] and talk.stands_alone[each]
    return [int(talk.window[other, each])] if is_fragment and not is_statement else []


def _may_revise(talk: Conversation, leader: int, near: Floats) -> list[int]:
    """What the same person said later that may change this, whether or not it made a note."""
    shelf, rows = talk.shelf, talk.rows
    day, key, speaker = shelf["day"][rows], shelf["key"][rows], shelf["speaker"][rows]
    is_later = (day > day[leader]) | ((day == day[leader]) & (key > key[leader]))
    theirs = is_later & ~talk.by_assistant & (speaker == speaker[leader])
    found = []
    if (near * theirs).max() >= MAY_REVISE:
        found.append(int(rows[(near * theirs).argmax()]))
    # A slip is corrected at once, in a few words that need share nothing with it.
    following = slice(REACH + 1, REACH + 3)
    own = talk.present[following, leader] & ~talk.by_other[following, leader]
    for row in talk.window[following, leader][own][:1].tolist():
        is_short = shelf["length"][row] <= CORRECTION_TERMS
        is_short &= not talk.signals.has(Trait.ASKS, np.array([row]))[0]
        if is_short and row not in found and near[rows == row].sum() >= MAY_CORRECT:
            found.append(row)
    return found
