"""Rank the index for a query. Hits are ids: each store has the last word on what is served."""

from collections.abc import Collection, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from dataclasses import dataclass
from datetime import date
from uuid import UUID

from django.conf import settings
from django.utils import timezone

from apps.index import cache, embedding, selectors
from apps.index.embedding.base import Embedder
from apps.index.ranking import query as queries
from apps.index.ranking.keywords import Mask
from apps.index.ranking.ranker import Hit, Style, rank
from apps.index.ranking.shelf import Shelf
from apps.index.ranking.signals import Meaning, Signals

# Threads start as they are needed. With one for each request, none queues for a slow endpoint.
_embedders = ThreadPoolExecutor(settings.WEB_THREADS, thread_name_prefix="embed")


@dataclass(frozen=True, slots=True)
class Target:
    """One kind of item in one scope, and which of them the caller may see."""

    scope_id: UUID
    kind: str
    style: Style
    limit: int
    only_relevant: bool = False
    own_groups: Sequence[UUID] = ()  # confined items of these groups are found too
    only_own_groups: bool = False
    historical: bool = False
    hidden: Collection[UUID] = ()
    since: date | None = None
    until: date | None = None

    def visible(self, shelf: Shelf) -> Mask:
        visible = ~shelf["confined"] & (not self.only_own_groups)
        for group in self.own_groups:
            visible |= shelf.in_group(group)
        visible &= shelf["alive"]
        if not self.historical:
            visible &= ~shelf["historical"]
        if self.hidden:
            visible &= ~shelf.among(self.hidden)
        if self.since:
            visible &= shelf["day"] >= self.since.toordinal()
        if self.until:
            visible &= shelf["day"] <= self.until.toordinal()
        return visible


@dataclass
class Searcher:
    """One query, parsed and embedded once for however many targets.

    Search messages first: they need the vector of the query without its speakers' names, and that
    one serves the other kinds as well.
    """

    text: str
    scope_ids: Sequence[UUID]
    semantic: bool = True
    explain: bool = False

    def __post_init__(self) -> None:
        self._vectors: dict[str, embedding.Vectors | None] = {}
        self._anticipated: dict[str, Future[embedding.Vectors | None]] = {}
        self._query = queries.parse(self.text, timezone.now().date())
        self._stamps = selectors.stamps(self.scope_ids) if self.text.strip() else {}
        self._model: Embedder | None = embedding.model() if self.semantic and self._stamps else None

    def anticipate(self, target: Target) -> None:
        """Embed the query on another thread, so that the caller can read the database meanwhile."""
        if self._model and (query := self._query_for(target)):
            self._anticipated["whole"] = _embedders.submit(embedding.embed, [query.text])

    def find(self, target: Target) -> list[Hit]:
        if (query := self._query_for(target)) is None:
            return []
        stamp = self._stamps[target.scope_id]
        # Embedding may be a call over the network, so the scope is not held meanwhile.
        meaning = self._meaning(query, target.style)
        with cache.opened(target.scope_id, stamp, self._model) as shelves:
            if (shelf := shelves.get(target.kind)) is None:
                return []
            return rank(
                Signals(shelf, query, meaning, target.visible(shelf)),
                target.style,
                target.limit,
                only_relevant=target.only_relevant,
                explain=self.explain,
            )

    def _query_for(self, target: Target) -> queries.Query | None:
        """None when there is nothing to search."""
        if (stamp := self._stamps.get(target.scope_id)) is None:
            return None
        with cache.opened(target.scope_id, stamp, self._model) as shelves:
            if (shelf := shelves.get(target.kind)) is None or shelf.size == shelf.dead:
                return None
            if target.style is Style.CONVERSATION:
                return queries.for_conversation(self._query, shelf)
            return self._query

    def _meaning(self, query: queries.Query, style: Style) -> Meaning | None:
        if self._model is None or (vector := self._vector("whole", query.text)) is None:
            return None
        # "Uses a Pixel 8" is far from "calls keep dropping on my phone", but near to "phone".
        wanted = style is Style.STATEMENTS and query.belonging
        belonging = self._vector("belonging", query.belonging) if wanted else None
        return Meaning(vector, self._model.noise, self._model.english_only, belonging)

    def _vector(self, part: str, text: str) -> embedding.Vectors | None:
        if part not in self._vectors:
            started = self._anticipated.get(part)
            vectors = started.result() if started else embedding.embed([text])
            self._vectors[part] = None if vectors is None else vectors[0]
        return self._vectors[part]
