"""The first pass: index a thread's new messages and learn from them, each exactly once."""

from collections.abc import Iterator, Sequence
from contextlib import nullcontext, suppress
from dataclasses import dataclass, replace
from uuid import UUID

from django.db import transaction
from django.utils import timezone

from apps.conversations.indexing import finish
from apps.conversations.models import Message, Thread
from apps.core import locks
from apps.core.errors import NotFound
from apps.jobs import services as jobs
from apps.jobs.models import Job
from apps.jobs.services import JobFailed
from apps.learning.pipeline import endings, extractors, forgetting, readings, turn_jobs
from apps.learning.pipeline.applying import Applier, Snapshot, snapshot
from apps.learning.pipeline.extractors import Findings
from apps.learning.pipeline.outcome import Outcome, Result
from apps.learning.proposals import Utterance
from apps.learning.services import usage
from apps.workspaces.callers import Caller
from apps.workspaces.selectors import is_paused
from apps.workspaces.services import lock_subject

_LOADED_AT_ONCE = 1000
_READ_AT_ONCE = 200


def run(job: Job) -> Result:
    thread = readings.load_thread(job.payload["thread_id"]) if job.payload else None
    if thread is None:
        return Outcome(reason="erased").added_to({})
    with suppress(NotFound):  # erased meanwhile
        catch_up(thread, turn_jobs.span(job, thread).stop)
    result = Job.objects.filter(id=job.id).values_list("result", flat=True).first()
    return result or Outcome(reason="nothing_new").added_to({})


def catch_up(thread: Thread, end: int) -> None:
    """Process the messages before a position. NotFound if the user is erased meanwhile.

    With rules alone, a thread's jobs take turns and the first does the work of all that wait. A
    model is slow, so nobody waits for it: jobs may overlap, and the first to commit counts.
    """
    with_model = usage.may_use_model(thread.subject.agent.workspace)
    waiting = thread.messages.filter(processed_at=None).order_by("position")
    if with_model:
        waiting = waiting.filter(position__lt=end)
    with nullcontext() if with_model else locks.lock(f"learning:{thread.id}"):
        while pending := list(waiting[:_LOADED_AT_ONCE]):
            if pending[0].position >= end:
                return
            _Pass(thread, with_model=with_model).process(pending)
            if pending[-1].position + 1 >= end:
                return


@dataclass(frozen=True)
class _Read:
    seen: Snapshot
    findings: Findings


class _Pass:
    def __init__(self, thread: Thread, *, with_model: bool) -> None:
        self.thread, self.subject, self.agent = thread, thread.subject, thread.subject.agent
        self.caller = Caller.system(self.agent.workspace)
        self.with_model = with_model
        # Requests to forget that a model may make more of, as they read before the rules cut them.
        self.unmet: dict[UUID, str] = {}

    def process(self, pending: Sequence[Message]) -> None:
        requests = list(filter(forgetting.is_request, pending))
        if any(forgetting.forget_everything(self.caller, self.thread, it) for it in requests):
            raise NotFound("The user has been erased.")
        if any(forgetting.forget_thread(self.caller, self.thread, it) for it in requests):
            raise NotFound("The thread has been erased.")
        finish(self.subject, pending)
        if self.with_model and self._has_something_to_read(pending):
            jobs.expect_long_wait()
        for batch in _batches(pending, requests):
            first = batch[0]
            if first in requests:
                understood = forgetting.forget_as_asked(self.caller, self.thread, first)
                if self.with_model and not understood:
                    self.unmet[first.id] = first.content
            holds_up_request = bool(requests) and batch[-1].position < requests[-1].position
            self._commit(batch, self._read(batch, must_finish=holds_up_request))

    def _has_something_to_read(self, batch: Sequence[Message]) -> bool:
        if not any(message.by_owner and not message.confined for message in batch):
            return False
        return not self._hindrance(paused=self.with_model and is_paused(self.subject))

    def _read(self, batch: Sequence[Message], *, must_finish: bool) -> _Read | None:
        if not self._has_something_to_read(batch):
            return None
        window = list(readings.with_lead_in(self.thread, batch))
        said = readings.learnable(self.thread, window, all_new=False)
        if (first := batch[0].id) in self.unmet:
            said = [replace(it, text=self.unmet[first]) if it.id == first else it for it in said]
        seen = snapshot(self.subject, said)
        if self.with_model:
            with suppress(JobFailed) if must_finish else nullcontext():
                return _Read(seen, extractors.extract(self.agent, "after_turn", seen.reading))
        return _Read(seen, extractors.by_rules(self.agent, "after_turn", seen.reading))

    @transaction.atomic
    def _commit(self, batch: Sequence[Message], read: _Read | None) -> None:
        self._lock()
        window = list(readings.with_lead_in(self.thread, batch))
        fresh = [message for message in window if message.processed_at is None]
        if not fresh:
            return
        outcome = Outcome(reason=self._hindrance(paused=is_paused(self.subject)))
        if not outcome.reason and all(message.confined for message in fresh):
            outcome.reason = "confined"
        if read:
            outcome.tokens_used = read.findings.extraction.tokens_used
        if read and not outcome.reason:
            self._learn(read, readings.learnable(self.thread, window, all_new=False), outcome)
            endings.apply_later_ones(self.caller, self.subject, outcome)
        Message.objects.filter(id__in=[it.id for it in fresh]).update(processed_at=timezone.now())
        turn_jobs.settle(self.thread, fresh, outcome, done=True)

    def _learn(self, read: _Read, utterances: list[Utterance], outcome: Outcome) -> None:
        extraction = read.findings.extraction
        outcome.extractor = read.findings.extractor
        for passed in extraction.passed:
            outcome.reject(passed.source_id, passed.reason)
        if not (extraction.proposals or extraction.condensed):
            return
        applier = Applier(self.caller, self.subject, utterances, read.seen, outcome)
        if outcome.extractor == "model" or not (applier.is_stale or extraction.condensed):
            applier.apply(read.findings)
            return
        # Rules are quick to run again. One message at a time, against the notes as they now stand,
        # gives the same history however the messages happened to be batched.
        idle = {passed.source_id for passed in extraction.passed}
        for place, said in enumerate(utterances):
            if said.is_new and said.id not in idle:
                before = utterances[max(0, place - readings.EARLIER_MESSAGES) : place]
                alone = [*(replace(it, is_new=False) for it in before), said]
                seen = snapshot(self.subject, alone)
                findings = extractors.by_rules(self.agent, "after_turn", seen.reading)
                Applier(self.caller, self.subject, alone, seen, outcome).apply(findings)

    def _lock(self) -> None:
        self.subject = self.thread.subject = lock_subject(self.caller, self.subject.id)
        self.agent = self.subject.agent

    def _hindrance(self, *, paused: bool) -> str:
        off = "" if self.agent.auto_extract else "auto_extract_off"
        return readings.hindrance(self.thread, paused=paused) or off


def _batches(pending: Sequence[Message], requests: Sequence[Message]) -> Iterator[list[Message]]:
    """A request to forget begins a batch, so that it finds what came before it as notes."""
    batch: list[Message] = []
    for message in pending:
        if batch and (len(batch) == _READ_AT_ONCE or message in requests):
            yield batch
            batch = []
        batch.append(message)
    yield batch
