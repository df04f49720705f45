"""Turns the messages of a call into unsaved rows, with their secrets masked."""

from collections.abc import Callable, Iterator, Sequence
from datetime import datetime, timedelta
from functools import cache, partial
from typing import Any

from django.utils import timezone

from apps.conversations.content import ContentReader, is_silent
from apps.conversations.indexing import SPOKEN
from apps.conversations.models import Message
from apps.core import limits, statements
from apps.core.errors import Invalid
from apps.language import storable
from apps.language.secrets import Dialogue, may_be_an_answer
from apps.language.secrets.many import find_secrets_in_each
from apps.workspaces import access
from apps.workspaces.callers import Caller
from apps.workspaces.identities import Identity
from apps.workspaces.selectors import digests_of

_EARLIER_MESSAGES = 4  # enough to reach the question past a "one moment"
_EARLIER = """
    SELECT role, content FROM conversations_message
    WHERE role IN ('user', 'assistant') AND thread_id = (
        SELECT t.id FROM conversations_thread t JOIN workspaces_subject s ON s.id = t.subject_id
        WHERE s.agent_id = %s AND s.digest = %s AND t.name = %s
    )
    ORDER BY position DESC LIMIT %s
"""


def drafts_of(
    caller: Caller, who: Identity, thread: str, messages: Sequence[dict[str, Any]]
) -> list[list[Message]]:
    """The rows of each message. The caller must have checked their right to the identity."""
    reader, now = ContentReader(), timezone.now()
    own = cache(partial(digests_of, who))
    drafts = [
        list(_rows(caller, who, reader, message, number, now, own))
        for number, message in enumerate(messages)
    ]
    rows = [row for each in drafts for row in each]
    first = next((row for row in rows if row.role in SPOKEN and row.content), None)
    dialogue = Dialogue(_earlier(who, thread) if first and may_be_an_answer(first.content) else ())
    for row, found in zip(rows, find_secrets_in_each([it.content for it in rows]), strict=True):
        row.content = dialogue.mask(row.role, row.content, found)
    return [each for each in drafts if each]


def _earlier(who: Identity, thread: str) -> list[tuple[str, str]]:
    params = [who.agent.id, who.digest, thread, _EARLIER_MESSAGES]
    return [(role, content) for role, content in reversed(statements.run(_EARLIER, params))]


def _rows(
    caller: Caller,
    who: Identity,
    reader: ContentReader,
    message: dict[str, Any],
    number: int,
    now: datetime,
    own: Callable[[], list[str]],
) -> Iterator[Message]:
    speaker = _speaker(who.as_named, message["user"]) if message.get("user") is not None else None
    guest = speaker if speaker and speaker.digest not in own() else None
    pieces = reader.read(message)
    if is_silent(message):
        return
    text = "".join(piece.text for piece in pieces)
    limits.check_size(text, limits.MESSAGE_BYTES, f"messages.{number}.content")
    if metadata := message.get("metadata") or {}:
        storable.check_value(metadata, f"messages.{number}.metadata")
    at = message.get("at") or now
    for piece in pieces:
        name = piece.tool if piece.role == Message.Role.TOOL else message.get("name") or ""
        yield Message(
            external_id=(message.get("id") or "") if piece is pieces[-1] else "",
            role=piece.role,
            name=limits.repaired(name)[: limits.NAME_CHARS],
            content=piece.with_arguments,
            at=min(at, now),
            received_at=now,  # the same for all that were handed over together
            utc_offset=(at.utcoffset() or timedelta()) // timedelta(minutes=1),
            metadata=metadata,
            by_owner=piece.role == Message.Role.USER and bool(speaker) and not guest,
            guest_digest=guest.digest if guest else "",
            guest_in_reach=bool(guest and access.reaches(caller, guest)),
            from_mcp=piece.from_mcp,
            tool_failed=piece.failed,
        )


def _speaker(who: Identity, named: Any) -> Identity:
    """A speaker, named by their id on the thread's channel or in full."""
    if isinstance(named, str):
        named = {"user": named}
    channel = named.get("channel") or who.channel
    beside_owner = channel == who.channel and who.subscriber != who.user
    subscriber = named.get("subscriber") or (who.subscriber if beside_owner else "")
    try:
        return Identity.named(who.agent, named.get("user"), channel, subscriber or None)
    except Invalid as problem:
        raise Invalid(f"In a message: {problem.detail}", field="messages") from None
