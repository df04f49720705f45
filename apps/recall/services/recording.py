"""What a recall leaves behind: its audit row, use counts, and renewed retention."""

from collections import Counter
from collections.abc import Sequence
from datetime import timedelta
from uuid import UUID

from django.utils import timezone

from apps.audit import services as audit
from apps.core import writes
from apps.recall.items import Item, Kind
from apps.recall.sources.base import Inquiry
from apps.schemas.models import Progress
from apps.workspaces.models import Subject

# A reply never waits for a counter: a row that is being written is skipped. A profile is served on
# every turn, so it is rewritten once an hour at most. One item stands for all the progress rows.
_RENEW_VALUES = """
    UPDATE schemas_fieldvalue SET renewed_at = %s WHERE id = ANY(ARRAY(
        SELECT id FROM schemas_fieldvalue
        WHERE subject_id = %s AND renewed_at < %s AND id = ANY(%s::uuid[])
        FOR NO KEY UPDATE SKIP LOCKED
    ))
"""
_RENEW_PROGRESS = f"""
    UPDATE schemas_progress SET renewed_at = %s WHERE id = ANY(ARRAY(
        SELECT id FROM schemas_progress p
        WHERE subject_id = %s AND renewed_at < %s
            AND EXISTS (SELECT FROM schemas_progress WHERE id = ANY(%s::uuid[]))
            AND {Progress.RULE.sql("p") % {"kept_since": "%s"}}
        FOR NO KEY UPDATE SKIP LOCKED
    ))
"""
_COUNT_NOTES = """
    UPDATE memories_note SET recall_count = recall_count + 1, last_recalled_at = %s,
        renewed_at = CASE WHEN %s AND status = 'active' THEN %s ELSE renewed_at END
    WHERE id = ANY(ARRAY(
        SELECT id FROM memories_note
        WHERE id = ANY((SELECT %s::uuid[])::uuid[]) AND subject_id IS NOT DISTINCT FROM %s
        FOR NO KEY UPDATE SKIP LOCKED
    ))
"""
_HOUR = timedelta(hours=1)


def used(inquiry: Inquiry, items: Sequence[Item], kind: Kind) -> list[UUID]:
    """The items that an agent is using. A person who looks at memory changes nothing."""
    if inquiry.caller.kind in ("member", "user") and not inquiry.caller.in_chat:
        return []
    return [item.id for item in items if item.kind is kind]


def record_use(
    subject: Subject | None, notes: Sequence[UUID], profile: Sequence[UUID] = ()
) -> None:
    """Count these notes as recalled, and renew these profile items."""
    if not subject:
        return
    agent, now = subject.agent, timezone.now()
    with writes.unhurried():
        if notes:
            counted = [now, agent.renew_on_use, now, list(notes), subject.id]
            writes.write(_COUNT_NOTES, params=counted)
        if profile:
            due = [now, subject.id, now - _HOUR, list(profile)]
            writes.write(_RENEW_VALUES, params=due)
            writes.write(_RENEW_PROGRESS, params=[*due, agent.retained_since()])


def audit_read(inquiry: Inquiry, event: str, items: Sequence[Item]) -> None:
    with writes.unhurried():
        audit.retrieved(
            inquiry.caller,
            event,
            [item.id for item in items],
            agent_id=inquiry.agent.id,
            subject_id=inquiry.subject.id if inquiry.subject else None,
            thread_id=inquiry.thread_id,
            counts=dict(Counter(item.kind.value for item in items)),
        )


def record_recall(inquiry: Inquiry, event: str, items: Sequence[Item]) -> None:
    notes = used(inquiry, items, Kind.NOTE)
    profile = used(inquiry, items, Kind.PROFILE) if inquiry.agent.renew_on_use else []
    with writes.unhurried():
        audit_read(inquiry, event, items)
        record_use(inquiry.subject, notes, profile)
