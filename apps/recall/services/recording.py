"""What a recall leaves behind: its audit row, use counts, and renewed retention."""

from collections import Counter
from collections.abc import Sequence
from uuid import UUID

from django.utils import timezone

from apps.audit import services as audit
from apps.core import statements
from apps.recall.items import Item, Kind
from apps.recall.sources.base import Inquiry
from apps.schemas.models import Progress
from apps.workspaces.models import Subject

# A reply never waits for a counter: a row that is being written is skipped. A profile is served on
# every turn, so it is rewritten once an hour at most. One item stands for all the progress rows.
_RECORD_USE = f"""
    profile AS (
        UPDATE schemas_fieldvalue SET renewed_at = %(now)s WHERE id = ANY(ARRAY(
            SELECT id FROM schemas_fieldvalue
            WHERE subject_id = %(subject)s AND id = ANY(%(profile)s::uuid[])
                AND renewed_at < %(now)s - interval '1 hour'
            FOR NO KEY UPDATE SKIP LOCKED
        ))
    ), progress AS (
        UPDATE schemas_progress SET renewed_at = %(now)s WHERE id = ANY(ARRAY(
            SELECT id FROM schemas_progress p
            WHERE subject_id = %(subject)s AND {Progress.RULE.sql("p")}
                AND renewed_at < %(now)s - interval '1 hour'
                AND EXISTS (SELECT FROM schemas_progress WHERE id = ANY(%(profile)s::uuid[]))
            FOR NO KEY UPDATE SKIP LOCKED
        ))
    ), notes AS (
        UPDATE memories_note SET recall_count = recall_count + 1, last_recalled_at = %(now)s,
            renewed_at = CASE WHEN %(renew)s AND status = 'active' THEN %(now)s ELSE renewed_at END
        WHERE id = ANY(ARRAY(
            SELECT id FROM memories_note
            WHERE id = ANY(%(notes)s::uuid[]) AND subject_id IS NOT DISTINCT FROM %(subject)s
            FOR NO KEY UPDATE SKIP LOCKED
        ))
    )
"""


def used(inquiry: Inquiry, items: Sequence[Item], kind: Kind) -> list[UUID]:
    """The items that an agent is using. A person who looks at memory changes nothing."""
    if inquiry.caller.kind in ("member", "user") and not inquiry.caller.in_chat:
        return []
    return [item.id for item in items if item.kind is kind]


def record_use(
    subject: Subject | None, notes: Sequence[UUID], profile: Sequence[UUID] = ()
) -> None:
    """Count these notes as recalled, and renew these profile items."""
    if subject and (notes or profile):
        use = {"notes": list(notes), "profile": list(profile), "renew": subject.agent.renew_on_use}
        known = {"subject": subject.id, "now": timezone.now()}
        statements.note_down(_RECORD_USE, use | known | Progress.RULE.params(subject.agent))


def audit_read(inquiry: Inquiry, event: str, items: Sequence[Item]) -> None:
    audit.retrieved(
        inquiry.caller,
        event,
        [item.id for item in items],
        agent_id=inquiry.agent.id,
        subject_id=inquiry.subject.id if inquiry.subject else None,
        thread_id=inquiry.thread_id,
        counts=dict(Counter(item.kind.value for item in items)),
        flushed=False,
    )


def record_recall(inquiry: Inquiry, event: str, items: Sequence[Item]) -> None:
    notes = used(inquiry, items, Kind.NOTE)
    profile = used(inquiry, items, Kind.PROFILE) if inquiry.agent.renew_on_use else []
    audit_read(inquiry, event, items)
    record_use(inquiry.subject, notes, profile)
