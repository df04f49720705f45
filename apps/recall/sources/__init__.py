"""One module for each store. The index only proposes: what is served is read from the store."""

from collections.abc import Collection
from typing import Protocol

from apps.recall.items import Item, Kind
from apps.recall.sources import entries, messages, notes, passages, profile, project, summaries
from apps.recall.sources.base import Inquiry
from apps.recall.sources.listed import Listed


class Source(Protocol):
    def search(self, inquiry: Inquiry, limit: int) -> list[Item]: ...

    def cited(self, inquiry: Inquiry, endings: Collection[str]) -> list[Item]: ...


SOURCES: dict[Kind, Source] = {
    Kind.MESSAGE: messages,  # first, as `Searcher` asks
    Kind.NOTE: notes,
    Kind.PASSAGE: passages,
    Kind.PROFILE: Listed(profile.values),
    Kind.ENTRY: Listed(entries.searchable),
    Kind.PROJECT: Listed(project.statements),
    Kind.SUMMARY: Listed(summaries.servable),
}
