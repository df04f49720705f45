"""Choose the messages that a context block should hold, and what must come with each."""

from typing import NamedTuple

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
CROWDING_COST = 0.8  # for a broad question, of coming after others from the same thread
ALL_FIT = 25  # so many messages need not vie for room
SMALL_TALK, SMALL_TALK_GUESS = 0.43, 0.33
GUESSES = 2
ABOUT_THEM = 0.5  # how personal a query is
FRAGMENT_TERMS = 3  # a line this short may mean nothing alone
CORRECTION_TERMS = 10
MAY_REVISE, MAY_CORRECT = 0.19, 0.06
ONLY_ASSISTANT = 0.3
REPLY_COST = 0.1  # so that it comes just after what it answers


class Choice(NamedTuple):
    candidate: int
    company: list[int]  # rows of the shelf


def choose(talk: Conversation, scores: Floats, relevance: Floats, limit: int) -> list[Choice]:
    """Best first."""
    shelf, rows, is_known = talk.shelf, talk.rows, talk.is_known
    says_something = (talk.small_talk < SMALL_TALK) | talk.asked[-1] | talk.held[:, REACH].any(0)
    relevance = relevance * says_something
    passed = BAR.passed_by(relevance, talk.signals) | is_known
    if not passed.any():
        return []
    if talk.query.asks_of_assistant:
        scores, passed = _by_their_prompts(talk, scores, passed)
    order = np.lexsort((-shelf["key"][rows], -scores))
    is_weak = (relevance < BAR.company * BAR.full(talk.signals)) & ~is_known
    passed &= ~is_weak | (talk.small_talk < SMALL_TALK_GUESS)
    # "How many people live in Peru?" counts nothing that was said here.
    is_broad = talk.query.is_broad and (
        talk.signals.personal >= ABOUT_THEM or relevance.max() >= BAR.full(talk.signals)
    )
    if not is_broad:  # a guess or two is worth its lines, but no more
        passed[order[(passed & is_weak)[order]][GUESSES:]] = False
    leaders = order[(passed & ~talk.by_assistant)[order]][:LEADERS]
    leaders = leaders[~is_weak[leaders] | (np.arange(len(leaders)) == 0)]
    leaders = np.union1d(leaders, np.flatnonzero(is_known))
    near = talk.signals.likeness(rows, rows[leaders])
    if is_broad:  # "ran the Leeds half" is one of "my races", if another run is
        to_others = near * (np.arange(len(rows))[:, None] != leaders)
        kinship = to_others.sum(axis=1) / max(len(leaders), 1)
        passed |= says_something & (kinship >= ALIKE)
    gap = BROAD_GAP if is_broad else NARROW_GAP
    passed &= (scores >= scores.max(where=passed, initial=-np.inf) - gap) | is_known
    order = order[passed[order]]
    order = order[_is_wanted(talk, order)][: limit + limit // 4]
    later = _may_revise(talk, leaders, near * says_something[:, None])
    half_of = dict(zip(rows.tolist(), _other_halves(talk).tolist(), strict=True))
    choices = []
    for each in _varied(talk, order, scores)[:limit].tolist():
        after = later.get(each, [])
        halves = [half_of.get(row, -1) for row in (int(rows[each]), *after)]
        choices.append(Choice(each, [row for row in (*after, *halves) if row >= 0]))
    return choices


def _by_their_prompts(talk: Conversation, scores: Floats, passed: Mask) -> tuple[Floats, Mask]:
    """A reply matches at least as well as the message that it answers."""
    before = talk.window[REACH - 1]
    prompts = talk.rows.searchsorted(before).clip(max=len(scores) - 1)
    is_reply = talk.by_assistant & talk.by_other[REACH - 1] & (talk.rows[prompts] == before)
    lent = np.where(is_reply, scores[prompts] - REPLY_COST, -np.inf)
    return np.maximum(scores, lent), passed | is_reply & passed[prompts]


def _is_wanted(talk: Conversation, order: Rows) -> Mask:
    """The assistant's words are, when the query is about them or only they can answer it."""
    wanted = ~talk.by_assistant[order] | talk.query.asks_of_assistant
    wanted[:1] = True
    wanted[:LEADERS] |= talk.only_assistant()[order[:LEADERS]] >= ONLY_ASSISTANT
    return wanted


def _varied(talk: Conversation, order: Rows, scores: Floats) -> Rows:
    """A rewording of a better message gives way to what is new."""
    if len(order) <= ALL_FIT:
        return order
    rows = talk.rows[order]
    nearest_above = np.tril(talk.signals.likeness(rows, rows), -1).max(axis=1)
    cost = REWORDING_COST * np.maximum(nearest_above - REWORDED, 0)
    if talk.query.is_broad:
        threads = talk.shelf["group"][rows]
        cost += CROWDING_COST * np.log1p(np.tril(threads[:, None] == threads, -1).sum(axis=1))
    return order[np.argsort(cost - scores[order], kind="stable")]


def _other_halves(talk: Conversation) -> Rows:
    """A fragment comes with the turn that it answers, and an offer with its short answer."""
    is_short = talk.shelf["length"][talk.window[REACH : REACH + 2]] <= FRAGMENT_TERMS
    is_short &= ~talk.signals.has(Trait.ASKS, talk.window[REACH : REACH + 2])
    is_answer = talk.by_other[REACH - 1] & is_short[0] & ~talk.stands_alone
    is_answered = talk.by_other[REACH + 1] & is_short[1]
    before = np.where(is_answer, talk.window[REACH - 1], -1)
    return np.where(talk.by_assistant, np.where(is_answered, talk.window[REACH + 1], -1), before)


def _may_revise(talk: Conversation, leaders: Rows, near: Floats) -> dict[int, list[int]]:
    """What each leader's speaker said later that may change it, whether or not it made a note.

    `near` has a line for each candidate and a column for each leader.
    """
    shelf, rows = talk.shelf, talk.rows
    when = (shelf["day"][rows].astype(np.int64) << 40) + shelf["key"][rows]
    speaker = shelf["speaker"][rows]
    theirs = (when[:, None] > when[leaders]) & (speaker[:, None] == speaker[leaders])
    near = near * theirs * ~talk.by_assistant[:, None]
    nearest = np.where(near.max(axis=0) >= MAY_REVISE, rows[near.argmax(axis=0)], -1)
    # A slip is corrected at once, in a few words that need share little with it.
    next_turn = np.where(talk.by_other[REACH + 1], talk.window[REACH + 2], talk.window[REACH + 1])
    is_brief = (shelf["length"][rows] <= CORRECTION_TERMS) & ~talk.signals.has(Trait.ASKS, rows)
    is_brief &= talk.asked[-1] | (not talk.query.is_broad)
    corrects = (rows[:, None] == next_turn[leaders]) & is_brief[:, None] & (near >= MAY_CORRECT)
    at_once = np.where(corrects.any(axis=0), next_turn[leaders], -1)
    found = zip(leaders.tolist(), nearest.tolist(), at_once.tolist(), strict=True)
    return {leader: list(dict.fromkeys(later)) for leader, *later in found}
