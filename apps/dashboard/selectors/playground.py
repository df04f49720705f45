"""A playground thread, with what was learned from each of its messages."""

from collections.abc import Iterator
from typing import Any
from uuid import UUID

from django.db.models import QuerySet

from apps.audit import services as audit
from apps.conversations import selectors as conversations
from apps.conversations.models import Message, Thread
from apps.jobs.models import Job
from apps.learning.passes import turn_jobs
from apps.memories import selectors as memories
from apps.memories.models import Note
from apps.memories.statements import Action
from apps.recall import services as recall
from apps.schemas import selectors as profiles
from apps.schemas.models import FieldChange
from apps.workspaces import access
from apps.workspaces.callers import Caller
from apps.workspaces.identities import Identity

MESSAGES_SHOWN = 30

_DID = {
    Action.ADD: "Noted",
    Action.ADD_AS_HISTORY: "Noted as past",
    Action.CONFIRM: "Confirmed",
    Action.REWORD: "Reworded",
    Action.SUPERSEDE: "Replaced",
    Action.DISPUTE: "Contradicts",
}


def turns_of(caller: Caller, thread: Thread) -> QuerySet[Job]:
    found = access.jobs(caller).filter(subject_id=thread.subject_id, kind=turn_jobs.KIND)
    return found.filter(payload__thread_id=str(thread.id)).order_by("-id")


def transcript_of(caller: Caller, who: Identity, name: str) -> dict[str, Any]:
    thread = conversations.threads_of(caller, who).filter(name=name).first()
    if thread is None:
        return {}
    said = list(thread.messages.order_by("-position")[:MESSAGES_SHOWN])[::-1]
    turns = list(turns_of(caller, thread)[:MESSAGES_SHOWN])
    saved = [entry["note_id"] for job in turns for entry in job.result.get("saved", ())]
    notes = memories.notes_of(caller, who).prefetch_related("history").in_bulk(saved)
    changes = list(profiles.history_of(caller, who).filter(message__in=said))
    ids = [*(message.id for message in said), *notes, *{change.value_id for change in changes}]
    audit.retrieved(caller, "thread.read", ids, agent_id=who.agent.id, subject_id=thread.subject_id)
    return {
        "said": [(message, _outcome(message, thread, turns, notes, changes)) for message in said],
        "waiting": any(job.status in Job.UNFINISHED for job in turns),
    }


def context_now(caller: Caller, who: Identity, name: str) -> dict[str, Any]:
    """What memory, as it stands, gives for the thread's latest message."""
    threads = conversations.threads_of(caller, who).filter(name=name)
    said = conversations.messages(caller).filter(thread__in=threads, role=Message.Role.USER)
    shown: dict[str, Any] = {"subject": access.find_subject(caller, who)}
    if latest := said.order_by("position").last():
        shown["context"] = recall.context(
            caller, who.agent, who, latest.content, thread=name, explain=True, is_trial=True
        )
    return shown


def _outcome(
    message: Message,
    thread: Thread,
    turns: list[Job],
    notes: dict[UUID, Note],
    changes: list[FieldChange],
) -> dict[str, Any]:
    """What the after-turn pass made of a user's message, in the words of that time."""
    job = next((job for job in turns if message.position in turn_jobs.span(job, thread)), None)
    if job is None or message.role != Message.Role.USER:
        return {}
    rejected = {each["reason"] for each in job.result.get("rejected", ())}
    rejected -= {"nothing_durable", "not_the_user"}
    return {
        "job": job,
        "notes": list(_steps(message, job, notes)),
        "is_gone": any(UUID(it["note_id"]) not in notes for it in job.result.get("saved", ())),
        "changes": [change for change in changes if change.message_id == message.id],
        "reasons": sorted(rejected | {job.result.get("reason")} - {None}),
    }


def _steps(message: Message, job: Job, notes: dict[UUID, Note]) -> Iterator[tuple[str, UUID, str]]:
    then = message.processed_at or job.finished_at
    for entry in job.result.get("saved", ()):
        if note := notes.get(UUID(entry["note_id"])):
            action, history = Action(entry["action"]), list(note.history.all())
            by_then = [step for step in history if then and step.created_at <= then]
            is_new = action in (Action.ADD, Action.ADD_AS_HISTORY)
            steps = history[:1] if is_new or not by_then else by_then
            yield _DID[action], note.id, steps[-1].text if steps else note.text
