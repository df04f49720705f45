"""The second pass: one lesson from a thread that has gone quiet, or why there is none."""

from collections.abc import Sequence
from contextlib import suppress
from uuid import UUID

from django.db import transaction
from django.db.models import F, Q, QuerySet
from django.utils import timezone

from apps import llm
from apps.conversations.models import Feedback, Message, Thread
from apps.core.errors import NotFound
from apps.jobs import services as jobs
from apps.jobs.models import Job
from apps.learning.checks import Rejected
from apps.learning.models import Review
from apps.learning.pipeline import after_turn, extractors, readings
from apps.learning.pipeline.applying import Applier, snapshot
from apps.learning.pipeline.extractors import Findings
from apps.learning.pipeline.outcome import Outcome, Result
from apps.learning.proposals import SaveNote, Utterance
from apps.memories.models import Evidence, Note
from apps.workspaces.callers import Caller
from apps.workspaces.selectors import is_paused
from apps.workspaces.services import lock_subject

_MOST_MESSAGES = 400  # of a longer thread, the latest
_EARLIER_REQUESTS = 50
_LONGEST_REQUEST = 1000


def run(job: Job) -> Result:
    """Review the job's thread, or else each of its user's threads that has something new."""
    if llm.is_configured():
        jobs.expect_long_wait()
    outcome = Outcome(reason="nothing_new")
    if "thread_id" in job.payload:
        ids = [job.payload["thread_id"]]
    else:
        unread = Q(review=None) | Q(length__gt=F("review__messages_read"))
        commented = Q(feedback__created_at__gt=F("review__reviewed_at"))
        threads = Thread.objects.filter(unread | commented, Q(subject_id=job.subject_id))
        ids = list(threads.order_by("id").values_list("id", flat=True).distinct())
    for thread in map(readings.load_thread, ids):
        with suppress(NotFound):  # erased meanwhile
            if thread:
                after_turn.catch_up(thread, thread.length)
                _ThreadReview(thread, outcome).run()
    return outcome.added_to({})


