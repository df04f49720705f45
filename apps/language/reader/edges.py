"""Where a clause of long talk begins and ends. The model hears an end at most commas."""

import re
from collections.abc import Iterable, Iterator

import numpy as np

from apps.language.encoder import Floats
from apps.language.reader import labels, runs
from apps.language.reader.model import Window
from apps.language.reader.sensitivity import topic_of
from apps.language.terms import terms

SHORT, NOTE_CHARACTERS = 110, 140
BEGINS = 0.75  # how sure the model must be of a clause that starts inside a sentence

_CAREFUL_ENGLISH = re.compile(r"\bI(?:['’][mv]| [a-z]{3})")
_SUBJECTLESS = re.compile(r"(?<![.!?\n])(?! ?(?!which)(?:[a-z]+ )?(?:I|[Mm]y|[Ww]e|[Oo]ur)\b)")
_NEW_CLAUSE = re.compile(
    r"\b(?:I|we|you|it|he|she|they|there|that['’]s|my|our|which|is|are|was|so|but|please)\b|[?`\n]",
    re.I,
)
_DEPENDS = re.compile(
    r"(?:especially )?(?:since|when(?:ever)?|once|after|besides|although|while|if) "
    r"(?:I\b|we\b|\w+ing\b)(?:(?! (?:I|we)\b)[^,.!])*",
    re.I,
)
_OWN_SENTENCE = re.compile(r"(?:I|We|My)\b(?:(?!\b(?:it|them|that|this|there|one)\b).)*")
_TELLING_TERMS = 4
_POINTS_BACK = re.compile(
    r"(?:It|They|That)(?:['’]| is| was| are)"
    r"|(?:I|We)(?:['’]ve)? (?:\w+ly )?\w+ (?:it|them)\b(?! when| if| \w+ (?:to|when)\b)"
)


def beginnings(text: str, window: Window) -> Floats:
    """For each token, the chance that a clause begins. In careful English, one has a subject."""
    begins = window.flag("begins")
    if not _is_careful_english(text):
        return begins
    goes_on = (_SUBJECTLESS.match(text, start) for start, _ in window.spans)
    return begins * np.array([not it for it in goes_on])


def is_a_tail(text: str, window: Window, run: slice) -> bool:
    """The end of a long sentence, such as "including the budget", has lost its subject."""
    before = text[: window.spans[run.start][0]].rstrip(" ")
    is_inside = bool(before) and (before[-1].isalnum() or before[-1] in ",，、")
    is_inside |= before.endswith((":", "-", "–", "—")) and _is_careful_english(text)
    return is_inside and beginnings(text, window)[run][:2].max() < BEGINS


def leans_on_the_rest(quote: str) -> bool:
    """ "Since I left" and "I made it yesterday" mean little without the words around them."""
    return bool(_DEPENDS.fullmatch(quote) or _POINTS_BACK.match(quote))


def stands_alone(quote: str) -> bool:
    """A full sentence about oneself needs no question before it."""
    return bool(_OWN_SENTENCE.fullmatch(quote)) and len(terms(quote)) >= _TELLING_TERMS


def completed(text: str, window: Window, parts: Iterable[slice], costs: Floats) -> Iterator[slice]:
    """Each part with the rest of its list, or with the main clause that it leads up to."""
    reached = 0
    for part in parts:
        if part.stop <= reached:
            continue
        start, reached = max(part.start, reached), part.stop
        while _is_careful_english(text) and (
            stop := _next_stop(text, window, start, reached, costs)
        ):
            reached = stop
        yield slice(start, reached)


def _next_stop(text: str, window: Window, start: int, stop: int, costs: Floats) -> int | None:
    if stop == len(costs) or costs[stop] != runs.AT_PAUSE:
        return None
    later = np.flatnonzero(costs[stop + 1 :] <= runs.AT_PAUSE)
    end = stop + 1 + int(later[0]) if len(later) else len(costs)
    so_far, more, whole = (
        runs.words_of(text, window.spans, slice(*it))
        for it in ((start, stop), (stop, end), (start, end))
    )
    is_after_a_comma = whole.startswith(",", len(so_far))
    belongs = (_DEPENDS.fullmatch(so_far) and "?" not in more) or not _NEW_CLAUSE.search(more)
    asks = window.roles[stop:end, labels.REQUEST_COLUMNS].sum(axis=1).max() > 0.5
    fits = len(whole) <= NOTE_CHARACTERS and not (
        asks or topic_of(whole, window.sensitive[start:end])
    )
    return end if is_after_a_comma and belongs and fits else None


def _is_careful_english(text: str) -> bool:
    return len(text) > SHORT and bool(_CAREFUL_ENGLISH.search(text))
