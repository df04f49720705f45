from collections.abc import Collection, Mapping
from dataclasses import asdict
from datetime import datetime
from typing import Any
from uuid import UUID

from apps.recall import highlights
from apps.recall.filters import Filters
from apps.recall.items import Item, Kind
from apps.recall.services.recording import record_recall
from apps.recall.sources import SOURCES, messages, notes
from apps.recall.sources.base import Inquiry
from apps.workspaces.callers import Caller
from apps.workspaces.identities import Identity
from apps.workspaces.models import Agent

INDEXED_KINDS = (Kind.NOTE, Kind.PASSAGE, Kind.MESSAGE)
SHARED_KINDS = frozenset({Kind.PASSAGE, Kind.ENTRY, Kind.PROJECT})
SUPERSEDED_WEIGHT = 0.5


def search(
    caller: Caller,
    agent: Agent,
    who: Identity | None,
    query: str,
    *,
    kinds: Collection[str] = INDEXED_KINDS,
    limit: int = 10,
    thread: str = "",
    as_of: datetime | None = None,
    explain: bool = False,
    highlight: bool = False,
    among_notes: Collection[UUID] | None = None,
    filters: Mapping[str, Any] | None = None,
) -> list[Item]:
    """The best items for a query, weak matches included. With no `who`, the shared stores alone."""
    only = Filters(**filters or {}, strict=True)
    inquiry = Inquiry(
        caller, agent, who, query, thread, as_of, explain, among_notes, only, Kind.PASSAGE in kinds
    )
    if Kind.MESSAGE in kinds:
        messages.anticipate(inquiry)
    if Kind.NOTE in kinds:
        notes.anticipate(inquiry)
    best: list[Item] = []
    for kind in filter(kinds.__contains__, SOURCES):
        found = SOURCES[kind].search(inquiry, limit)
        if kind not in (Kind.NOTE, Kind.MESSAGE):
            found = [item for item in found if only.admit(item.at, {})]
        if as_of:  # the notes say what held then; a superseded message may have been out of date
            for item in found:
                item.score *= SUPERSEDED_WEIGHT if item.details.get("superseded") else 1
        best = sorted(best + found, key=lambda it: (-it.score, it.kind is Kind.MESSAGE))[:limit]
        if len(best) == limit:
            inquiry.lowest_score = best[-1].score
    for item in best if highlight else ():
        marked = highlights.highlight(item.text, inquiry.query, semantic=agent.semantic_search)
        item.details["highlight"] = asdict(marked)
    record_recall(inquiry, "recall.search", best)
    return best
