"""A playground thread, with what was learned from each of its messages."""

from typing import Any
from uuid import UUID

from django.db.models import QuerySet

from apps.audit import services as audit
from apps.conversations import selectors as conversations
from apps.conversations.models import Message, Thread
from apps.jobs.models import Job
from apps.learning.passes import turn_jobs
from apps.memories import selectors as memories
from apps.schemas import selectors as profiles
from apps.workspaces import access
from apps.workspaces.callers import Caller
from apps.workspaces.identities import Identity

MESSAGES_SHOWN = 30


def turns_of(caller: Caller, thread: Thread) -> QuerySet[Job]:
    found = access.jobs(caller).filter(subject_id=thread.subject_id, kind=turn_jobs.KIND)
    return found.filter(payload__thread_id=str(thread.id)).order_by("-id")


def transcript_of(caller: Caller, who: Identity, name: str) -> dict[str, Any]:
    subject = access.find_subject(caller, who)
    shown = {"agent": who.agent, "thread": name, "subject": subject}
    thread = conversations.threads_of(caller, who).filter(name=name).first()
    if thread is None:
        return shown
    said = list(thread.messages.order_by("-position")[:MESSAGES_SHOWN])[::-1]
    turns = list(turns_of(caller, thread)[:MESSAGES_SHOWN])
    notes = memories.notes_of(caller, who).in_bulk(_named(turns, "saved", "note_id"))
    values = profiles.values(caller).in_bulk(_named(turns, "fields", "value_id"))
    found = {str(id_): row for id_, row in [*notes.items(), *values.items()]}
    ids = [*(message.id for message in said), *notes, *values]
    audit.retrieved(caller, "thread.read", ids, agent_id=who.agent.id, subject_id=thread.subject_id)
    return shown | {
        "said": [(message, _outcome(message, thread, turns, found)) for message in said],
        "waiting": any(job.status in Job.UNFINISHED for job in turns),
    }


def _named(turns: list[Job], heading: str, key: str) -> list[UUID]:
    return [entry[key] for job in turns for entry in job.result.get(heading, ())]


def _outcome(
    message: Message, thread: Thread, turns: list[Job], found: dict[str, Any]
) -> dict[str, Any]:
    """What the after-turn pass made of a user's message."""
    job = next((job for job in turns if message.position in turn_jobs.span(job, thread)), None)
    if job is None or message.role != Message.Role.USER:
        return {}

    def under(heading: str, key: str) -> list[tuple[str, Any]]:
        entries = job.result.get(heading, ())
        return [(each["action"], found[each[key]]) for each in entries if each[key] in found]

    rejected = {each["reason"] for each in job.result.get("rejected", ())}
    rejected -= {"nothing_durable", "not_the_user"}
    return {
        "job": job,
        "notes": under("saved", "note_id"),
        "values": under("fields", "value_id"),
        "reasons": sorted(rejected | {job.result.get("reason")} - {None}),
    }
