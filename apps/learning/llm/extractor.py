"""The extractor that asks a language model."""

from collections.abc import Iterable

from django.conf import settings

from apps.llm import Failure, ModelError, ask_for_json

from ..proposals import Extraction, ForgetEverything, Passed, Proposal, Reading, SaveNote
from ..speech import asks_to_forget_everything
from . import prompts
from .answers import read_answer
from .excerpts import Excerpt, review_excerpts, turn_excerpts
from .shapes import Json

_REPLY_TOKENS = 1024
_MOST_REVIEW_CALLS = 4


class ModelExtractor:
    """Raises `ModelError`, with all tokens spent so far, when any call fails for good.

    No call starts once `token_budget` is spent, so one pass overshoots it by one call at most.
    """

    def __init__(self, token_budget: int | None = None) -> None:
        self._token_budget = token_budget

    def after_turn(self, reading: Reading) -> Extraction:
        for said in reading.utterances:
            is_owners_turn = said.is_new and said.by_owner and said.role == "user"
            if is_owners_turn and asks_to_forget_everything(said.text):
                # Decided without the model, which also need not hear any more of this person.
                return Extraction((ForgetEverything(said.id, said.text),))
        excerpts = turn_excerpts(reading, settings.LLM_CHUNK_CHARACTERS)
        instructions = prompts.after_turn_instructions(reading.focus)
        return self._extract(excerpts, instructions, prompts.AFTER_TURN_SHAPE, one_lesson=False)

    def review(self, reading: Reading) -> Extraction:
        """Reads a long thread from its end, parts with a thumbs-down first, until a lesson."""
        latest_first = reversed(list(review_excerpts(reading, settings.LLM_CHUNK_CHARACTERS)))
        excerpts = sorted(latest_first, key=_has_thumbs_down, reverse=True)[:_MOST_REVIEW_CALLS]
        instructions = prompts.review_instructions(reading.focus)
        return self._extract(excerpts, instructions, prompts.REVIEW_SHAPE, one_lesson=True)

    def _extract(
        self, excerpts: Iterable[Excerpt], instructions: str, shape: Json, *, one_lesson: bool
    ) -> Extraction:
        proposals: list[Proposal] = []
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
            proposals += [p for p in found if not one_lesson or isinstance(p, SaveNote)]
            passed += dropped
            if one_lesson and proposals:
                passed += [Passed(extra.source_id, "one_lesson_only") for extra in proposals[1:]]
                del proposals[1:]
                break
        if not proposals and not passed:
            passed.append(Passed(None, "nothing_durable"))
        return Extraction(tuple(proposals), tuple(passed), tokens)


def _has_thumbs_down(excerpt: Excerpt) -> bool:
    return any(line.quotable and line.utterance.thumbs_down for line in excerpt.lines.values())
