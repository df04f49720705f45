"""Past messages. Searching them must be no way around what may be learned or was withdrawn."""

from collections.abc import Collection, Iterator, Sequence
from datetime import datetime
from typing import NamedTuple
from uuid import UUID

from django.db.models import QuerySet

from apps.conversations import indexing
from apps.conversations.models import Message
from apps.core import statements
from apps.index.ranking.ranker import Style
from apps.index.search import Target
from apps.language.echo import without_echo
from apps.language.marks import FORGOTTEN
from apps.language.sensitive import WITHHELD, without_sensitive
from apps.language.terms import terms
from apps.memories.models import Note
from apps.recall.items import Item, Kind
from apps.recall.sources.base import Inquiry, Ranking, with_id_ending
from apps.recall.sources.withdrawn import WithdrawnFacts
from apps.workspaces.models import Subject

SUPERSEDED_MARK = "[superseded: something here has since changed] "
_IN_CHARGE = frozenset({*Message.Role.values, "operator", "developer", "admin"})

# `retired` holds for the source of a retired note and for the assistant's replies to it.
# A merged note shares the fate of the note it became. One reworded since is as good as superseded,
# and so is a profile value that has changed.
_LOAD = f"""
    SELECT m.id, m.external_id, m.role, m.name, m.content, m.at, m.thread_id, m.position,
        m.confined, coalesce(fate.retired, false),
        coalesce(fate.superseded, false) OR EXISTS (
            SELECT FROM schemas_fieldchange change
            JOIN schemas_fieldvalue field ON field.id = change.value_id
            WHERE change.message_id = m.id AND NOT coalesce(field.value, 'null') @> change.new
        )
    FROM conversations_message m, LATERAL (
        SELECT bool_or(coalesce(merge.status, note.status) = 'retired') AS retired,
            bool_or(e.message_id = m.id AND (
                coalesce(merge.status, note.status) = 'superseded'
                    AND NOT coalesce(merge.merged, note.merged)
                OR note.version > 1 AND note.said_at > e.said_at
            )) AS superseded
        FROM memories_evidence e
        JOIN memories_note note ON note.id = e.note_id
        LEFT JOIN memories_note merge ON note.merged AND merge.id = note.superseded_by_id
        WHERE e.message_id IN (m.id, (
            SELECT asked.id FROM conversations_message asked
            WHERE m.role = 'assistant' AND asked.thread_id = m.thread_id
                AND asked.position < m.position AND asked.role = 'user'
            ORDER BY asked.position DESC LIMIT 1
        ))
    ) fate
    WHERE m.id = ANY(%(ids)s::uuid[]) AND m.subject_id IS NOT DISTINCT FROM %(subject)s
        AND {Message.RULE.sql("m", by_id=True)}
"""


class _Row(NamedTuple):
    id: UUID
    external_id: str
    role: str
    name: str
    content: str
    at: datetime
    thread_id: UUID
    position: int
    confined: bool
    retired: bool
    superseded: bool


def search(inquiry: Inquiry, limit: int, *, only_relevant: bool = False) -> list[Item]:
    return rank(inquiry, limit, only_relevant=only_relevant).best(limit)


def anticipate(inquiry: Inquiry) -> None:
    if target := _target(inquiry, 0, only_relevant=False):
        inquiry.searcher.anticipate(target)


def rank(inquiry: Inquiry, limit: int, *, only_relevant: bool) -> Ranking:
    subject, target = inquiry.subject, _target(inquiry, limit, only_relevant=only_relevant)
    if not (subject and target):
        return Ranking()
    return inquiry.rank(target, lambda ids: _items(inquiry, subject, ids))


def _target(inquiry: Inquiry, limit: int, *, only_relevant: bool) -> Target | None:
    own = [inquiry.thread_id] if inquiry.thread_id else []
    if not ((subject := inquiry.remembered) and (own or inquiry.agent.search_past_threads)):
        return None
    return Target(
        subject.id,
        indexing.KIND,
        Style.CONVERSATION,
        limit,
        only_relevant,
        own_groups=own,
        only_own_groups=not inquiry.agent.search_past_threads,
        hidden=inquiry.expired(Message),
        until=inquiry.as_of.date() if inquiry.as_of else None,
    )


def recent(inquiry: Inquiry, count: int) -> list[Item]:
    """The thread's latest messages, newest first. A thread keeps these even with memory off."""
    if not (count and inquiry.subject and inquiry.thread_id):
        return []
    spoken = Message.objects.filter(thread_id=inquiry.thread_id, role__in=indexing.SPOKEN)
    items = _items(inquiry, inquiry.subject, _ids(spoken.order_by("-position")[:count]))
    return sorted(items, key=lambda item: -item.details["position"])


def cited(inquiry: Inquiry, endings: Collection[str]) -> list[Item]:
    if not (subject := inquiry.remembered):
        return []
    return list(_items(inquiry, subject, _ids(with_id_ending(subject.messages.all(), endings))))


def _ids(messages: QuerySet[Message]) -> list[UUID]:
    return list(messages.values_list("id", flat=True))


def _items(inquiry: Inquiry, subject: Subject, ids: Sequence[UUID]) -> Iterator[Item]:
    params = {"ids": list(ids), "subject": subject.id, **Message.RULE.params(inquiry.agent)}
    rows = map(_Row._make, statements.run(_LOAD, params))
    withdrawn = WithdrawnFacts(subject)
    for row in rows:
        if inquiry.as_of and row.at > inquiry.as_of:
            continue
        if row.retired or not (text := _servable_text(inquiry, row)):
            continue
        echoed = withdrawn.echoed_in(text, row.at) if row.role == Message.Role.ASSISTANT else None
        if echoed == Note.Status.RETIRED:
            continue
        superseded = row.superseded or echoed == Note.Status.SUPERSEDED
        yield Item(
            Kind.MESSAGE,
            row.id,
            SUPERSEDED_MARK + text if superseded else text,
            row.at,
            label=f"{row.name} ({row.role})" if _needs_role(row) else row.name or row.role,
            details={
                "message_id": row.external_id or None,
                "thread_id": row.thread_id,
                "position": row.position,
                "role": row.role,
                "name": row.name,
                "superseded": superseded,
            },
        )


def _needs_role(row: _Row) -> bool:
    """A name must not hide that the assistant spoke, nor let a user pass for someone in charge."""
    posing = row.name.strip().lower() in _IN_CHARGE
    return bool(row.name) and (row.role != Message.Role.USER or posing)


def _servable_text(inquiry: Inquiry, row: _Row) -> str:
    if row.role not in indexing.SPOKEN:
        return ""
    text = without_echo(row.content)
    if row.thread_id != inquiry.thread_id:
        if row.confined or FORGOTTEN in text or not inquiry.agent.search_past_threads:
            return ""
        if not inquiry.agent.sensitive_topics and (allowed := without_sensitive(text)) != text:
            # If only the withheld part matched, serving the rest would confirm what it said.
            left = set(terms(allowed.replace(WITHHELD, " ")))
            text = allowed if (left & {*terms(inquiry.query)} if inquiry.query else left) else ""
    return text if text.strip() else ""
