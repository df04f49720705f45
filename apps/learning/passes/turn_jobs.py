"""Tells each job of a thread what became of its messages, whichever job got to them."""

from collections.abc import Sequence
from uuid import UUID

from django.db.models import Q, QuerySet
from django.utils import timezone

from apps.conversations.models import Message, Thread
from apps.jobs.models import Job
from apps.learning.passes.outcome import Outcome, Result

KIND = "learning.after_turn"


def span(job: Job, thread: Thread) -> range:
    """The positions of the messages that a job was queued for."""
    return range(*job.payload.get("positions", (0, thread.length)))


def unsettled(thread: Thread) -> QuerySet[Job]:
    return Job.objects.filter(
        subject_id=thread.subject_id,
        kind=KIND,
        status__in=[*Job.UNFINISHED, Job.Status.FAILED],
        payload__thread_id=str(thread.id),
    )


def has_heeded(thread: Thread, request: Message) -> bool:
    """A job that is tried again must not carry out a request to forget a second time."""
    entry = [{"message": str(request.id)}]
    done = Q(result__forgotten__contains=entry) | Q(result__open_requests__contains=entry)
    return unsettled(thread).filter(done).exists()


def has_erased(thread: Thread, request: Message) -> bool:
    entry = [{"message": str(request.id)}]
    return unsettled(thread).filter(result__forgotten__contains=entry).exists()


def tell(job_ids: Sequence[UUID], result: Result) -> None:
    Job.objects.filter(id__in=job_ids).update(result=result)


def settle(thread: Thread, messages: Sequence[Message], outcome: Outcome, *, done: bool) -> None:
    """Call it in the transaction of the change, so that no crash can part a job from its result.

    Messages are processed in order, so a job is finished once its last one is.
    """
    is_first = True
    for job in unsettled(thread).order_by("id"):
        positions = span(job, thread)
        own: set[UUID | None] = {it.id for it in messages if it.position in positions}
        if not own:
            continue
        if is_first:
            own.add(None)  # the tokens, and whatever concerns no one message, count once
            is_first = False
        changes = {"result": outcome.added_to(job.result, own.__contains__)}
        finished = {"status": Job.Status.DONE, "error": "", "finished_at": timezone.now()}
        is_finished = done and positions[-1] <= messages[-1].position
        Job.objects.filter(id=job.id).update(**changes, **(finished if is_finished else {}))
