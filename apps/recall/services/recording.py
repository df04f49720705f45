from collections import Counter
from collections.abc import Sequence
from contextlib import nullcontext
from uuid import UUID

from django.db import transaction

from apps.audit import services as audit
from apps.memories.services import count_recalls
from apps.recall.items import Item, Kind
from apps.recall.sources.base import Inquiry


def used_notes(inquiry: Inquiry, items: Sequence[Item]) -> list[UUID]:
    """The notes that an agent is using. A person who looks at memory changes no count."""
    if inquiry.caller.kind in ("member", "user") and not inquiry.caller.in_chat:
        return []
    return [item.id for item in items if item.kind is Kind.NOTE]


def audit_read(inquiry: Inquiry, event: str, items: Sequence[Item]) -> None:
    audit.retrieved(
        inquiry.caller,
        event,
        [item.id for item in items],
        agent_id=inquiry.agent.id,
        subject_id=inquiry.subject.id if inquiry.subject else None,
        counts=dict(Counter(item.kind.value for item in items)),
    )


def record_recall(inquiry: Inquiry, event: str, items: Sequence[Item]) -> None:
    notes = used_notes(inquiry, items)
    with transaction.atomic(savepoint=False) if notes else nullcontext():
        if inquiry.subject:
            count_recalls(inquiry.subject, notes)
        audit_read(inquiry, event, items)
