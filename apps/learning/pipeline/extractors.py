"""Chooses who reads a thread: the language model while there is one and tokens are left."""

from dataclasses import dataclass, replace
from functools import cache
from typing import Literal

from apps import llm
from apps.index import embedding
from apps.jobs.services import JobFailed
from apps.learning.builtin import BuiltinExtractor
from apps.learning.llm import ModelExtractor
from apps.learning.proposals import Extraction, Reading
from apps.learning.services import usage
from apps.workspaces.models import Agent

Pass = Literal["after_turn", "review"]


@dataclass(frozen=True)
class Findings:
    extraction: Extraction
    extractor: Literal["builtin", "model"]


@cache
def builtin(*, semantic: bool) -> BuiltinExtractor:
    return BuiltinExtractor(embedding.embed if semantic else None)


def by_rules(agent: Agent, which: Pass, reading: Reading) -> Findings:
    return Findings(getattr(builtin(semantic=agent.semantic_search), which)(reading), "builtin")


def extract(agent: Agent, which: Pass, reading: Reading) -> Findings:
    """Call it outside any transaction. A model that fails for good fails the job."""
    if not llm.is_configured() or (budget := usage.tokens_left(agent.workspace)) == 0:
        return by_rules(agent, which, reading)
    try:
        extraction: Extraction = getattr(ModelExtractor(budget), which)(reading)
    except llm.ModelError as error:
        usage.record_tokens(agent.workspace, error.tokens_used)
        if error.reason != llm.Failure.OVER_BUDGET:
            raise failure(error) from None
        extraction = by_rules(agent, which, reading).extraction
        return Findings(replace(extraction, tokens_used=error.tokens_used), "builtin")
    usage.record_tokens(agent.workspace, extraction.tokens_used)
    return Findings(extraction, "model")


def failure(error: llm.ModelError) -> JobFailed:
    may_pass = error.is_transient or error.reason == llm.Failure.UNUSABLE_REPLY
    return JobFailed(str(error), retry=may_pass)
