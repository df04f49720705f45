"""Reads of the index. They give ids: the text, and the last word on it, is the stores'."""

from collections.abc import Iterable
from dataclasses import dataclass
from uuid import UUID

import numpy as np

from apps.core import statements
from apps.index import cache, embedding
from apps.index.models import NO_MODEL, Entry
from apps.index.ranking import keywords
from apps.index.ranking.vectors import Packed
from apps.language.terms import terms


@dataclass(frozen=True, slots=True)
class Similar:
    id: UUID
    cosine: float | None  # None when either side has no vector
    keyword: float  # the share of the text's terms, weighted by rarity, that the item has: 0 to 1


def stamps(scope_ids: Iterable[UUID]) -> dict[UUID, UUID]:
    """The current stamp of each scope that exists."""
    sql = "SELECT id, stamp FROM index_scope WHERE id = ANY(%s::uuid[])"
    return dict(statements.run(sql, [list(scope_ids)]))


def stored_vectors(scope_id: UUID, ids: Iterable[UUID]) -> dict[UUID, tuple[bytes, int]]:
    """Of the items that have a vector, that and the tag of its model."""
    entries = Entry.objects.filter(scope_id=scope_id, item_id__in=ids).exclude(model=NO_MODEL)
    rows = entries.values_list("item_id", "vector", "model")
    return {item_id: (bytes(vector), model) for item_id, vector, model in rows}


def similar(
    scope_id: UUID, kind: str, text: str, *, limit: int = 10, embed: bool = True
) -> list[Similar]:
    """The current, unconfined items of a kind that are most like `text`, best first."""
    stamp = stamps([scope_id]).get(scope_id)
    if stamp is None:
        return []
    model = embedding.model() if embed else None
    vectors = embedding.embed([text]) if model else None
    with cache.opened(scope_id, stamp, model, kind) as shelves:
        if (shelf := shelves.get(kind)) is None:
            return []
        visible = shelf["alive"] & ~shelf["historical"] & ~shelf["confined"]
        keyword = keywords.match(shelf, sorted(set(terms(text))), visible).coverage()
        cosine = np.zeros_like(keyword)
        if vectors is not None:
            cosine = Packed.of(vectors).cosines(shelf.vectors())[0]
        score = cosine + keyword / 2
        rows = np.flatnonzero(visible & (score > 0))
        rows = rows[np.argsort(-score[rows], kind="stable")[:limit]]
        compared = shelf["has_vector"] & (vectors is not None)
        return [
            Similar(item_id, float(cosine[row]) if compared[row] else None, float(keyword[row]))
            for item_id, row in zip(shelf.ids(rows), rows, strict=True)
        ]
