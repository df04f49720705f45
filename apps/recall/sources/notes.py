from collections.abc import Collection, Iterable, Sequence
from datetime import datetime
from typing import Any, NamedTuple
from uuid import UUID

from apps.conversations.models import in_offset
from apps.core import statements
from apps.index.ranking.ranker import Style
from apps.index.search import Target
from apps.memories import indexing, selectors, wording
from apps.memories.models import Note, Revision
from apps.recall.items import Item, Kind
from apps.recall.sources.base import Inquiry, with_id_ending

LONGEST_CHAIN = 20

_COLUMNS = """
    n.id, n.text, n.said_at, n.kind, n.status, n.title, n.valid_from, n.valid_until,
    nullif(n.metadata, '{}'), n.pinned, n.slot, n.revised_by_id, source.id,
    coalesce(source.utc_offset, 0)
"""
_SOURCE = """
    LEFT JOIN LATERAL (
        SELECT m.id, m.utc_offset
        FROM memories_evidence e JOIN conversations_message m ON m.id = e.message_id
        WHERE e.note_id = n.id ORDER BY e.said_at DESC LIMIT 1
    ) source ON true
"""
_ANY_BY_ID = f"""
    SELECT {_COLUMNS} FROM memories_note n {_SOURCE}
    WHERE n.id = ANY((SELECT %(ids)s::uuid[])::uuid[])
        AND n.subject_id IS NOT DISTINCT FROM %(subject)s
"""
_BY_ID = f"{_ANY_BY_ID} AND {Note.RULE.sql('n', by_id=True)}"
_CHAINS = f"""
    WITH RECURSIVE chain(first, id, step) AS (
        SELECT id, id, 0 FROM unnest((SELECT %(ids)s::uuid[])) id
        UNION ALL
        SELECT first, (
            SELECT coalesce(superseded_by_id, revised_by_id) FROM memories_note WHERE id = chain.id
        ), step + 1
        FROM chain WHERE id IS NOT NULL AND step < {LONGEST_CHAIN}
    )
    SELECT {_COLUMNS}, first
    FROM chain, LATERAL (SELECT * FROM memories_note WHERE id = chain.id LIMIT 1) n {_SOURCE}
    WHERE n.subject_id IS NOT DISTINCT FROM %(subject)s AND {Note.RULE.sql("n", by_id=True)}
    ORDER BY step
"""
# Of who the person is, the latest few on each topic. Tastes come last: the query can find them.
_CARD = f"""
    SELECT {_COLUMNS}, total FROM (
        SELECT *, count(*) OVER () AS total FROM (
            SELECT id, said_at, CASE
                WHEN pinned THEN 0
                WHEN slot = 'need' THEN 1
                WHEN slot IN ('name', 'language', 'home', 'work') THEN CASE
                    WHEN row_number() OVER (PARTITION BY slot ORDER BY said_at DESC, id DESC) <= 2
                    THEN 2 ELSE 5 END
                WHEN slot = 'like' THEN 5
                WHEN kind = 'correction' THEN 3
                ELSE 4 END AS claim
            FROM memories_note n
            WHERE subject_id = %(subject)s AND {Note.RULE.sql("n")}
                AND (%(among)s::uuid[] IS NULL OR id = ANY(%(among)s::uuid[])) AND (
                    pinned OR slot IN ('need', 'name', 'language', 'home', 'work', 'style')
                    OR kind = 'preference' OR kind = 'correction' AND slot IN ('', 'correction')
                )
        ) claims ORDER BY claim, said_at DESC, id DESC LIMIT %(limit)s
    ) card JOIN memories_note n USING (id) {_SOURCE}
    ORDER BY claim, n.said_at DESC, n.id DESC
"""


class _Row(NamedTuple):
    id: UUID
    text: str
    said_at: datetime
    kind: str
    status: str
    title: str
    valid_from: datetime
    valid_until: datetime | None
    metadata: dict[str, Any] | None
    pinned: bool
    topic: str
    revised_by: UUID | None
    source: UUID | None
    utc_offset: int


def search(inquiry: Inquiry, limit: int, *, only_relevant: bool = False) -> list[Item]:
    if not (subject := inquiry.remembered):
        return []

    def load(ids: Sequence[UUID]) -> list[Item]:
        if not inquiry.as_of:
            return _read(inquiry, _BY_ID, ids)
        true_then = selectors.notes_true_at(subject, inquiry.as_of).filter(id__in=ids)
        items = _read(inquiry, _ANY_BY_ID, true_then.values_list("id", flat=True))
        return _as_worded_at(items, inquiry.as_of)

    return inquiry.find(_target(inquiry, subject.id, limit, only_relevant), load)


