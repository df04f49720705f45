"""The reader that asks a language model."""

from collections.abc import Callable, Iterator
from dataclasses import replace

from django.conf import settings

from apps.learning.transcripts import Findings, Forgetting, Passed, Transcript
from apps.llm import Failure, ModelError, ask_for_json
from apps.memories.statements import Statement

from . import prompts
from .answers import read_answer, requests_in
from .excerpts import Excerpt, review_excerpts, turn_excerpts
from .shapes import Json

_REPLY_TOKENS = 2048  # a reasoning model thinks within these too
_MOST_REVIEW_CALLS = 2  # its turns have been read once already
_SMALLEST_EXCERPT = 1000


class ModelReader:
    """Raises `ModelError`, with all tokens spent so far, when any call fails for good.

    No call starts once `token_budget` is spent, so one pass overshoots it by one call at most.
    """

    is_slow = needs_notes = True

    def __init__(self, token_budget: int | None = None) -> None:
        self._token_budget, self._tokens = token_budget, 0

    def after_turn(self, transcript: Transcript) -> Findings:
        instructions = prompts.after_turn_instructions(transcript.focus)
        shape = prompts.after_turn_shape(has_fields=bool(transcript.fields))

        def read(size: int) -> Findings:
            statements: list[Statement] = []
            passed: list[Passed] = []
            requests: list[Forgetting] = []
            for excerpt in turn_excerpts(transcript, size):
                answer = self._ask(instructions, excerpt, shape)
                found, dropped = read_answer(answer, excerpt)
                statements, passed = statements + found, passed + dropped
                requests += requests_in(answer, excerpt)
            return Findings("model", tuple(statements), tuple(passed), requests=tuple(requests))

        return self._within_window(read)

    def review(self, transcript: Transcript) -> Findings:
        """Reads a long thread from its end, parts with a thumbs-down or a recovery first."""
        instructions = prompts.review_instructions(transcript.focus)

        def read(size: int) -> Findings:
            passed: list[Passed] = []
            for excerpt in _most_telling(review_excerpts(transcript, size)):
                answer = self._ask(instructions, excerpt, prompts.REVIEW_SHAPE)
                found, dropped = read_answer(answer, excerpt)
                passed += dropped
                if lessons := tuple(it for it in found if it.text and it.source != "assistant"):
                    return Findings("model", lessons, tuple(passed))
            return Findings("model", (), tuple(passed))

        return self._within_window(read)

    def _within_window(self, read: Callable[[int], Findings]) -> Findings:
        """Starts again with smaller excerpts if the model could not read one whole."""
        size = settings.LLM_CHUNK_CHARACTERS
        while True:
            try:
                findings = read(size)
            except ModelError as error:
                self._tokens += error.tokens_used
                if error.reason != Failure.TOO_LONG or size <= _SMALLEST_EXCERPT:
                    error.tokens_used = self._tokens
                    raise
                size = max(_SMALLEST_EXCERPT, size // 3)
                continue
            if not (findings.statements or findings.passed):
                findings = replace(findings, passed=(Passed(None, "nothing_durable"),))
            return replace(findings, tokens_used=self._tokens)

    def _ask(self, instructions: str, excerpt: Excerpt, shape: Json) -> Json:
        if self._token_budget is not None and self._tokens >= self._token_budget:
            raise ModelError(Failure.OVER_BUDGET)
        answer = ask_for_json(instructions, excerpt.prompt(), shape, _REPLY_TOKENS)
        self._tokens += answer.tokens_used
        return answer.value


def _most_telling(excerpts: Iterator[Excerpt]) -> list[Excerpt]:
    latest_first = reversed(list(excerpts))
    return sorted(latest_first, key=_signals, reverse=True)[:_MOST_REVIEW_CALLS]


def _signals(excerpt: Excerpt) -> tuple[bool, bool]:
    said = [line.utterance for line in excerpt.lines.values() if line.quotable]
    return any(it.thumbs_down for it in said), any(it.role == "assistant" for it in said)
