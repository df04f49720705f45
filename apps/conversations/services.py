from collections.abc import Sequence
from dataclasses import dataclass, replace
from datetime import timedelta
from typing import Any
from uuid import UUID

from django.db import transaction
from django.utils import timezone

from apps.audit import services as audit
from apps.conversations import indexing, speakers, unrecorded
from apps.conversations.drafts import drafts_of
from apps.conversations.models import Feedback, Message, Thread
from apps.core import limits, statements, writes
from apps.core.errors import Refused
from apps.index import services as index
from apps.jobs import services as jobs
from apps.jobs.models import Job
from apps.language import storable
from apps.language.negation import speaks_of_erasing
from apps.language.secrets import mask_secrets
from apps.workspaces import access
from apps.workspaces.callers import Ability, Caller
from apps.workspaces.identities import Identity, check_external_id
from apps.workspaces.models import Subject
from apps.workspaces.selectors import IS_PAUSED, may_learn, person_of
from apps.workspaces.services import ensure_subject, lock_subject

LIVE_FOR = timedelta(days=1)  # a sender's clock may lack its time zone
MOST_IN_A_LIVE_TURN = 4  # messages from users
_LONGEST_URGENT = 500  # characters
_INDEXED_AT_ONCE = 512 * limits.KIB  # characters; the job indexes a larger call

_CHANGED = ("owner_name", "replies_confined", "length", "last_active_at", "review_due_at")
_SEEN = "UPDATE workspaces_subject SET last_seen_at = %s WHERE id = %s"
_STANDING = f"""
    SELECT {statements.columns(Thread, "t")}, {IS_PAUSED}, ARRAY(
        SELECT external_id FROM unnest(%(ids)s::text[]) AS sent (id), LATERAL (
            SELECT external_id FROM conversations_message
            WHERE thread_id = t.id AND external_id = sent.id AND external_id <> '' LIMIT 1
        ) AS stored
    ), (
        SELECT guest_digest FROM conversations_message
        WHERE thread_id = t.id AND position = t.length - 1
    )
    FROM (SELECT) AS one
    LEFT JOIN conversations_thread t ON t.subject_id = %(subject)s AND t.name = %(thread)s
"""


@dataclass(frozen=True)
class Turn:
    thread: Thread | None  # None for a turn that is not recorded
    job: Job
    messages: list[Message]  # those that were new


def add_messages(
    caller: Caller,
    who: Identity,
    *,
    thread: str,
    messages: Sequence[dict[str, Any]],
    speaker: str = "",
    throwaway: bool = False,
    metadata: dict[str, Any] | None = None,
    imported: bool = False,
) -> Turn:
    """Store messages with their secrets masked, index them by keyword, and queue their job.

    Each has a ``role`` and ``content``, and may have ``id``, ``name``, ``at``, ``user`` and
    ``metadata``, which adds to that of the call. ``speaker`` is the user's own ``name``.
    """
    if len(messages) > limits.MESSAGES_PER_CALL:
        raise Refused(f"One call takes {limits.MESSAGES_PER_CALL:,} messages.", code="too_many")
    if metadata:
        storable.check_value(metadata, "metadata")
    caller.require(Ability.WRITE_MEMORY)
    access.check_identity(caller, who)
    check_external_id(thread, "thread")
    drafts = drafts_of(caller, who, thread, messages)
    rows = [row for pieces in drafts for row in pieces]
    for row in rows:
        row.metadata, row.via = (metadata or {}) | row.metadata, who.via
        row.imported = imported
    at_once = rows if sum(len(row.content) for row in rows) <= _INDEXED_AT_ONCE else []
    analysed = index.prepare(map(indexing.indexable, at_once), embed=False)  # before any lock
    with writes.together():
        if not imported and unrecorded.is_skipped(who, thread, rows):
            owners = {"workspace_id": caller.workspace_id, "agent_id": who.agent.id}
            return Turn(None, jobs.finished("learning.after_turn", {"erased": True}, **owners), [])
        subject = ensure_subject(caller, who)
        sent = [row.external_id for row in rows if row.external_id]
        asked = {**person_of(who), "subject": subject.id, "thread": thread, "ids": sent}
        ((*columns, is_paused, seen, last_guest),) = statements.run(_STANDING, asked)
        found = statements.instances(columns, Thread)[0]
        if not found or (throwaway and not found.throwaway):
            found = ensure_thread(subject, thread, throwaway=throwaway, via=who.via)
        found.subject = subject
        new = _without_repeats(drafts, set(seen))
        speakers.mark_owner(subject, who.link, found, new, speaker)
        speakers.mark_replies_to_guests(new, last_guest or "")
        if new:
            confined = found.throwaway or is_paused or not who.agent.remembers
            _append(subject, found, new, confined=confined)
            _index(subject, new, analysed)
        ids: dict[str, Any] = {"agent_id": who.agent.id, "subject_id": subject.id}
        counts = {"messages": len(new)}
        audit.stored(caller, "message.store", [m.id for m in new], counts=counts, **ids)
        is_live = not imported and _is_live(new)
        job = jobs.enqueue(
            "learning.after_turn",
            workspace_id=caller.workspace_id,
            queue=jobs.LIVE if is_live else jobs.BULK,
            urgent=is_live and any(map(_may_ask_to_forget, new)),
            total=len(new),
            thread_id=found.id,
            positions=[found.length - len(new), found.length],
            **ids,
        )
    return Turn(found, job, new)


