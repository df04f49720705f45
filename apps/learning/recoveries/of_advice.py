"""The user says that the assistant's advice worked."""

from apps.language.echo import without_echo
from apps.language.lexicon import VAGUE_WORDS
from apps.language.quoting import own_words
from apps.language.terms import terms
from apps.learning.recoveries import wording
from apps.learning.transcripts import Turn

_LONGEST_PROBLEM = 220
_MOST_TRIES = 3  # messages back to the one that gave the problem
_MOST_THANKS = 3  # terms; with more, the user tells of a fix of their own
_OF_ANY_FIX = frozenset(terms(" ".join(["fix work solve problem issue error", *VAGUE_WORDS])))


def is_only_thanks(words: str, turn: Turn) -> bool:
    """Thanks for advice can run to a line and still name neither the problem nor the fix."""
    before = " ".join([turn.asked, *(it.text for it in turn.earlier[-_MOST_TRIES:])])
    said = set(terms(words)) - _OF_ANY_FIX
    is_brief = len(said) <= _MOST_THANKS
    return bool(turn.asked and turn.earlier) and is_brief and said.isdisjoint(terms(before))


def error_before(turn: Turn) -> str:
    """The line that names it, from a log that the user pasted."""
    errors = (wording.error_line(it, only_if_plain=True) for it in _since_the_problem(turn))
    return next(filter(None, errors), "")


def _since_the_problem(turn: Turn) -> list[str]:
    """The user's latest messages, latest first, back to one that says more than "still broken"."""
    texts = []
    for said in reversed(turn.earlier[-_MOST_TRIES:]):
        texts.append(without_echo(said.text))
        if len(set(terms(texts[-1])) - _OF_ANY_FIX) > _MOST_THANKS:
            break
    return texts


def problem_and_fix(turn: Turn) -> str:
    advice = without_echo(turn.asked)
    told = _since_the_problem(turn)
    # "Still broken" is not the problem: the message with the error is, or else the fullest.
    with_error = (it for it in told if wording.error_line(it, only_if_plain=True))
    stated = next(with_error, None) or max(told, key=lambda it: len(set(terms(it))))
    problem = wording.shortened(own_words(stated), _LONGEST_PROBLEM)
    if (error := error_before(turn)) and error not in problem:
        problem = f"{problem} “{error}”".strip()
    if len(advice) > wording.LONGEST_ACCOUNT:
        score, best = wording.passage(advice, set(terms(problem)))
        advice = best if score else advice
    return f"Problem: {problem} Fix that worked: {wording.prose(advice)}"
