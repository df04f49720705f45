"""Search and citations for the small stores, which are read whole and not indexed."""

from collections.abc import Callable, Collection
from dataclasses import dataclass

from django.utils import timezone

from apps.index.ranking import query as queries
from apps.index.ranking.packing import Text, shelf_of
from apps.index.ranking.ranker import Style, rank
from apps.index.ranking.signals import Signals
from apps.recall.items import HANDLE_BYTES, Item
from apps.recall.sources.base import Inquiry


@dataclass(frozen=True)
class Listed:
    read: Callable[[Inquiry], list[Item]]

    def search(self, inquiry: Inquiry, limit: int) -> list[Item]:
        """By keywords alone."""
        as_of = inquiry.as_of
        if not (items := [item for item in self.read(inquiry) if not as_of or item.at <= as_of]):
            return []
        shelf = shelf_of([Text(f"{item.label} {item.text}", item.at) for item in items])
        query = queries.parse(inquiry.query, timezone.now().date())
        signals = Signals(shelf, query, None, shelf["alive"])
        hits = rank(signals, Style.STATEMENTS, limit, explain=inquiry.explain)
        for hit in hits:
            items[hit.id.int].score, items[hit.id.int].why = hit.score, hit.why
        return [items[hit.id.int] for hit in hits]

    def cited(self, inquiry: Inquiry, endings: Collection[str]) -> list[Item]:
        return [item for item in self.read(inquiry) if item.id.hex[-2 * HANDLE_BYTES :] in endings]
