"""Keeps the turn that asked for an erasure from being stored right after it."""

import hmac
import json
from collections.abc import Sequence
from datetime import timedelta
from uuid import UUID

from django.utils import timezone

from apps.conversations.models import Message, SkippedTurn
from apps.core import statements
from apps.workspaces.identities import Identity

LONGEST_TURN = timedelta(minutes=10)
_OPEN = """
    SELECT id, request_digest FROM conversations_skippedturn
    WHERE agent_id = %s AND digest = %s AND created_at > %s
"""


def skip_turn(who: Identity, *, thread: str | None = None, request: UUID | None = None) -> None:
    """Skip the turn in progress in ``thread``, or what is missing of the stored ``request``'s."""
    messages = Message.objects.filter(subject__agent=who.agent, subject__digest=who.digest)
    if request and (asking := messages.filter(id=request).first()):
        skip_rest_of_turn(who, asking.thread.name, asking.content)
    elif thread:
        _skip(who, thread, request_digest="")


def skip_rest_of_turn(who: Identity, thread: str, request: str) -> None:
    _skip(who, thread, request_digest=_digest(who, request))


def _skip(who: Identity, thread: str, *, request_digest: str) -> None:
    SkippedTurn.objects.update_or_create(
        agent=who.agent,
        digest=_digest(who, thread),
        defaults={"created_at": timezone.now(), "request_digest": request_digest},
    )


def is_skipped(who: Identity, thread: str, messages: Sequence[Message]) -> bool:
    """The turn may come in parts and may be sent twice. It ends with the user's next message."""
    found = statements.run(
        _OPEN, [who.agent.id, _digest(who, thread), timezone.now() - LONGEST_TURN]
    )
    if not found:
        return False
    ((turn_id, request_digest),) = found
    turns = SkippedTurn.objects.filter(id=turn_id)
    spoken = [message.content for message in messages if message.role == Message.Role.USER]
    digest = _digest(who, *spoken)
    if not request_digest:  # a reply alone means that the request was sent before the erasure
        turns.update(request_digest=digest)
    elif spoken and digest != request_digest:
        turns.delete()
        return False
    return True


def prune() -> None:
    SkippedTurn.objects.filter(created_at__lte=timezone.now() - LONGEST_TURN).delete()


def _digest(who: Identity, *texts: str) -> str:
    named = json.dumps([who.digest, *texts]).encode()
    return hmac.new(who.agent.identity_key.encode(), named, "sha256").hexdigest()
