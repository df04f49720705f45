"""Chooses who reads: the language model while there is one and tokens are left."""

from collections.abc import Callable
from dataclasses import replace

from apps import llm
from apps.jobs.services import JobFailed
from apps.learning.builtin import BuiltinReader
from apps.learning.llm import ModelReader
from apps.learning.services import usage
from apps.learning.transcripts import Findings, Reader, Transcript
from apps.workspaces.models import Workspace


def reader_for(workspace: Workspace, builtin: BuiltinReader) -> Reader:
    return _Metered(workspace, builtin) if usage.may_use_model(workspace) else builtin


def failure(error: llm.ModelError) -> JobFailed:
    may_pass = error.is_transient or error.reason == llm.Failure.UNUSABLE_REPLY
    return JobFailed(str(error), retry=may_pass)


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
        budget = usage.tokens_left(self._workspace)
        try:
            findings = read(ModelReader(budget))
        except llm.ModelError as error:
            usage.record_tokens(self._workspace, error.tokens_used)
            if error.reason not in (llm.Failure.OVER_BUDGET, llm.Failure.REFUSED):
                raise failure(error) from None
            return replace(read(self._builtin), tokens_used=error.tokens_used)
        usage.record_tokens(self._workspace, findings.tokens_used)
        return findings
