"""The reader that asks a language model."""

from collections.abc import Iterable

from django.conf import settings

from apps.learning.transcripts import Findings, Passed, Transcript
from apps.llm import Failure, ModelError, ask_for_json
from apps.memories.statements import Statement

from . import prompts
from .answers import read_answer
from .excerpts import Excerpt, review_excerpts, turn_excerpts
from .shapes import Json

_REPLY_TOKENS = 1024
_MOST_REVIEW_CALLS = 4


class ModelReader:
    """Raises `ModelError`, with all tokens spent so far, when any call fails for good.

    No call starts once `token_budget` is spent, so one pass overshoots it by one call at most.
    """

    is_slow = needs_notes = True

    def __init__(self, token_budget: int | None = None) -> None:
        self._token_budget = token_budget

    def after_turn(self, transcript: Transcript) -> Findings:
        excerpts = turn_excerpts(transcript, settings.LLM_CHUNK_CHARACTERS)
        instructions = prompts.after_turn_instructions(transcript.focus)
        return self._read(excerpts, instructions, prompts.AFTER_TURN_SHAPE, one_lesson=False)

    def review(self, transcript: Transcript) -> Findings:
        """Reads a long thread from its end, parts with a thumbs-down first, until a lesson."""
        latest_first = reversed(list(review_excerpts(transcript, settings.LLM_CHUNK_CHARACTERS)))
        excerpts = sorted(latest_first, key=_has_thumbs_down, reverse=True)[:_MOST_REVIEW_CALLS]
        instructions = prompts.review_instructions(transcript.focus)
        return self._read(excerpts, instructions, prompts.REVIEW_SHAPE, one_lesson=True)

    def _read(
        self, excerpts: Iterable[Excerpt], instructions: str, shape: Json, *, one_lesson: bool
    ) -> Findings:
        statements: list[Statement] = []
        passed: list[Passed] = []
        tokens = 0
        for excerpt in excerpts:
            if self._token_budget is not None and tokens >= self._token_budget:
                raise ModelError(Failure.OVER_BUDGET, tokens_used=tokens)
            try:
                answer = ask_for_json(instructions, excerpt.prompt(), shape, _REPLY_TOKENS)
            except ModelError as error:
                error.tokens_used += tokens
                raise
            tokens += answer.tokens_used
            found, dropped = read_answer(answer.value, excerpt)
            statements += [it for it in found if it.text or not one_lesson]
            passed += dropped
            if one_lesson and statements:
                break
        if not statements and not passed:
            passed.append(Passed(None, "nothing_durable"))
        return Findings("model", tuple(statements), tuple(passed), tokens)


def _has_thumbs_down(excerpt: Excerpt) -> bool:
    return any(line.quotable and line.utterance.thumbs_down for line in excerpt.lines.values())
