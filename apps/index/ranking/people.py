"""Further signals for a chat without an assistant, where one thought may take many short lines."""

import numpy as np

from apps.index.ranking.analysis import Trait
from apps.index.ranking.conversation import CLOSE, SMALLEST_SPREAD, Conversation, Features
from apps.index.ranking.vectors import Floats

FAR = 10
OFFSETS = np.arange(-FAR, FAR + 1)
LINE_TERMS = 2  # what a line counts for beyond its terms
TOPIC_TERMS = 40  # after so many, about a third of a topic is left


def features(talk: Conversation) -> Features:
    query, shelf, signals = talk.query, talk.shelf, talk.signals
    tells_time = signals.has(Trait.TELLS_TIME, talk.window[CLOSE]) & talk.present[CLOSE]
    usual = (shelf["length"][talk.window] * talk.present).sum(axis=0) / talk.present.sum(axis=0)
    return _further_off(talk) | {
        "ordinary": _ordinariness(talk),
        "says_more": np.log((shelf["length"][talk.rows] + LINE_TERMS) / (usual + LINE_TERMS)),
        "gives_date": (shelf["first_day"][talk.rows] > 0) & query.asks_when,
        "when_close_by": tells_time.max(axis=0) & query.asks_when,
        "thread_for_list": talk.thread_best * query.is_broad,
    }


def _further_off(talk: Conversation) -> Features:
    """Distance is counted in terms and in turns, so that it means the same for bursts."""
    shelf, matches = talk.shelf, talk.signals.matches
    window = shelf.around(talk.rows, OFFSETS)
    present = (window >= 0) & talk.signals.visible[window]
    said = ((shelf["length"][window] + LINE_TERMS) * present).cumsum(axis=0, dtype=np.float32)
    between = np.zeros_like(said)
    between[:FAR], between[FAR + 1 :] = said[FAR - 1] - said[:FAR], said[FAR:-1] - said[FAR]
    held = matches.table(np.where(present, window, -1)) * np.exp(between / -TOPIC_TERMS)
    back = window[FAR::-1]
    speaker = shelf["speaker"][back]
    is_own_last_turn = (speaker[1:] != speaker[:-1]).cumsum(axis=0) == 2
    is_own_last_turn &= present[FAR - 1 :: -1]
    return {
        "keywords_around": matches.shares @ held.max(axis=1),
        "resumes_match": (talk.match[back[1:]] * is_own_last_turn).max(axis=0),
    }


def _ordinariness(talk: Conversation) -> Floats:
    """What resembles everything said here also resembles any query, and tells little."""
    if not (compared := talk.signals.understood[talk.rows]).any():
        return np.zeros(len(talk.rows), np.float32)
    near = talk.shelf.centre.cosines(talk.shelf.vectors(talk.rows))[0]
    spread = 4 * max(float(near[compared].std()), SMALLEST_SPREAD)
    return (near - near[compared].mean()) / spread * compared
