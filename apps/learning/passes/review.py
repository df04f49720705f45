"""The second pass: one lesson from a thread that has gone quiet, or why there is none."""

from dataclasses import replace
from functools import partial
from uuid import UUID

from django.db import transaction
from django.db.models import F, Q
from django.utils import timezone

from apps.conversations.models import Feedback, Message, Thread
from apps.jobs import services as jobs
from apps.jobs.models import Job
from apps.learning.models import Review
from apps.learning.passes import fixes, loading, summaries
from apps.learning.passes.after_turn import Turns, reading
from apps.learning.passes.outcome import Outcome, Result
from apps.learning.transcripts import Findings, Transcript, Utterance
from apps.memories import services as memories
from apps.memories.models import Evidence, Note
from apps.memories.services.planning import Plan
from apps.memories.statements import Action, Change, Statement
from apps.workspaces import access
from apps.workspaces.services import lock_subject

_EARLIER_REQUESTS = 50
_LONGEST_REQUEST = 1000


def run(job: Job) -> Result | jobs.Rest:
    """Review the job's thread, or else each of its user's threads that has something new."""
    if "thread_id" in job.payload:
        ids = [job.payload["thread_id"]]
    else:
        unread = Q(review=None) | Q(length__gt=F("review__messages_read"))
        commented = Q(feedback__created_at__gt=F("review__reviewed_at"))
        threads = Thread.objects.filter(unread | commented, Q(subject_id=job.subject_id))
        ids = list(threads.order_by("id").values_list("id", flat=True).distinct())
    due = [Turns(thread, thread.length) for thread in map(loading.load_thread, ids) if thread]
    for turns in due:
        with reading():
            turns.heed()
    rest = partial(_review, due)
    return rest if any(turns.reader.is_slow for turns in due) else rest()


def _review(due: list[Turns]) -> Result:
    outcome = Outcome(reason="nothing_new")
    for turns in due:
        with reading():
            turns.learn()
            _ThreadReview(turns, outcome).run()
            outcome.tokens_used += summaries.refresh(turns.caller, turns.subject, turns.thread)
            if turns is due[-1]:
                outcome.tokens_used += summaries.refresh_the_rest(turns.caller, turns.subject)
    return outcome.added_to({})


