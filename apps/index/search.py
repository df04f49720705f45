"""Rank the index for a query. Hits are ids: each store has the last word on what is served."""

from collections.abc import Collection, Iterator, Mapping, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import contextmanager
from dataclasses import dataclass, field
from datetime import date, timedelta
from typing import Any
from uuid import UUID

from django.conf import settings
from django.utils import timezone

from apps.index import cache, embedding
from apps.index.embedding.base import Embedder
from apps.index.ranking import query as queries
from apps.index.ranking.analysis import Trait, metadata_terms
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
    only: Collection[UUID] | None = None
    metadata: Mapping[str, Any] = field(default_factory=dict)  # hides items with another value
    needs_metadata: bool = False  # and those with none
    known: Collection[UUID] = ()  # messages that count as relevant

    def visible(self, shelf: Shelf) -> Mask:
        visible = ~shelf["confined"] & (not self.only_own_groups)
        for group in self.own_groups:
            visible |= shelf.in_group(group)
        visible &= shelf["alive"]
        if not self.historical:
            visible &= ~shelf["historical"]
        if self.hidden:
            visible &= ~shelf.among(self.hidden)
        if self.only is not None:
            visible &= shelf.among(self.only)
        for pair in self.metadata.items():
            has_key, has_value = map(shelf.holding, metadata_terms(*pair))
            visible &= has_value if self.needs_metadata else has_value | ~has_key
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
    stamps: Mapping[UUID, UUID]  # of the scopes that exist, as just read
    semantic: bool = True
    explain: bool = False

    def __post_init__(self) -> None:
        self._embedding: Future[embedding.Vectors | None] | None = None
        self._embedded: Meaning | None = None
        self._of_messages: queries.Query | None = None
        self._today = timezone.now().date()
        self.query = queries.parse(self.text, self._today)
        self.shares: dict[str, float] = {}  # of the query's terms, by their rarity among messages
        self._stamps = self.stamps if self.text.strip() else {}
        self._begun: dict[tuple[UUID, str], Signals] = {}
        self._model: Embedder | None = embedding.model() if self.semantic and self._stamps else None

    def has(self, scope_id: UUID, kind: str) -> bool:
        with self._shelf(scope_id, kind) as shelf:
            return shelf is not None

    def anticipate(self, target: Target) -> None:
        """Embed the query on another thread, and meanwhile match its words. So may the caller
        read the database."""
        if self._model and (query := self._query_for(target)):
            self._start_embedding(query)
            with self._shelf(target.scope_id, target.kind) as shelf:
                if shelf:
                    signals = Signals(shelf, query, None, target.visible(shelf))
                    self._begun[target.scope_id, target.kind] = signals

    def find(self, target: Target) -> list[Hit]:
        signals = self._begun.pop((target.scope_id, target.kind), None)
        if (query := signals.query if signals else self._query_for(target)) is None:
            return []
        # Embedding may be a call over the network, so the scope is not held meanwhile.
        meaning = self._meaning(query)
        with self._shelf(target.scope_id, target.kind) as shelf:
            if shelf is None:
                return []
            visible = target.visible(shelf)
            # Another request may have brought the shelf up to date since.
            if not (signals and signals.is_of(shelf, visible)):
                signals = Signals(shelf, query, None, visible)
            if meaning:
                signals.compare(meaning)
            if target.style is Style.CONVERSATION:
                self.shares = dict(zip(query.terms, signals.matches.shares.tolist(), strict=True))
            return rank(
                signals,
                target.style,
                target.limit,
                only_relevant=target.only_relevant,
                explain=self.explain,
                known=target.known,
            )

    @contextmanager
    def _shelf(self, scope_id: UUID, kind: str) -> Iterator[Shelf | None]:
        """Locked; None when there is nothing to search."""
        if (stamp := self._stamps.get(scope_id)) is None:
            yield None
            return
        with cache.opened(scope_id, stamp, self._model) as shelves:
            shelf = shelves.get(kind)
            yield shelf if shelf and shelf.size > shelf.dead else None

    def _query_for(self, target: Target) -> queries.Query | None:
        with self._shelf(target.scope_id, target.kind) as shelf:
            if shelf is None:
                return None
            if target.style is not Style.CONVERSATION:
                return self.query
            if self._of_messages is None:
                self._follow_clock(shelf)
                self._of_messages = queries.for_conversation(self.query, shelf)
            return self._of_messages

    def _follow_clock(self, shelf: Shelf) -> None:
        """The query's "yesterday" is that of the user, who is where they last wrote from."""
        if shelf["utc_offset"].any():
            by_user = (shelf["traits"] & int(Trait.ASSISTANT) == 0) & ~shelf["confined"]
            minutes = int(shelf["utc_offset"][(shelf["key"] * by_user).argmax()])
            if (today := (timezone.now() + timedelta(minutes=minutes)).date()) != self._today:
                self._today, self.query = today, queries.parse(self.text, today)

    def _meaning(self, query: queries.Query) -> Meaning | None:
        self._start_embedding(query)
        vectors = self._embedding.result() if self._embedding else None
        if self._model and vectors is not None and self._embedded is None:
            self._embedded = Meaning(vectors[0], self._model)
        return self._embedded

    def _start_embedding(self, query: queries.Query) -> None:
        if self._model and not self._embedding:
            is_english = all(map(self._is_all_english, self._stamps))
            self._embedding = _embedders.submit(
                embedding.embed_query, query.text, all_english=is_english
            )

    def _is_all_english(self, scope_id: UUID) -> bool:
        with cache.opened(scope_id, self._stamps[scope_id], self._model) as shelves:
            return all(shelf.is_all_english for shelf in shelves.values())
