from collections.abc import Iterable
from uuid import UUID

from django.db.models import Q

from apps.index import services as index
from apps.knowledge.models import Document, Passage

KIND = "passage"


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