class _ThreadReview:
    def __init__(self, turns: Turns, outcome: Outcome) -> None:
        self.thread, self.subject, self.outcome = turns.thread, turns.subject, outcome
        self.caller, self.reader, self.builtin = turns.caller, turns.reader, turns.builtin
        # The review covers these, and leaves whatever arrives while it runs to the next one.
        self.length = turns.end
        comments = self.thread.feedback.filter(confined=False).exclude(comment="")
        self.comment_ids = list(comments.order_by("id").values_list("id", flat=True))

    def run(self) -> None:
        if not self._is_due():
            self._finish(loading.hindrance(self.thread))
            return
        transcript = loading.transcript_for(self.reader, self.subject, self._utterances())
        transcript = replace(transcript, earlier_requests=self._earlier_requests())
        findings = self.reader.review(transcript)
        self.outcome.extractor = findings.reader
        self.outcome.tokens_used += findings.tokens_used
        fixed = self._fixes(transcript)
        told = {said.source_id for said in fixed.statements}
        others = tuple(said for said in findings.statements if said.source_id not in told)
        plan, reason = self._choose(replace(findings, statements=others))
        with transaction.atomic():
            self.subject = lock_subject(self.caller, self.subject.id)
            self.thread = access.one(self.subject.threads.all(), id=self.thread.id)
            if not self._is_due():
                self._finish(loading.hindrance(self.thread))
                return
            now = self._utterances()
            stale = loading.overtaken(self.subject, transcript, plan.statements, now)
            for said in plan.statements:
                reason = stale.get(said.id) or self._why_used(said) or self._save(plan)
                if reason:
                    self.outcome.reject(said.source_id, reason)
            stale = loading.overtaken(self.subject, transcript, fixed.statements, now)
            reason = "" if self._save_fixes(fixed.without(stale)) else reason
            read = {"messages_read": self.length, "comments_read": len(self.comment_ids)}
            Review.objects.update_or_create(
                thread=self.thread,
                defaults={**read, "reason": reason, "reviewed_at": timezone.now()},
            )
            self._finish(reason)

    def _choose(self, findings: Findings) -> tuple[Plan, str]:
        """The plan for the best lesson that is new, or why there is none."""
        reasons = [it.reason for it in findings.passed if it.reason != "nothing_durable"]
        lesson, last = self._lesson(), self._last_review()
        sources = self.thread.messages.filter(id__in=[it.source_id for it in findings.statements])
        for said in loading.labelled(self.thread, findings.statements, list(sources)):
            said = replace(said, source="requested" if said.source == "requested" else "review")
            if reason := self._why_used(said):
                reasons.append(reason)
                continue
            if lesson and last and not self._is_unread(said.source_id, last):
                reasons.append("one_lesson_only")
                continue
            plan = memories.plan(self.subject.agent, self.subject, [said])
            if plan.changes[0].action is Action.ADD and lesson and _may_be_reworded(lesson):
                said = replace(said, edits=lesson.id)
                plan = memories.plan(self.subject.agent, self.subject, [said])
            return plan, ""
        return Plan([]), next(iter(reasons), "no_lesson")

    def _save(self, plan: Plan) -> str:
        """Why nothing was saved, if nothing was."""
        lesson = self._lesson()
        if plan.statements[0].edits and not (lesson and _may_be_reworded(lesson)):
            return "target_changed"
        first, *rest = memories.commit(self.caller, self.subject, plan)
        if first.action is Action.SKIP:
            return first.reason
        self.outcome.note_changes([first, *rest])
        if first.action is Action.ADD:  # an older lesson that could not be reworded stays as it is
            moves = [(lesson.id, None)] if lesson else []
            changes = [
                Change(Action.AMEND, note_id, details={"lesson_of_id": thread_id})
                for note_id, thread_id in [*moves, (first.note_id, self.thread.id)]
            ]
            memories.make(self.caller, self.subject, changes)
        return ""

    def _fixes(self, transcript: Transcript) -> Plan:
        last = self._last_review()
        found = fixes.found_in(
            self.thread, transcript, self.builtin, lambda it: not last or self._is_unread(it, last)
        )
        return memories.plan(self.subject.agent, self.subject, found)

    def _save_fixes(self, plan: Plan) -> bool:
        """In a thread with no other lesson, the first stands as that."""
        done = memories.commit(self.caller, self.subject, plan) if plan.statements else []
        self.outcome.note_changes(done)
        added = [change.note_id for change in done if change.action is Action.ADD]
        if added and not self._lesson():
            lesson = Change(Action.AMEND, added[0], details={"lesson_of_id": self.thread.id})
            memories.make(self.caller, self.subject, [lesson])
        return any(change.action is not Action.SKIP for change in done)

    def _why_used(self, said: Statement) -> str:
        """Words whose note was retired or superseded must not come back as a lesson."""
        here = Q(message=said.source_id) | Q(feedback=said.source_id)
        for quote, status in Evidence.objects.filter(here).values_list("quote", "note__status"):
            if quote in said.quote or said.quote in quote:
                return "retired" if status == Note.Status.RETIRED else "already_known"
        return ""

    def _utterances(self) -> list[Utterance]:
        """The messages, each followed by the comments on it."""
        kept = Message.RULE.kept(self.subject.agent)
        found = self.thread.messages.filter(kept, position__lt=self.length)
        messages = list(found.order_by("-position")[: fixes.MOST_MESSAGES])[::-1]
        positions = {message.id: message.position for message in messages}
        said = loading.learnable(self.thread, messages, all_new=True)
        placed = [(positions[it.id], it) for it in said]
        comments = Feedback.objects.filter(id__in=self.comment_ids).select_related("message")
        placed += [
            (it.message.position if it.message else self.length, loading.comment(it))
            for it in comments.order_by("id")
        ]
        return [utterance for _, utterance in sorted(placed, key=lambda pair: pair[0])]

    def _earlier_requests(self) -> tuple[str, ...]:
        kept = Message.RULE.kept(self.subject.agent)
        said = self.subject.messages.filter(kept, by_owner=True, confined=False)
        latest = said.exclude(thread=self.thread).order_by("-at")[:_EARLIER_REQUESTS]
        return tuple(it[:_LONGEST_REQUEST] for it in latest.values_list("content", flat=True))[::-1]

    def _is_unread(self, source_id: UUID | None, last: Review) -> bool:
        unread = self.thread.messages.filter(position__gte=last.messages_read)
        is_comment = source_id in self.comment_ids[last.comments_read :]
        return is_comment or unread.filter(Q(id=source_id)).exists()

    def _lesson(self) -> Note | None:
        return self.subject.notes.filter(lesson_of=self.thread).first()

    def _last_review(self) -> Review | None:
        return Review.objects.filter(thread=self.thread).first()

    def _is_due(self) -> bool:
        if loading.hindrance(self.thread):
            return False
        if (last := self._last_review()) is None:
            return True
        return self.length > last.messages_read or len(self.comment_ids) > last.comments_read

    def _finish(self, reason: str) -> None:
        self.outcome.reason = reason or self.outcome.reason
        Thread.objects.filter(id=self.thread.id, length=self.length).update(review_due_at=None)


def _may_be_reworded(lesson: Note) -> bool:
    """Said again, edited by a person or kept for an error, it is more than the thread's lesson."""
    if lesson.status != Note.Status.ACTIVE or lesson.confirmations or lesson.key:
        return False
    return not lesson.history.exclude(actor_kind="system").exists()
