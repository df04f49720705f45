"""Past messages. Searching them must be no way around what may be learned or was withdrawn."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass
from datetime import datetime, timedelta
from typing import Any, NamedTuple
from uuid import UUID

from django.db.models import QuerySet

from apps.conversations import indexing
from apps.conversations.models import Message, in_offset
from apps.core import statements
from apps.index.ranking.analysis import Trait
from apps.index.ranking.ranker import Style
from apps.index.search import Target
from apps.language.marks import FORGOTTEN, WITHHELD
from apps.language.outline import Outline, Sentence
from apps.language.terms import terms
from apps.memories.models import Note
from apps.recall.items import Item, Kind
from apps.recall.sources import notes
from apps.recall.sources.base import Inquiry, with_id_ending

QUOTED_CHARACTERS = 300
_IN_CHARGE = frozenset({*Message.Role.values, "operator", "developer", "admin"})
_DAY = timedelta(days=1)

# `retired` and `superseded` hold for the source of such a note and for the replies to it.
# A merged note shares the fate of the note it became. One reworded since is as good as superseded.
# Each LIMIT 1 keeps the planner to a lookup: given a join, it may scan the notes for every message.
_LOAD = f"""
    SELECT m.id, m.external_id, m.role, m.name, m.content, m.at, m.utc_offset,
        nullif(m.metadata, '{{}}'), m.thread_id, m.position, m.confined,
        coalesce(entry.outline, ''),
        entry.first_day > 0 AND entry.traits & {Trait.CALENDAR_DATES_ONLY.value} = 0,
        coalesce(fate.retired, false), fate.notes, fate.quotes, fate.superseded, fate.revised, (
            SELECT array_agg(field.id) FROM schemas_fieldchange change
            JOIN schemas_fieldvalue field ON field.id = change.value_id
            WHERE change.message_id = m.id AND NOT coalesce(field.value, 'null') @> change.new
        )
    FROM conversations_message m LEFT JOIN LATERAL (
        SELECT outline, first_day, traits FROM index_entry
        WHERE scope_id = m.subject_id AND item_id = m.id LIMIT 1
    ) entry ON true, LATERAL (
        SELECT bool_or(status = 'retired') AS retired,
            array_agg(note_id) FILTER (WHERE is_own) AS notes,
            array_agg(quote) FILTER (WHERE is_own) AS quotes,
            array_agg(note_id) FILTER (WHERE is_superseded) AS superseded,
            array_agg(revised_by) FILTER (WHERE is_own) AS revised
        FROM (
            SELECT e.message_id = m.id AS is_own, e.quote, coalesce(merge.id, note.id) AS note_id,
                coalesce(merge.status, note.status) AS status,
                coalesce(merge.revised_by_id, note.revised_by_id) AS revised_by,
                coalesce(merge.status, note.status) = 'superseded'
                    AND NOT coalesce(merge.merged, note.merged)
                    OR e.reworded AS is_superseded
            FROM memories_evidence e
            CROSS JOIN LATERAL (SELECT * FROM memories_note WHERE id = e.note_id LIMIT 1) note
            LEFT JOIN LATERAL (
                SELECT * FROM memories_note WHERE note.merged AND id = note.superseded_by_id LIMIT 1
            ) merge ON true
            WHERE e.message_id IN (m.id, (
                SELECT asked.id FROM conversations_message asked
                WHERE m.role = 'assistant' AND asked.thread_id = m.thread_id
                    AND asked.position < m.position AND asked.role = 'user'
                ORDER BY asked.position DESC LIMIT 1
            ))
        ) learned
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
    utc_offset: int
    metadata: dict[str, Any] | None  # None spares parsing the usual empty one
    thread_id: UUID
    position: int
    confined: bool
    outline: bytes
    has_relative_date: bool | None
    retired: bool
    notes: list[UUID] | None
    quotes: list[str] | None
    superseded: list[UUID] | None
    revised: list[UUID | None] | None  # for each of the notes, what may have changed it
    changed_fields: list[UUID] | None


@dataclass(slots=True)
class Said:
    """A message that may be served, with what was learned from it and what has changed since."""

    item: Item  # with all the text that may be served
    text: str  # what `sentences` points into
    sentences: list[Sentence]  # those that may be served
    has_relative_date: bool
    quotes: list[tuple[UUID, str]]  # each note made from it, with the words that it came from
    # Notes that changed it. Those that only may have are paired with the words in question.
    changes: list[tuple[Item, str]]
    changed_fields: list[UUID]
    is_unexplained: bool  # it was superseded by something that is not served

    @property
    def is_reply(self) -> bool:
        return bool(self.item.details["role"] == Message.Role.ASSISTANT)


def search(inquiry: Inquiry, limit: int) -> list[Item]:
    found = target(inquiry, limit)
    return inquiry.find(found, lambda ids: _whole(inquiry, ids)) if found else []


def anticipate(inquiry: Inquiry) -> None:
    if found := target(inquiry, 0):
        inquiry.searcher.anticipate(found)


def target(inquiry: Inquiry, limit: int) -> Target | None:
    own, filters = [inquiry.thread_id] if inquiry.thread_id else [], inquiry.filters
    if not ((subject := inquiry.remembered) and (own or inquiry.agent.search_past_threads)):
        return None
    # The index knows only each sender's day, so it is asked for a day more at either end.
    until = min(filter(None, (inquiry.as_of, filters.until)), default=None)
    return Target(
        subject.id,
        indexing.KIND,
        Style.CONVERSATION,
        limit,
        own_groups=own,
        only_own_groups=not inquiry.agent.search_past_threads,
        hidden=inquiry.expired(Message),
        since=(filters.since - _DAY).date() if filters.since else None,
        until=(until + _DAY).date() if until else None,
        metadata=filters.metadata,
        needs_metadata=filters.strict,
    )


def recent(inquiry: Inquiry, count: int) -> list[Item]:
    """The thread's latest messages, newest first. A thread keeps these even with memory off."""
    if not (count and inquiry.thread_id):
        return []
    spoken = Message.objects.filter(thread_id=inquiry.thread_id, role__in=indexing.SPOKEN)
    items = _whole(inquiry, _ids(spoken.order_by("-position")[:count]))
    return sorted(items, key=lambda item: -item.details["position"])


def cited(inquiry: Inquiry, endings: Collection[str]) -> list[Item]:
    if not (subject := inquiry.remembered):
        return []
    return _whole(inquiry, _ids(with_id_ending(subject.messages.all(), endings)))


def load(inquiry: Inquiry, ids: Sequence[UUID]) -> list[Said]:
    """Those of the messages that may be served. A reply may still echo a withdrawn fact."""
    if not (ids and (subject := inquiry.subject)):
        return []
    params = {"ids": list(ids), "subject": subject.id, **Message.RULE.params(inquiry.agent)}
    rows = [row for row in map(_Row._make, statements.run(_LOAD, params)) if _admits(inquiry, row)]
    changed = {each for row in rows for each in (*(row.superseded or ()), *(row.revised or ()))}
    current = notes.current(inquiry, [*filter(None, changed)]) if inquiry.remembered else {}
    return [said for row in rows if (said := _said(inquiry, subject.id, row, current))]


def _ids(messages: QuerySet[Message]) -> list[UUID]:
    return list(messages.values_list("id", flat=True))


def _whole(inquiry: Inquiry, ids: Sequence[UUID]) -> list[Item]:
    """Each message uncut. One that is out of date says so itself, since it is served alone."""
    items = []
    for said in load(inquiry, ids):
        item = said.item
        echoed = inquiry.withdrawn.echoed_in(item.text, item.at) if said.is_reply else None
        if echoed == Note.Status.RETIRED:
            continue
        item.details["superseded"] |= echoed == Note.Status.SUPERSEDED
        if item.details["superseded"]:
            changes = {change.id: change.text[:QUOTED_CHARACTERS] for change, _ in said.changes}
            now = "; ".join(changes.values())
            why = f"changed to “{now}”" if now else "something here has since changed"
            item.text = f"[superseded: {why}] {item.text}"
        items.append(item)
    return items


def _admits(inquiry: Inquiry, row: _Row) -> bool:
    if row.retired or row.role not in indexing.SPOKEN or (inquiry.as_of and row.at > inquiry.as_of):
        return False
    is_shared = inquiry.agent.search_past_threads and not (row.confined or FORGOTTEN in row.content)
    is_reachable = is_shared or row.thread_id == inquiry.thread_id
    return is_reachable and inquiry.filters.admit(row.at, row.metadata or {})


def _said(
    inquiry: Inquiry, subject_id: UUID, row: _Row, current: dict[UUID, list[Item]]
) -> Said | None:
    is_guarded = row.thread_id != inquiry.thread_id and not inquiry.agent.sensitive_topics
    outline = indexing.outline_of(
        subject_id, row.id, row.role, row.content, row.outline, examined=is_guarded
    )
    text, sentences = outline.text, outline.sentences
    if is_guarded and any(each.is_sensitive for each in sentences):
        text, sentences = _withheld(outline), [each for each in sentences if not each.is_sensitive]
        # If only the withheld part matched, serving the rest would confirm what it said.
        left = set(terms(text.replace(WITHHELD, " ")))
        if not (left & {*terms(inquiry.query)} if inquiry.query else left):
            return None
    if not sentences:
        return None
    details = {
        "message_id": row.external_id or None,
        "thread_id": row.thread_id,
        "position": row.position,
        "role": row.role,
        "name": row.name,
        "metadata": row.metadata or {},
        "superseded": bool(row.superseded or row.changed_fields),
    }
    label = f"{row.name} ({row.role})" if _needs_role(row) else row.name or row.role
    changed: list[tuple[UUID | None, str]] = [(each, "") for each in row.superseded or ()]
    changed += zip(row.revised or (), row.quotes or (), strict=True)
    return Said(
        Item(Kind.MESSAGE, row.id, text, in_offset(row.at, row.utc_offset), label, details),
        outline.text,
        sentences,
        bool(row.has_relative_date),
        list(zip(row.notes or (), row.quotes or (), strict=True)),
        [(note, words) for first, words in changed if first for note in current.get(first, ())],
        row.changed_fields or [],
        not all(map(current.get, row.superseded or ())),
    )


def _withheld(outline: Outline) -> str:
    """The text with a mark in place of each run of sensitive sentences."""
    pieces, position, in_run = [], 0, False
    for sentence in outline.sentences:
        if sentence.is_sensitive:
            if not in_run:
                pieces += [outline.text[position : sentence.start], WITHHELD]
            position = sentence.end
        in_run = sentence.is_sensitive
    return "".join(pieces) + outline.text[position:]


def _needs_role(row: _Row) -> bool:
    """A name must not hide that the assistant spoke, nor let a user pass for someone in charge."""
    posing = row.name.strip().lower() in _IN_CHARGE
    return bool(row.name) and (row.role != Message.Role.USER or posing)