def anticipate(inquiry: Inquiry) -> None:
    if subject := inquiry.remembered:
        inquiry.searcher.anticipate(_target(inquiry, subject.id, 0, False))


def _target(inquiry: Inquiry, subject_id: UUID, limit: int, only_relevant: bool) -> Target:
    return Target(
        subject_id,
        indexing.KIND,
        Style.STATEMENTS,
        limit,
        only_relevant,
        historical=inquiry.as_of is not None,
        hidden=inquiry.expired(Note),
        only=inquiry.admitted_notes,
    )


def card(inquiry: Inquiry, limit: int) -> tuple[list[Item], int]:
    """What matters whatever is asked, by its claim to a place; and how many more there are."""
    if not inquiry.remembered:
        return [], 0
    among = None if inquiry.admitted_notes is None else list(inquiry.admitted_notes)
    rows = statements.run(_CARD, _params(inquiry, limit=limit, among=among))
    return [_item(row[:-1]) for row in rows], rows[0][-1] - len(rows) if rows else 0


def current(inquiry: Inquiry, ids: Collection[UUID]) -> dict[UUID, list[Item]]:
    """For each note: itself while it is served, and the served notes that came to change it."""
    chains: dict[UUID, dict[UUID, Item]] = {each: {} for each in ids}
    for *row, first in statements.run(_CHAINS, _params(inquiry, ids=list(chains))) if ids else ():
        chains[first].setdefault(row[0], _item(row))
    return {first: list(chain.values()) for first, chain in chains.items()}


def add_revisions(inquiry: Inquiry, items: Sequence[Item]) -> None:
    """A note that may have been revised is served only with what may have revised it."""
    revised = [item for item in items if item.details.get("revised_by")]
    chains = current(inquiry, [item.id for item in revised])
    for item in revised:
        later = [each for each in chains[item.id] if each.id != item.id]
        # The next and the last say enough, and a long chain would never fit.
        item.company = [*later[:1], *later[1:][-1:]]


def cited(inquiry: Inquiry, endings: Collection[str]) -> list[Item]:
    if not (subject := inquiry.remembered):
        return []
    found = with_id_ending(selectors.servable_notes(subject), endings)
    return _read(inquiry, _BY_ID, found.values_list("id", flat=True))


def _as_worded_at(items: list[Item], moment: datetime) -> list[Item]:
    """Writing a key again changes a note in place, so its earlier value is in its history."""
    rewritten = {item.id: item for item in items if item.at > moment}
    history = Revision.objects.filter(note__in=rewritten, created_at__lte=moment)
    for revision in history.exclude(note__key=""):  # oldest first
        item = rewritten[revision.note_id]
        item.text, item.at = revision.text, revision.created_at
        item.details["title"] = wording.title_for(revision.text)
    return items


def _params(inquiry: Inquiry, **more: Any) -> dict[str, Any]:
    subject_id = inquiry.subject.id if inquiry.subject else None
    return {"subject": subject_id, **Note.RULE.params(inquiry.agent), **more}


def _read(inquiry: Inquiry, statement: str, ids: Iterable[UUID]) -> list[Item]:
    return list(map(_item, statements.run(statement, _params(inquiry, ids=list(ids)))))


def _item(columns: Sequence[Any]) -> Item:
    row = _Row._make(columns)
    said_at = in_offset(row.said_at, row.utc_offset)
    labels = [] if row.kind == Note.Kind.FACT else [row.kind]
    if row.valid_from != row.said_at:
        happened = in_offset(row.valid_from, row.utc_offset).date()
        is_near = 0 < abs((said_at.date() - happened).days) < 300  # else the year may be a guess
        if is_near and happened.isoformat() not in row.text:
            labels.append(f"(as of {happened})")
    details = {
        "note_kind": row.kind,
        "status": row.status,
        "title": row.title,
        "valid_until": row.valid_until,
        "metadata": row.metadata or {},
        "pinned": row.pinned,
        "topic": row.topic,
        "revised_by": row.revised_by,
    }
    return Item(Kind.NOTE, row.id, row.text, said_at, " ".join(labels), details, source=row.source)
