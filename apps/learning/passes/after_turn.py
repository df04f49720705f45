"""The first pass: heed a thread's requests to forget, then learn from each new message once."""

from collections.abc import Iterator
from contextlib import contextmanager, suppress
from uuid import UUID

from apps.conversations import indexing
from apps.conversations.models import Message, Thread
from apps.core import locks, writes
from apps.core.errors import NotFound
from apps.jobs import services as jobs
from apps.jobs.models import Job
from apps.language.reader import Unavailable
from apps.learning import forgetting, guests
from apps.learning.builtin import BuiltinReader
from apps.learning.passes import fixes, loading, turn_jobs
from apps.learning.passes.loading import Window
from apps.learning.passes.outcome import Outcome, Result
from apps.learning.readers import reader_for
from apps.learning.transcripts import Findings, Transcript
from apps.memories import services as memories
from apps.memories.services.planning import Plan
from apps.schemas.models import Schema
from apps.workspaces.callers import Caller
from apps.workspaces.services import lock_subject

_READ_AT_ONCE, _SENT_AT_ONCE = 32, 200  # by the built-in reader, and to a language model
_CHARACTERS_AT_ONCE = 5000  # which take about a slice
_LIVE_BACKLOG = 8  # earlier messages that a live turn may learn from before its own
_LIVE_PATIENCE_SECONDS = 0.3


def run(job: Job) -> Result | jobs.Rest | jobs.Next:
    if not job.payload:
        return Outcome(reason="erased").added_to({})
    thread, schema = loading.load_with_schema(job.payload["thread_id"])
    if thread is None:
        return Outcome(reason="erased").added_to({})
    span, is_live = turn_jobs.span(job, thread), job.queue == jobs.LIVE
    turns = Turns(thread, span.stop, schema)

    def result() -> Result | jobs.Next:
        if job.id in turns.finished:
            return jobs.Next.NOTHING
        stored = Job.objects.filter(id=job.id).values_list("result", flat=True).first()
        return stored or Outcome(reason="nothing_new").added_to({})

    def learn_slowly() -> Result | jobs.Next:
        with _alone_with(thread), reading():
            turns.take_in_waiting()
            turns.learn()
            while turns.take_in_waiting():  # the jobs of these have stepped back
                turns.learn()
        return result()

    # A thread's jobs take turns, but none waits for another's language model. A live turn that
    # finds its thread's history still being loaded goes to wait behind it, in the bulk queue.
    patience = _LIVE_PATIENCE_SECONDS if is_live and not job.urgent else None
    with locks.lock(f"learning:{thread.id}", seconds=patience) as is_ours, reading():
        if not is_ours:
            return jobs.Next.SLICE
        window = turns.window_from(0)
        if is_live and window and window.batch[0].position < span.start - _LIVE_BACKLOG:
            if job.urgent:
                turns.heed(span.start)
            return jobs.Next.SLICE
        if turns.reader.is_slow:
            turns.heed()
            if turns.must_wait:
                return learn_slowly
            turns.learn()
            return result()
        if window and not is_live and window.end - window.batch[0].position < _READ_AT_ONCE:
            # The thread's next turns are waiting too, and cost less if they are read together.
            turns.end = max(span.stop, min(thread.length, window.batch[0].position + _READ_AT_ONCE))
            window = turns.window_from(0) if turns.end > span.stop else window
        while window:
            window = window.shortened(_CHARACTERS_AT_ONCE)
            turns.learn_from(window.batch, turns.heed_in(window))
            if window.end < turns.end and jobs.slice_is_over(job):
                return jobs.Next.SLICE
            window = turns.window_from(window.end)
    return result()


@contextmanager
def _alone_with(thread: Thread) -> Iterator[None]:
    """Two jobs at once would pay for the same messages twice."""
    with locks.try_lock(f"model:{thread.id}") as free:
        if not free:
            raise jobs.NotYet("An earlier turn of this thread is still with the language model.")
        yield


@contextmanager
def reading() -> Iterator[None]:
    """The work ends quietly if the user is erased, and waits if the built-in model is missing."""
    try:
        with suppress(NotFound):
            yield
    except Unavailable:
        raise jobs.NotYet("The built-in model has not been downloaded yet.") from None


