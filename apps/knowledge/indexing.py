from collections.abc import Iterable
from dataclasses import replace
from uuid import UUID

from django.db.models import Q

from apps.index import selectors as index_selectors
from apps.index import services as index
from apps.knowledge.models import Document, Passage

KIND = "passage"
EMBEDDED_AT_ONCE = 32


def searchable_text(passage: Passage) -> str:
    """With the headings it stands under, which say what it is about."""
    titles = [passage.sheet, *passage.heading.split(" > ")]
    return "\n".join([*(title for title in titles if title not in passage.text), passage.text])


def indexable(document: Document, passage: Passage) -> index.Indexable:
    return index.Indexable(
        id=passage.id,
        kind=KIND,
        text=searchable_text(passage),
        at=document.uploaded_at,
        group=document.id,
        position=passage.position,
        confined=document.confined,
    )


def prepare(document: Document, passages: list[Passage]) -> list[index.Prepared]:
    """A passage that the document already has keeps its vector.

    A few new ones are embedded now. More are left for later, so that keywords find them at once.
    """
    earlier = {each.id: searchable_text(each) for each in document.passages.all()}
    stored = index_selectors.stored_vectors(document.scope_id, earlier)
    known = {earlier[passage_id]: vector for passage_id, vector in stored.items()}
    items = [indexable(document, passage) for passage in passages]
    new = [item for item in items if item.text not in known]
    embed = document.owning_agent.semantic_search and len(new) <= EMBEDDED_AT_ONCE
    kept = index.prepare((item for item in items if item.text in known), embed=False)
    return index.prepare(new, embed=embed) + [
        replace(each, vector=known[each.item.text][0], model=known[each.item.text][1])
        for each in kept
    ]


def put(document: Document) -> None:
    """Index a document's stored passages. Their vectors are filled in later."""
    items = (indexable(document, passage) for passage in document.passages.all())
    index.put(document.scope_id, index.prepare(items, embed=False))


def renew(document: Document) -> None:
    ids = document.passages.values_list("id", flat=True)
    index.amend(document.scope_id, ids, at=document.uploaded_at)


def remove(document: Document) -> None:
    index.remove(document.scope_id, document.passages.values_list("id", flat=True))


def texts_to_embed(ids: Iterable[UUID]) -> dict[UUID, str]:
    wanted = Q(document__agent__semantic_search=True) | Q(
        document__subject__agent__semantic_search=True
    )
    return {each.id: searchable_text(each) for each in Passage.objects.filter(wanted, id__in=ids)}