class _ThreadReview:
    def __init__(self, thread: Thread, outcome: Outcome) -> None:
        self.thread, self.subject, self.outcome = thread, thread.subject, outcome
        self.caller = Caller.system(self.subject.agent.workspace)
        # The review covers these, and leaves whatever arrives while it runs to the next one.
        self.length = thread.length
        comments = thread.feedback.filter(confined=False).exclude(comment="")
        self.comment_ids = list(comments.order_by("id").values_list("id", flat=True))

    def run(self) -> None:
        if self._hindrance() or not self._has_news(self._last_review()):
            with transaction.atomic():
                self._lock()
                self._finish(self._hindrance())
            return
        utterances = self._utterances()
        seen = snapshot(self.subject, utterances, self._earlier_requests())
        findings = extractors.extract(self.subject.agent, "review", seen.reading)
        self.outcome.extractor = findings.extractor
        self.outcome.tokens_used += findings.extraction.tokens_used
        with transaction.atomic():
            self._lock()
            last = self._last_review()
            if self._hindrance() or not self._has_news(last):
                self._finish(self._hindrance())
                return
            applier = Applier(self.caller, self.subject, self._utterances(), seen, self.outcome)
            reason = self._learn(applier, findings, last)
            read = {"messages_read": self.length, "comments_read": len(self.comment_ids)}
            Review.objects.update_or_create(
                thread=self.thread,
                defaults={**read, "reason": reason, "reviewed_at": timezone.now()},
            )
            self._finish(reason)

    def _learn(self, applier: Applier, findings: Findings, last: Review | None) -> str:
        """Why nothing was saved, if nothing was."""
        extraction = findings.extraction
        proposal = next((it for it in extraction.proposals if isinstance(it, SaveNote)), None)
        if proposal is None:
            reason = next((it.reason for it in extraction.passed), "no_lesson")
            return "no_lesson" if reason == "nothing_durable" else reason
        try:
            by_model = findings.extractor == "model"
            new, evidence = applier.draft(proposal, by_model=by_model, in_review=True)
            _check_unused(evidence)
            if applier.timeline.twin(new, proposal):
                touched = applier.timeline.enter(new, evidence, proposal)
            else:
                touched = self._teach(applier, new, evidence, proposal, last)
        except Rejected as rejected:
            self.outcome.reject(proposal.source_id, rejected.reason)
            return rejected.reason
        applier.report(proposal.source_id, touched)
        return ""

    def _teach(
        self,
        applier: Applier,
        new: Note,
        evidence: Evidence,
        proposal: SaveNote,
        last: Review | None,
    ) -> list[tuple[Note, str]]:
        lesson = self.subject.notes.filter(lesson_of=self.thread).first()
        if lesson and last and not self._is_unread(proposal.source_id, last):
            raise Rejected("one_lesson_only")
        if lesson and lesson.status == Note.Status.ACTIVE and not _was_taken_up(lesson):
            return applier.timeline.revise(lesson, new, evidence, proposal)
        new.lesson_of = None if lesson else self.thread
        touched = applier.timeline.enter(new, evidence, proposal)
        if lesson:  # the old one is retired, history or the user's own by now, and stays as it is
            Note.objects.filter(id=lesson.id).update(lesson_of=None)
            Note.objects.filter(id=new.id).update(lesson_of=self.thread)
        return touched

    def _utterances(self) -> list[Utterance]:
        """The messages, each followed by the comments on it."""
        found = self._retained(self.thread.messages.filter(position__lt=self.length))
        messages = list(found.order_by("-position")[:_MOST_MESSAGES])[::-1]
        positions = {message.id: message.position for message in messages}
        said = readings.learnable(self.thread, messages, all_new=True)
        placed = [(positions[it.id], it) for it in said]
        comments = Feedback.objects.filter(id__in=self.comment_ids).select_related("message")
        placed += [
            (it.message.position if it.message else self.length, readings.comment(it))
            for it in comments.order_by("id")
        ]
        return [utterance for _, utterance in sorted(placed, key=lambda pair: pair[0])]

    def _earlier_requests(self) -> Sequence[str]:
        said = self._retained(self.subject.messages.filter(by_owner=True, confined=False))
        latest = said.exclude(thread=self.thread).order_by("-at")[:_EARLIER_REQUESTS]
        return [text[:_LONGEST_REQUEST] for text in latest.values_list("content", flat=True)][::-1]

    def _retained(self, messages: QuerySet[Message]) -> QuerySet[Message]:
        return messages.filter(Message.RULE.kept(self.subject.agent))

    def _is_unread(self, source_id: UUID, last: Review) -> bool:
        unread = self.thread.messages.filter(position__gte=last.messages_read)
        is_comment = source_id in self.comment_ids[last.comments_read :]
        return is_comment or unread.filter(id=source_id).exists()

    def _last_review(self) -> Review | None:
        return Review.objects.filter(thread=self.thread).first()

    def _has_news(self, last: Review | None) -> bool:
        if last is None:
            return True
        return self.length > last.messages_read or len(self.comment_ids) > last.comments_read

    def _hindrance(self) -> str:
        return readings.hindrance(self.thread, paused=is_paused(self.subject))

    def _lock(self) -> None:
        self.subject = lock_subject(self.caller, self.subject.id)
        self.thread = readings.current(self.subject, self.thread)

    def _finish(self, reason: str) -> None:
        self.outcome.reason = reason or self.outcome.reason
        Thread.objects.filter(id=self.thread.id, length=self.length).update(review_due_at=None)


def _check_unused(evidence: Evidence) -> None:
    """Words whose note was retired or superseded must not come back as a lesson."""
    used = Evidence.objects.filter(
        Q(message=evidence.message_id) if evidence.message_id else Q(feedback=evidence.feedback_id)
    )
    for quote, status in used.values_list("quote", "note__status"):
        if quote in evidence.quote or evidence.quote in quote:
            raise Rejected("retired" if status == Note.Status.RETIRED else "already_known")


def _was_taken_up(lesson: Note) -> bool:
    """Said again or edited by a person, it is more than this thread's lesson."""
    return bool(lesson.confirmations) or lesson.history.exclude(actor_kind="system").exists()