class Turns:
    """A thread's messages, before a position, that have not been learned from."""

    def __init__(self, thread: Thread, end: int, schema: Schema | None = None) -> None:
        self.thread, self.subject, self.end, self._schema = thread, thread.subject, end, schema
        self.caller = Caller.system(self.subject.agent.workspace)
        self.builtin = BuiltinReader()
        self.reader = reader_for(self.subject.agent.workspace, self.builtin)
        self.must_wait = False  # on a language model
        self.finished: set[UUID] = set()  # the jobs whose last message has been learned from

    def window_from(self, start: int) -> Window | None:
        size = _SENT_AT_ONCE if self.reader.is_slow else _READ_AT_ONCE
        return loading.next_window(self.thread, start, self.end, size) if start < self.end else None

    def heed(self, start: int = 0) -> None:
        """What must wait for no language model. It also acts while memory is paused or off."""
        has_words = False
        while window := self.window_from(start):
            self.heed_in(window)
            has_words |= any(map(self._is_learnable, window.batch))
            start = window.end
        self.must_wait = self.reader.is_slow and has_words and not self._hindrance()

    def heed_in(self, window: Window) -> list[Message]:
        """Gives the window's messages as they stand afterwards."""
        messages, batch = window.messages, window.batch
        indexing.finish(self.subject, batch, window.stored)
        if not (to_us := [it for it in batch if not it.imported]):
            return messages
        if guests.heed(self.caller, self.thread, to_us, messages, self.builtin):
            messages = loading.with_lead_in(self.thread, batch)
        if forgetting.heed(self.caller, self.thread, to_us, messages, self.builtin):
            messages = loading.with_lead_in(self.thread, batch)
        return messages

    def take_in_waiting(self) -> bool:
        """Reach to the thread's end, so that one call reads every turn that has piled up."""
        lengths = Thread.objects.filter(id=self.thread.id).values_list("length", flat=True)
        if (length := lengths.first() or 0) <= self.end:
            return False
        self.end = length
        with locks.lock(f"learning:{self.thread.id}"):
            self.heed()
        return True

    def learn(self) -> None:
        if self.must_wait:  # for a while, perhaps, in which the agent's settings have changed
            thread, self._schema = loading.load_with_schema(self.thread.id)
            self.thread = thread or self.thread
            self.subject = self.thread.subject
        start = 0
        while window := self.window_from(start):
            self.learn_from(window.batch, window.messages)
            start = window.end

    def learn_from(self, batch: list[Message], messages: list[Message]) -> None:
        transcript, findings, plan = Transcript(()), Findings("builtin"), Plan([])
        # A pause is looked up at the commit, and first only if words would leave the machine.
        is_wanted = not self._hindrance(None if self.reader.is_slow else False)
        if is_wanted and any(map(self._is_learnable, batch)):
            said = loading.learnable(self.thread, messages, all_new=False)
            transcript = loading.transcript_for(self.reader, self.subject, said, self._schema)
            findings = self.reader.after_turn(transcript)
            forgetting.heed_the_model(self.caller, self.thread, findings.requests)
            statements = loading.labelled(self.thread, findings.statements, batch)
            plan = memories.plan(self.subject.agent, self.subject, statements)
        if any(it.role == Message.Role.TOOL for it in messages):
            fixes.hasten_review(self.thread, batch)
        self.finished |= self._commit(batch, transcript, findings, plan)

    @writes.together()
    def _commit(
        self, batch: list[Message], transcript: Transcript, findings: Findings, plan: Plan
    ) -> set[UUID]:
        self.subject = self.thread.subject = lock_subject(self.caller, self.subject.id)
        window, is_paused = loading.mark_processed(self.thread, batch)
        fresh = [it for it in window if it.position >= batch[0].position and not it.processed_at]
        if not fresh:  # another job got there first
            return set()
        is_confined = all(message.confined for message in fresh)
        outcome = Outcome(tokens_used=findings.tokens_used)
        outcome.reason = self._hindrance(is_paused) or ("confined" if is_confined else "")
        if transcript.utterances and not outcome.reason:
            now = loading.learnable(self.thread, window, all_new=False)
            stale = loading.overtaken(self.subject, transcript, plan.statements, now)
            outcome.note_findings(findings, plan.statements, stale)
            outcome.note_changes(memories.commit(self.caller, self.subject, plan.without(stale)))
        return turn_jobs.settle(self.thread, fresh, outcome, done=True)

    def _hindrance(self, is_paused: bool | None = None) -> str:
        off = "" if self.subject.agent.auto_extract else "auto_extract_off"
        return loading.hindrance(self.thread, is_paused) or off

    def _is_learnable(self, message: Message) -> bool:
        """A language model also reads what the assistant did, which may arrive on its own."""
        is_reply = self.reader.is_slow and message.role == Message.Role.ASSISTANT
        return (message.by_owner or is_reply) and not message.confined