def ensure_thread(
    subject: Subject, name: str, *, throwaway: bool = False, via: UUID | None = None
) -> Thread:
    """The caller must hold the subject's lock. A thread once flagged throwaway stays so."""
    check_external_id(name, "thread")
    thread, _ = subject.threads.get_or_create(
        name=name, defaults={"throwaway": throwaway, "via": via}
    )
    if throwaway and not thread.throwaway:
        thread.throwaway, thread.review_due_at = True, None
        thread.save(update_fields=["throwaway", "review_due_at"])
        thread.messages.update(confined=True)
    return thread


@transaction.atomic
def add_feedback(
    caller: Caller, thread: Thread, *, rating: str, comment: str = "", message_id: str = ""
) -> tuple[Feedback, Job | None]:
    """Rate a reply, by default the latest. A thumbs-down with a comment is reviewed at once."""
    limits.check_size(comment, limits.VALUE_BYTES, "comment")
    subject = lock_subject(caller, thread.subject_id)
    thread = access.one(subject.threads.all(), id=thread.id)
    if message_id:
        message: Message | None = access.one(thread.messages.all(), external_id=message_id)
    else:
        message = thread.messages.filter(role=Message.Role.ASSISTANT).order_by("position").last()
    feedback = Feedback.objects.create(
        subject=subject,
        thread=thread,
        message=message,
        via=(message or thread).via,
        rating=rating,
        comment=mask_secrets(comment),
        confined=thread.throwaway or not may_learn(subject),
    )
    ids: dict[str, Any] = {"agent_id": subject.agent_id, "subject_id": subject.id}
    audit.stored(caller, "feedback.store", [feedback.id], **ids)
    if rating != Feedback.Rating.DOWN or not comment.strip():
        return feedback, None
    return feedback, jobs.enqueue(
        "learning.review", workspace_id=caller.workspace_id, thread_id=thread.id, **ids
    )


def _is_live(messages: Sequence[Message]) -> bool:
    """A turn that has just happened, and not a history that is being loaded."""
    said = [message for message in messages if message.role == Message.Role.USER]
    is_recent = not said or timezone.now() - said[-1].at < LIVE_FOR
    return is_recent and len(said) <= MOST_IN_A_LIVE_TURN


def _may_ask_to_forget(message: Message) -> bool:
    is_brief = len(message.content) <= _LONGEST_URGENT
    return message.role == Message.Role.USER and is_brief and speaks_of_erasing(message.content)


def _without_repeats(drafts: list[list[Message]], seen: set[str]) -> list[Message]:
    new = []
    for pieces in drafts:
        external_id = pieces[-1].external_id
        if not external_id or external_id not in seen:
            seen.add(external_id)
            new += pieces
    return new


def _index(subject: Subject, stored: list[Message], analysed: list[index.Prepared]) -> None:
    """The analysis was made before the messages had a place in a thread."""
    by_id = {each.item.id: each for each in analysed}
    known = ((it, by_id[it.id]) for it in stored if it.id in by_id)
    placed = (replace(each, item=indexing.indexable(it, each.item.text)) for it, each in known)
    index.put(subject.id, placed)


def _append(subject: Subject, thread: Thread, messages: list[Message], *, confined: bool) -> None:
    thread.replies_confined |= confined
    for position, message in enumerate(messages, thread.length):
        message.subject, message.thread = subject, thread
        is_reply = message.role == Message.Role.ASSISTANT
        message.position = position
        message.confined = confined or (is_reply and thread.replies_confined)
    writes.insert(*messages)
    now = timezone.now()
    thread.length += len(messages)
    thread.last_active_at = now
    if not confined:
        thread.review_due_at = now + timedelta(minutes=subject.agent.review_idle_minutes)
    writes.update(thread, _CHANGED)
    writes.write(_SEEN, params=[now, subject.id])
