"""Runs a write once for each Idempotency-Key, and keeps its answer within reach of erasure."""

from collections.abc import Callable, Iterable
from contextvars import ContextVar
from datetime import timedelta
from typing import NamedTuple
from uuid import UUID

from django.db import transaction
from django.utils import timezone
from django.utils.crypto import salted_hmac

from apps.core.errors import Gone, Refused
from apps.core.locks import lock_until_commit
from apps.core.models import IdempotencyRecord

KEPT_FOR = timedelta(days=1)

_mentioned: ContextVar[set[UUID] | None] = ContextVar("mentioned", default=None)


class Answer(NamedTuple):
    status: int
    body: bytes


def once(
    write: Callable[[], Answer], *, workspace_id: UUID, key: str, request: bytes, keep_answer: bool
) -> Answer:
    key_digest, request_digest = _digest(key.encode()), _digest(request)
    with transaction.atomic():
        lock_until_commit(f"idempotency:{key_digest}")
        if earlier := IdempotencyRecord.objects.filter(key_digest=key_digest).first():
            return _replay(earlier, request_digest)
        mentioned: set[UUID] = set()
        token = _mentioned.set(mentioned)
        try:
            answer = write()
        finally:
            _mentioned.reset(token)
        IdempotencyRecord.objects.create(
            workspace_id=workspace_id,
            key_digest=key_digest,
            request_digest=request_digest,
            status=answer.status,
            answer=answer.body if keep_answer else None,
            refers_to=list(mentioned),
        )
        return answer


def claim(workspace_id: UUID, action: bytes) -> IdempotencyRecord | None:
    """For an action whose answer is not kept. Only the first claim gets a record."""
    record, is_first = IdempotencyRecord.objects.get_or_create(
        {"workspace_id": workspace_id, "status": 0}, key_digest=_digest(action)
    )
    return record if is_first else None


def mention(ids: Iterable[UUID]) -> None:
    """Say that the answer being made may hold the content of these objects."""
    if (mentioned := _mentioned.get()) is not None:
        mentioned.update(ids)


def scrub(ids: Iterable[UUID]) -> int:
    """Drop the answers about these objects. The records stay, so a retry cannot write again."""
    records = IdempotencyRecord.objects.filter(refers_to__overlap=list(ids))
    return records.update(answer=None, request_digest="", refers_to=[])


def prune() -> None:
    IdempotencyRecord.objects.filter(created_at__lt=timezone.now() - KEPT_FOR).delete()


def _replay(record: IdempotencyRecord, request_digest: str) -> Answer:
    if record.request_digest not in ("", request_digest):
        raise Refused(
            "This Idempotency-Key was used for a different request. Send a new one.",
            code="idempotency_key_reused",
        )
    if record.answer is None:
        raise Gone(
            "This request was already carried out. Its answer is not kept, because it held a "
            "secret or something that has since been erased.",
            code="already_done",
        )
    return Answer(record.status, bytes(record.answer))


def _digest(data: bytes) -> str:
    return salted_hmac("idempotency", data, algorithm="sha256").hexdigest()
