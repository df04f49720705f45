"""Follows some words from being said, to being learned, to being served by the real recall."""

from dataclasses import dataclass, replace
from uuid import UUID

from django.urls import reverse

from apps.conversations.indexing import SPOKEN
from apps.conversations.models import Message
from apps.dashboard.selectors.diagnosis.checks import Check, Verdict
from apps.dashboard.selectors.diagnosis.sightings import Memory, Sighting, holds, sight, text_of
from apps.jobs.models import Job
from apps.learning import reasons
from apps.learning.passes import turn_jobs
from apps.memories.models import Note
from apps.recall import highlights
from apps.recall import services as recall
from apps.recall.highlights import Highlight
from apps.recall.services.citations import page_of
from apps.recall.services.search import SHARED_KINDS
from apps.workspaces.callers import Caller
from apps.workspaces.identities import Identity
from apps.workspaces.models import Subject

_NOT_IN_BLOCK = "Other items ranked higher for these words, or it did not fit the budget."
_NOTHING_LASTING = "The reader found nothing in these words that lasts. If it erred, add a note."
_SAID_BY = {
    Message.Role.ASSISTANT: "The assistant said it.",
    Message.Role.TOOL: "It stands in a tool’s output.",
    Message.Role.SYSTEM: "It stands in a prompt.",
}


@dataclass(frozen=True)
class Step:
    name: str  # "said", "learned" or "served"
    happened: bool
    says: str
    quote: Highlight | None = None
    page: str = ""


@dataclass(frozen=True)
class Trace:
    check: Check
    match: str  # "words", "meaning" or "none"
    stopped_at: str | None
    steps: list[Step]
    context: recall.Context
    read: list[UUID]  # the rows that the steps quote


def trace(caller: Caller, who: Identity, subject: Subject, about: str) -> Trace:
    context = recall.context(caller, who.agent, who, about, explain=True, is_trial=True)
    return _Tracer(subject, about, context).follow(sight(subject, about))


class _Tracer:
    def __init__(self, subject: Subject, about: str, context: recall.Context) -> None:
        self._subject, self._agent = subject, subject.agent
        self._about, self._context = about, context
        self._served = {item.id: item for item in context.items}
        self._read: list[UUID] = []
        self._add_note = "Add a note", reverse("user:notes", args=[self._agent.slug, subject.id])

    def follow(self, found: Sighting) -> Trace:
        if found.kept:
            return self._of_memory(found)
        shared = (it for it in self._context.items if it.kind in SHARED_KINDS)
        item = next((it for it in shared if holds(it.text, self._about)), None)
        if item and not (found.is_exact and found.messages[0].by_owner):
            says = "It is no memory of this user’s, but something that the agent shares among all."
            step = Step("served", True, says, self._quote(item.id, item.text), page_of(item))
            return self._end(True, [step], None, "It is served", says, ("Open it", step.page))
        if found.messages:
            return self._of_message(found)
        return self._of_nothing(found.related)

    def _of_nothing(self, related: Message | Note | None) -> Trace:
        title = "It was not said"
        says = (
            "No message or note of this user’s holds these words. They were never handed over "
            "under this id, or have been forgotten or cleaned up."
        )
        step = Step("said", False, says)
        if related:
            title += " in these words"
            served = "serves" if related.id in self._served else "does not serve"
            page = reverse(
                "memory" if isinstance(related, Note) else "cited-message", args=[related.id]
            )
            more = f"{says} This is the most closely related, and recall {served} it for them:"
            step = Step("said", False, more, self._quote(related.id, text_of(related)), page)
        check = Check("about", Verdict.PROBLEM, title, says, *self._add_note)
        return Trace(check, "none", "said", [step], self._context, self._read)

    def _of_memory(self, found: Sighting) -> Trace:
        row = min(map(_merged_into, found.kept), key=self._standing)
        is_note = isinstance(row, Note)
        page = reverse("memory" if is_note else "cited-profile", args=[row.id])
        link = "Open the note" if is_note else "Open the profile", page
        what = "a note" if is_note else "a profile value"
        source = _source_of(row, found.messages)
        said = self._said(source) if source else Step("said", True, _origin(row))
        quote = self._quote(row.id, text_of(row))
        steps = [said, Step("learned", True, f"It is kept as {what}.", quote, page)]
        is_rewritten = source and isinstance(row, Note) and _is_reworded(row, source, self._about)
        if row.id in self._served and not is_rewritten:
            says = "It is in the context block for these words."
            steps.append(Step("served", True, says))
            return self._end(found.is_exact, steps, None, "It is served", says, link)
        state, why = self._not_served(row)
        if is_rewritten and not state:
            state, why = "reworded", "The note has been given other words since."
        steps.append(Step("served", False, why))
        title = f"It was learned, but is {state or 'not served'}"
        return self._end(found.is_exact, steps, "served", title, why, link)

    def _of_message(self, found: Sighting) -> Trace:
        own = [it for it in found.messages if it.by_owner] or found.messages
        message = next((it for it in own if it.id in self._served), own[0])
        said, why = self._said(message), _not_learned(message)
        item = self._served.get(message.id)
        if item and (holds(item.text, self._about) or not found.is_exact):
            served = Step("served", True, "The message itself is in the block for these words.")
        else:
            served = Step("served", False, self._message_not_served(message))
        title = "It was said, but not learned"
        steps = [said, Step("learned", False, why), served]
        link = "Read the message", said.page
        return self._end(found.is_exact, steps, "learned", title, why, link)

    def _end(
        self,
        is_exact: bool,
        steps: list[Step],
        stopped_at: str | None,
        title: str,
        detail: str,
        link: tuple[str, str],
    ) -> Trace:
        verdict = Verdict.NOTICE if steps[-1].happened else Verdict.PROBLEM
        if not is_exact:
            title = (
                f"Nothing has these very words. The nearest in meaning{title.removeprefix('It')}"
            )
            steps[0] = replace(
                steps[0], says=f"{steps[0].says} It may be another fact, so read it."
            )
        elif stopped_at is None:
            verdict = Verdict.OK
        check = Check("about", verdict, title, detail, *link)
        match = "words" if is_exact else "meaning"
        return Trace(check, match, stopped_at, steps, self._context, self._read)

    def _said(self, message: Message) -> Step:
        by = _SAID_BY.get(Message.Role(message.role), "A guest said it.")
        quote = self._quote(message.id, message.content)
        page = reverse("cited-message", args=[message.id])
        return Step("said", True, "The user said it." if message.by_owner else by, quote, page)

    def _quote(self, item_id: UUID, text: str) -> Highlight:
        self._read.append(item_id)
        return highlights.highlight(text, self._about, semantic=self._agent.semantic_search)

    def _standing(self, row: Memory) -> tuple[bool, ...]:
        """What got furthest comes first."""
        is_withdrawn = isinstance(row, Note) and row.status != Note.Status.ACTIVE
        has_words = holds(text_of(row), self._about)
        return row.id not in self._served, is_withdrawn, not has_words, not isinstance(row, Note)

    def _not_served(self, row: Memory) -> tuple[str, str]:
        """Its state, if that is the cause, and the cause."""
        if isinstance(row, Note) and row.status == Note.Status.RETIRED:
            return "retired", "A retired note is not served until it is reactivated."
        if isinstance(row, Note) and row.status == Note.Status.SUPERSEDED:
            return "superseded", "Something that was said or set later has replaced it."
        if row.RULE.has_expired(row, self._agent):
            return "expired", f"It is past the retention of {self._agent.retention_days} days."
        return "", _NOT_IN_BLOCK if self._agent.remembers else reasons.explain("memory_off")

    def _message_not_served(self, message: Message) -> str:
        agent = self._agent
        is_sensitive = "sensitive" in _reasons(message, _job_of(message))
        causes = {
            reasons.explain("memory_off"): not agent.remembers,
            "Tool output and prompts are never recalled.": message.role not in SPOKEN,
            "The message serves its own thread alone.": message.confined,
            "Search of past conversations is off.": not agent.search_past_threads,
            "The message has expired.": Message.RULE.has_expired(message, agent),
            "Sensitive remarks are kept from other threads.": is_sensitive,
        }
        return next((why for why, applies in causes.items() if applies), _NOT_IN_BLOCK)


