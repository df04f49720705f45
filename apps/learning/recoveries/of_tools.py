"""The agent's own call failed, a later one worked, and the assistant gave an account of it."""

from collections.abc import Iterator, Sequence
from itertools import accumulate
from typing import NamedTuple
from uuid import UUID

from apps.language.echo import without_echo
from apps.language.terms import terms
from apps.learning.recoveries.calls import Call
from apps.learning.recoveries.wording import passage, prose
from apps.learning.transcripts import Utterance

_MOST_STEPS = 4
_FURTHEST_CALL, _FURTHEST_TURN = 60, 2  # from a failure to its fix


class Recovery(NamedTuple):
    said: Utterance  # the assistant's message in which the quote stands
    quote: str
    text: str
    trouble: str  # the same whenever this error comes again
    known_since: UUID  # the first reply after the call that worked


def recoveries(utterances: Sequence[Utterance]) -> Iterator[Recovery]:
    calls = [
        Call.of(place, said)
        for place, said in enumerate(utterances)
        if said.role == "tool" and not said.from_mcp
    ]
    calls = [call for call in calls if call.deeds or not call.command]
    turns = list(accumulate(int(said.role == "user") for said in utterances))
    for index, failure in enumerate(calls):
        if failure.failed:
            later = calls[index + 1 : index + 1 + _FURTHEST_CALL]
            later = [it for it in later if turns[it.place] <= turns[failure.place] + _FURTHEST_TURN]
            if found := _recovery(utterances, failure, later):
                yield found


def _recovery(said: Sequence[Utterance], failure: Call, later: list[Call]) -> Recovery | None:
    attempts = [it for it in later if it.repeats(failure) or it.varies(failure)]
    worked = [it for it in attempts if not it.failed and _counts(said, failure, it)]
    success = max(worked, key=lambda it: it.repeats(failure), default=None)
    if success is None:
        return None
    # What was tried before the error last came did not help. Another error is progress.
    between = [it for it in attempts if it.failed and it.place < success.place]
    if any(it.signature == failure.signature for it in between):
        return None
    turning = next((it for it in between if it.repeats(failure)), success)
    steps = [it for it in later if it.place < turning.place and not it.failed]
    steps = [it for it in steps if it.file or it.command]
    replies = _replies(said, failure, success)
    closing = next((it for place, it in replies if place > success.place), None)
    is_rerun = bool(failure.command) and success.repeats(failure)
    is_rerun &= success.folders in ([], failure.folders)
    had_help = any(it.role == "user" for it in said[failure.place : success.place])
    if closing is None or (is_rerun and not (steps or had_help)):  # it was only flaky
        return None
    done = _main_steps(steps, " ".join([failure.error, *(it.text for _, it in replies)]))
    about = set(terms(" ".join([failure.error, *done, "" if is_rerun else success.shown])))
    accounts = [
        (*passage(without_echo(it.text), about), place, it)
        for place, it in replies
        if not turning.place < place < success.place
    ]
    score, quote, _, source = max(accounts, key=lambda it: (it[0], it[2]))
    if not (score or done) or quote not in source.text:
        return None
    how = [f"Fixed after {', then '.join(done)}."] if done else []
    if success.command and not is_rerun:
        how.append(f"What worked: {success.shown}.")
    what = failure.shown if failure.command else f"A call of {failure.tool or 'a tool'}"
    error = f" with “{failure.error}”" if failure.error else ""
    text = " ".join([f"{what} failed{error}.", *how, prose(quote)])
    return Recovery(source, quote, text, f"{what} {failure.signature}", closing.id)


def _counts(said: Sequence[Utterance], failure: Call, success: Call) -> bool:
    """Another command is the fix if it adds an option, or the assistant speaks of the change."""
    has_new_option = any(
        it[0] == "-" or "=" in it for it in set(success.words) - set(failure.words)
    )
    if success.repeats(failure) or not failure.command or has_new_option:
        return True
    added = set(terms(" ".join(success.words))).difference(terms(" ".join(failure.words)))
    return not added.isdisjoint(
        terms(" ".join(it.text for _, it in _replies(said, failure, success)))
    )


def _main_steps(steps: list[Call], told: str) -> list[str]:
    """Of many, those that the error or the assistant speaks of, and then the latest."""
    shown, spoken = list(dict.fromkeys(it.shown for it in steps)), set(terms(told))
    ranked = sorted(shown, key=lambda step: len(spoken.intersection(terms(step))))
    return [step for step in shown if step in ranked[-_MOST_STEPS:]]


def _replies(
    said: Sequence[Utterance], failure: Call, success: Call
) -> list[tuple[int, Utterance]]:
    """From the failure to the end of the turn in which the call worked."""
    asked = (place for place in range(success.place, len(said)) if said[place].role == "user")
    span = range(failure.place, next(asked, len(said)))
    return [(it, said[it]) for it in span if said[it].role == "assistant" and said[it].text.strip()]
