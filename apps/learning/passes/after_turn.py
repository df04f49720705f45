"""The first pass: heed a thread's requests to forget, then learn from each new message once."""

from collections.abc import Iterator
from contextlib import contextmanager, suppress

from django.db import transaction
from django.utils import timezone

from apps.conversations import indexing
from apps.conversations.models import Message, Thread
from apps.core import locks
from apps.core.errors import NotFound
from apps.jobs import services as jobs
from apps.jobs.models import Job
from apps.language.reader import Unavailable
from apps.learning import forgetting, guests
from apps.learning.builtin import BuiltinReader
from apps.learning.passes import loading, turn_jobs
from apps.learning.passes.outcome import Outcome, Result
from apps.learning.readers import reader_for
from apps.learning.transcripts import Findings, Transcript
from apps.memories import services as memories
from apps.memories.services.planning import Plan
from apps.workspaces.callers import Caller
from apps.workspaces.services import lock_subject

_READ_AT_ONCE = 200


def run(job: Job) -> Result | jobs.Rest:
    thread = loading.load_thread(job.payload["thread_id"]) if job.payload else None
    if thread is None:
        return Outcome(reason="erased").added_to({})
    turns = Turns(thread, turn_jobs.span(job, thread).stop)

    def learn() -> Result:
        with reading():
            turns.learn()
        result = Job.objects.filter(id=job.id).values_list("result", flat=True).first()
        return result or Outcome(reason="nothing_new").added_to({})

    def learn_slowly() -> Result:
        with _alone_with(thread), reading():
            turns.take_in_waiting()
            turns.learn()
            while turns.take_in_waiting():  # the jobs of these have stepped back
                turns.learn()
        return learn()

    # A thread's jobs take turns, but none waits for another's language model.
    with locks.lock(f"learning:{thread.id}"):
        with reading():
            turns.heed()
        return learn_slowly if turns.must_wait else learn()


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

    def __init__(self, thread: Thread, end: int) -> None:
        self.thread, self.subject, self.end = thread, thread.subject, end
        self.caller = Caller.system(self.subject.agent.workspace)
        self.builtin = BuiltinReader()
        self.reader = reader_for(self.subject.agent.workspace, self.builtin)
        self.must_wait = False  # on a language model

    def heed(self) -> None:
        """What must wait for no language model. It also acts while memory is paused or off."""
        has_words = False
        for batch in self._batches():
            indexing.finish(self.subject, batch)
            guests.heed(self.caller, self.thread, batch, self.builtin)
            forgetting.heed(self.caller, self.thread, batch, self.builtin)
            has_words |= any(map(self._is_learnable, batch))
        self.must_wait = self.reader.is_slow and has_words and not self._hindrance()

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
            self.thread = loading.load_thread(self.thread.id) or self.thread
            self.subject = self.thread.subject
        for batch in self._batches():
            transcript, findings, plan = Transcript(()), Findings("builtin"), Plan([])
            if any(map(self._is_learnable, batch)) and not self._hindrance():
                window = list(loading.with_lead_in(self.thread, batch))
                said = loading.learnable(self.thread, window, all_new=False)
                transcript = loading.transcript_for(self.reader, self.subject, said)
                findings = self.reader.after_turn(transcript)
                forgetting.heed_the_model(self.caller, self.thread, findings.requests)
                statements = loading.labelled(self.thread, findings.statements, batch)
                plan = memories.plan(self.subject.agent, self.subject, statements)
            self._commit(batch, transcript, findings, plan)

    @transaction.atomic
    def _commit(
        self, batch: list[Message], transcript: Transcript, findings: Findings, plan: Plan
    ) -> None:
        self.subject = self.thread.subject = lock_subject(self.caller, self.subject.id)
        window = list(loading.with_lead_in(self.thread, batch))
        fresh = [message for message in window if message.processed_at is None]
        if not fresh:  # another job got there first
            return
        is_confined = all(message.confined for message in fresh)
        outcome = Outcome(tokens_used=findings.tokens_used)
        outcome.reason = self._hindrance() or ("confined" if is_confined else "")
        if transcript.utterances and not outcome.reason:
            now = loading.learnable(self.thread, window, all_new=False)
            stale = loading.overtaken(self.subject, transcript, plan.statements, now)
            outcome.note_findings(findings, plan.statements, stale)
            outcome.note_changes(memories.commit(self.caller, self.subject, plan.without(stale)))
        Message.objects.filter(id__in=[it.id for it in fresh]).update(processed_at=timezone.now())
        turn_jobs.settle(self.thread, fresh, outcome, done=True)

    def _batches(self) -> Iterator[list[Message]]:
        waiting = self.thread.messages.filter(processed_at=None, position__lt=self.end)
        start = 0
        while start < self.end and (
            batch := list(waiting.filter(position__gte=start).order_by("position")[:_READ_AT_ONCE])
        ):
            yield batch
            start = batch[-1].position + 1

    def _hindrance(self) -> str:
        off = "" if self.subject.agent.auto_extract else "auto_extract_off"
        return loading.hindrance(self.thread) or off

    def _is_learnable(self, message: Message) -> bool:
        """A language model also reads what the assistant did, which may arrive on its own."""
        is_reply = self.reader.is_slow and message.role == Message.Role.ASSISTANT
        return (message.by_owner or is_reply) and not message.confined