def _merged_into(row: Memory) -> Memory:
    while isinstance(row, Note) and row.merged and row.superseded_by:
        row = row.superseded_by
    return row


def _source_of(row: Memory, said: list[Message]) -> Message | None:
    """The message that it came from, and of several, one with the words."""
    told = row.evidence if isinstance(row, Note) else row.history.filter(new=row.value)
    ids = list(told.exclude(message=None).values_list("message", flat=True))
    found = next((message for message in said if message.id in ids), None)
    return found or Message.objects.filter(id__in=ids[-1:]).first()


def _is_reworded(note: Note, source: Message, about: str) -> bool:
    return (
        not holds(note.text, about) and note.evidence.filter(message=source, reworded=True).exists()
    )


def _origin(row: Memory) -> str:
    return f"No message that is still kept says it. Its source: {row.get_source_display()}."


def _job_of(message: Message) -> Job | None:
    turns = Job.objects.filter(subject_id=message.subject_id, kind=turn_jobs.KIND)
    turns = turns.filter(payload__thread_id=str(message.thread_id))
    covering = turns.filter(payload__positions__0__lte=message.position)
    return covering.filter(payload__positions__1__gt=message.position).order_by("id").last()


def _reasons(message: Message, job: Job | None) -> list[str]:
    result = job.result if job else {}
    rejected = result.get("rejected", ())
    own = [each["reason"] for each in rejected if each.get("message") == str(message.id)]
    of_others = {each["reason"] for each in rejected}
    of_the_turn = [result.get("reason")] if result.get("reason") not in of_others else []
    return [it for it in dict.fromkeys([*own, *of_the_turn]) if it and it != "nothing_durable"]


def _not_learned(message: Message) -> str:
    if not message.by_owner:
        is_guest = message.role == Message.Role.USER
        return reasons.explain("other_speaker" if is_guest else "not_the_user")
    if message.confined:
        return reasons.explain("throwaway" if message.thread.throwaway else "confined")
    job = _job_of(message)
    if job and job.status == Job.Status.FAILED:
        return "The job that learns from it has failed. Retry it."
    if message.processed_at is None:
        return "It has not been read yet. The job that learns from it is still waiting."
    if job is None:
        return "No record is left of how it was read, and no note from it is kept."
    if found := _reasons(message, job):
        return " ".join(map(reasons.explain, found))
    saved = {
        it["note_id"] for it in job.result.get("saved", ()) if it["message"] == str(message.id)
    }
    if message.subject.notes.filter(id__in=saved).count() < len(saved):
        return "A note from this message has since been forgotten or cleaned up."
    return _NOTHING_LASTING
