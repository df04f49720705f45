"""Chooses who reads: the language model while there is one and tokens are left."""

import time
from collections.abc import Callable
from dataclasses import replace

from apps import llm
from apps.jobs.services import JobFailed, NotYet
from apps.learning.builtin import BuiltinReader
from apps.learning.llm import ModelReader
from apps.learning.services import usage
from apps.learning.transcripts import Findings, Reader, Transcript
from apps.workspaces.models import Workspace

_JUST_NOW_SECONDS = 5
_answered_at = float("-inf")  # when the language model last served this process


def reader_for(workspace: Workspace, builtin: BuiltinReader) -> Reader:
    return _Metered(workspace, builtin) if usage.may_use_model(workspace) else builtin


def failure(error: llm.ModelError) -> JobFailed:
    """A job sits out an outage of any length. An error that only it gets uses up an attempt."""
    others_are_served = time.monotonic() - _answered_at < _JUST_NOW_SECONDS
    may_be_its_own = error.reason in (llm.Failure.TIMED_OUT, llm.Failure.SERVER_ERROR)
    if error.is_transient and not (may_be_its_own and others_are_served):
        return NotYet(str(error), seconds=error.retry_after or 0)
    return JobFailed(str(error), retry=may_be_its_own or error.reason == llm.Failure.UNUSABLE_REPLY)


class _Metered:
    """The language model, within the workspace's daily cap. The built-in reader reads the rest,
    and whatever the model declines to.
    """

    is_slow = needs_notes = True

    def __init__(self, workspace: Workspace, builtin: BuiltinReader) -> None:
        self._workspace, self._builtin = workspace, builtin

    def after_turn(self, transcript: Transcript) -> Findings:
        return self._ask(lambda reader: reader.after_turn(transcript))

    def review(self, transcript: Transcript) -> Findings:
        return self._ask(lambda reader: reader.review(transcript))

    def _ask(self, read: Callable[[Reader], Findings]) -> Findings:
        global _answered_at
        budget = usage.tokens_left(self._workspace)
        try:
            findings = read(ModelReader(budget))
        except llm.ModelError as error:
            usage.record_tokens(self._workspace, error.tokens_used)
            if error.reason not in (llm.Failure.OVER_BUDGET, llm.Failure.REFUSED):
                raise failure(error) from None
            return replace(read(self._builtin), tokens_used=error.tokens_used)
        if findings.tokens_used:
            _answered_at = time.monotonic()
        usage.record_tokens(self._workspace, findings.tokens_used)
        return findings
