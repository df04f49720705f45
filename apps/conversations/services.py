from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from datetime import datetime, timedelta
from typing import Any

from django.db import transaction
from django.utils import timezone

from apps.audit import services as audit
from apps.conversations import unrecorded
from apps.conversations.content import ContentReader
from apps.conversations.models import Feedback, Message, Thread
from apps.core import jobs, limits
from apps.core.errors import Invalid, Refused
from apps.core.models import Job
from apps.core.text.secrets import mask_secrets
from apps.workspaces import access
from apps.workspaces.callers import Ability, Caller
from apps.workspaces.identities import Identity, check_external_id
from apps.workspaces.models import Subject
from apps.workspaces.selectors import may_learn
from apps.workspaces.services import ensure_subject, lock_subject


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
    throwaway: bool = False,
    note_metadata: dict[str, Any] | None = None,
) -> Turn:
    """Store messages with their secrets masked, and queue the after-turn pass.

    Each has a ``role`` and ``content``, and may have ``id``, ``name``, ``at`` and ``user``.
    """
    if len(messages) > limits.MESSAGES_PER_CALL:
        raise Refused(f"One call takes {limits.MESSAGES_PER_CALL:,} messages.", code="too_many")
    if note_metadata:
        limits.check_value(note_metadata, "metadata")
    reader, now = ContentReader(), timezone.now()
    drafts = [list(_drafts(who, reader, message, now)) for message in messages]
    with transaction.atomic():
        caller.require(Ability.WRITE_MEMORY)
        access.check_identity(caller, who)
        if unrecorded.is_skipped(who, thread, [piece for pieces in drafts for piece in pieces]):
            owners = {"workspace_id": caller.workspace_id, "agent_id": who.agent.id}
            return Turn(None, jobs.finished("learning.after_turn", {"erased": True}, **owners), [])
        subject = ensure_subject(caller, who)
        found = ensure_thread(subject, thread, throwaway=throwaway)
        found.note_metadata = note_metadata or found.note_metadata
        new = _without_repeats(found, drafts)
        if new:
            _append(subject, found, new, confined=found.throwaway or not may_learn(who))
        ids: dict[str, Any] = {"agent_id": who.agent.id, "subject_id": subject.id}
        counts = {"messages": len(new)}
        audit.stored(caller, "message.store", [m.id for m in new], counts=counts, **ids)
        job = jobs.enqueue(
            "learning.after_turn",
            workspace_id=caller.workspace_id,
            thread_id=found.id,
            positions=[found.length - len(new), found.length],
            **ids,
        )
    return Turn(found, job, new)


def ensure_thread(subject: Subject, name: str, *, throwaway: bool = False) -> Thread:
    """The caller must hold the subject's lock. A thread once flagged throwaway stays so."""
    check_external_id(name, "thread")
    thread, _ = subject.threads.get_or_create(name=name, defaults={"throwaway": throwaway})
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
        rating=rating,
        comment=mask_secrets(limits.repaired(comment)),
        confined=thread.throwaway or not may_learn(subject),
    )
    ids: dict[str, Any] = {"agent_id": subject.agent_id, "subject_id": subject.id}
    audit.stored(caller, "feedback.store", [feedback.id], **ids)
    if rating != Feedback.Rating.DOWN or not comment.strip():
        return feedback, None
    return feedback, jobs.enqueue(
        "learning.review", workspace_id=caller.workspace_id, thread_id=thread.id, **ids
    )


def _drafts(
    who: Identity, reader: ContentReader, message: dict[str, Any], now: datetime
) -> Iterator[Message]:
    speaker = _speaker(who, message["user"]) if message.get("user") is not None else None
    pieces = reader.read(message)
    limits.check_size("".join(piece.text for piece in pieces), limits.MESSAGE_BYTES, "content")
    for piece in pieces:
        name = piece.tool if piece.role == Message.Role.TOOL else message.get("name") or ""
        yield Message(
            external_id=(message.get("id") or "") if piece is pieces[-1] else "",
            role=piece.role,
            name=limits.repaired(name)[: limits.NAME_CHARS],
            content=mask_secrets(limits.repaired(piece.text)),
            at=min(message.get("at") or now, now),
            by_owner=piece.role == Message.Role.USER and speaker == who.digest,
            guest_digest=speaker if speaker and speaker != who.digest else "",
            from_mcp=piece.from_mcp,
            tool_failed=piece.failed,
        )


def _speaker(who: Identity, named: Any) -> str:
    """The digest of a speaker, named by their id on the thread's channel or in full."""
    if isinstance(named, str):
        named = {"user": named}
    channel = named.get("channel") or who.channel
    beside_owner = channel == who.channel and who.subscriber != who.user
    subscriber = named.get("subscriber") or (who.subscriber if beside_owner else "")
    try:
        return Identity.named(who.agent, named.get("user"), channel, subscriber or None).digest
    except Invalid as problem:
        raise Invalid(f"In a message: {problem.detail}", field="messages") from None


def _without_repeats(thread: Thread, drafts: list[list[Message]]) -> list[Message]:
    ids = [pieces[-1].external_id for pieces in drafts if pieces[-1].external_id]
    stored = thread.messages.filter(external_id__in=ids).exclude(external_id="")
    seen = set(stored.values_list("external_id", flat=True))
    new = []
    for pieces in drafts:
        external_id = pieces[-1].external_id
        if not external_id or external_id not in seen:
            seen.add(external_id)
            new += pieces
    return new


def _last_asked_in_confidence(thread: Thread) -> bool:
    asked = thread.messages.filter(role=Message.Role.USER).order_by("-position")
    return bool(thread.length and asked.values_list("confined", flat=True).first())


def _append(subject: Subject, thread: Thread, messages: list[Message], *, confined: bool) -> None:
    # A reply may arrive after a pause has ended, and repeat what was said during it.
    late_reply = messages[0].role != Message.Role.USER and _last_asked_in_confidence(thread)
    for position, message in enumerate(messages, thread.length):
        late_reply = late_reply and message.role != Message.Role.USER
        message.subject, message.thread = subject, thread
        message.position, message.confined = position, confined or late_reply
        if message.role == Message.Role.USER and not message.guest_digest:
            # The owner is whoever carries the subject's identity, or else the first named user.
            if message.by_owner or not thread.owner_name:
                thread.owner_name = message.name or thread.owner_name
            message.by_owner = message.name in ("", thread.owner_name)
    Message.objects.bulk_create(messages)
    now = timezone.now()
    thread.length += len(messages)
    thread.last_active_at = now
    if not confined:
        thread.review_due_at = now + timedelta(minutes=subject.agent.review_idle_minutes)
    thread.save(
        update_fields=["owner_name", "note_metadata", "length", "last_active_at", "review_due_at"]
    )
    Subject.objects.filter(id=subject.id).update(last_seen_at=now)
