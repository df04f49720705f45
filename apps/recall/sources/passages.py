"""Passages of the agent's knowledge and of the person's attachments."""

from collections.abc import Collection, Iterable, Sequence
from dataclasses import replace
from typing import Any
from uuid import UUID

from django.db.models import QuerySet

from apps.core import statements
from apps.index.ranking.ranker import Style
from apps.index.search import Target
from apps.knowledge import indexing, selectors
from apps.knowledge.models import Passage
from apps.knowledge.parsing import Location
from apps.recall import block
from apps.recall.items import Item, Kind
from apps.recall.sources.base import Inquiry, with_id_ending
from apps.recall.tokens import count_tokens

TYPICAL_TOKENS = 200
_FRAME_TOKENS = count_tokens(block.section("attachments", ()))
_PLACE = ("page", "slide", "sheet", "heading", "ocr")
_KNOWLEDGE = """
    SELECT p.id, p.text, p.position, d.id, d.name, d.uploaded_at, page, slide, sheet, heading, ocr
    FROM knowledge_passage p JOIN knowledge_document d ON d.id = p.document_id
    WHERE p.id = ANY(%s::uuid[]) AND d.agent_id IS NOT DISTINCT FROM %s AND (d.public OR NOT %s)
"""


def search(inquiry: Inquiry, limit: int, *, only_relevant: bool = False) -> list[Item]:
    target = Target(inquiry.agent.id, indexing.KIND, Style.PASSAGES, limit, only_relevant)
    if inquiry.caller.in_chat:  # so that private passages do not crowd out the public ones
        public = selectors.knowledge(inquiry.caller, inquiry.agent).values_list("id", flat=True)
        target = replace(target, own_groups=list(public), only_own_groups=True)
    knowledge = inquiry.find(target, lambda ids: _knowledge_by_id(inquiry, ids))
    attached = _search_attachments(inquiry, limit, only_relevant=only_relevant)
    return sorted(attached + knowledge, key=lambda item: -item.score)[:limit]


def of_thread(inquiry: Inquiry, tokens: int) -> tuple[list[Item], int]:
    """This thread's attachments, whole where they fit and else their best passages; and how many
    passages that leaves out."""
    whole: list[Item] = []
    too_long, left = [], tokens - _FRAME_TOKENS
    for document in sorted(inquiry.attachments, key=lambda each: each.characters):
        if document.characters // 4 <= left:
            items = _read(_attached(inquiry).filter(document=document).order_by("position"))
            if (cost := sum(count_tokens(block.line(item)) for item in items)) <= left:
                whole += items
                left -= cost
                continue
        too_long.append(document)
    best: list[Item] = []
    if too_long and left > 0:
        ids, limit = [document.id for document in too_long], left // TYPICAL_TOKENS + 1
        openings = _attached(inquiry).filter(document__in=ids).order_by("position", "document")
        best = _search_attachments(inquiry, limit, only=ids) or _read(openings[:limit])
    return whole + best, sum(document.passage_count for document in too_long) - len(best)


def cited(inquiry: Inquiry, endings: Collection[str]) -> list[Item]:
    stores = _knowledge(inquiry), _attached(inquiry)
    return [item for store in stores for item in _read(with_id_ending(store, endings))]


def _search_attachments(
    inquiry: Inquiry, limit: int, *, only_relevant: bool = False, only: Sequence[UUID] = ()
) -> list[Item]:
    if not (inquiry.subject and inquiry.searcher.has(inquiry.subject.id, indexing.KIND)):
        return []
    target = Target(
        inquiry.subject.id,
        indexing.KIND,
        Style.PASSAGES,
        limit,
        only_relevant,
        own_groups=only or [document.id for document in inquiry.attachments],
        only_own_groups=bool(only) or not inquiry.agent.remembers,
        since=inquiry.agent.retained_since().date(),  # a passage is dated by its upload
    )
    return inquiry.find(target, lambda ids: _read(_attached(inquiry).filter(id__in=ids)))


def _knowledge(inquiry: Inquiry) -> QuerySet[Passage]:
    return selectors.knowledge_passages(inquiry.caller, inquiry.agent)


def _knowledge_by_id(inquiry: Inquiry, ids: Sequence[UUID]) -> list[Item]:
    if not inquiry.reads_shared:
        return []
    return _items(statements.run(_KNOWLEDGE, [list(ids), inquiry.agent.id, inquiry.caller.in_chat]))


def _attached(inquiry: Inquiry) -> QuerySet[Passage]:
    if not inquiry.who:
        return Passage.objects.none()
    return selectors.attachment_passages(inquiry.caller, inquiry.who, inquiry.thread_id)


def _read(passages: QuerySet[Passage]) -> list[Item]:
    of_document = ("document_id", "document__name", "document__uploaded_at")
    return _items(passages.values_list("id", "text", "position", *of_document, *_PLACE))


def _items(rows: Iterable[Sequence[Any]]) -> list[Item]:
    items = []
    for row in rows:
        passage_id, text, position, document_id, name, uploaded_at, *where = row
        location = str(Location(*where))
        details = {
            "document_id": document_id,
            "document": name,
            "location": location,
            "position": position,
            **{key: value or None for key, value in zip(_PLACE, where, strict=True)},
        }
        label = f"{name}, {location}" if location else name
        items.append(Item(Kind.PASSAGE, passage_id, text, uploaded_at, label, details))
    return items
