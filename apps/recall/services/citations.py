from collections import defaultdict
from dataclasses import dataclass
from typing import Any

from django.conf import settings
from django.db import transaction

from apps.core import limits
from apps.memories.services import count_citations
from apps.recall import rendering
from apps.recall.items import Item, Kind, read_handle
from apps.recall.rendering import Citation
from apps.recall.services.recording import audit_read, record_use, used
from apps.recall.sources import SOURCES
from apps.recall.sources.base import Inquiry
from apps.workspaces.callers import Ability, Caller
from apps.workspaces.identities import Identity
from apps.workspaces.models import Agent

MOST_HANDLES = 200


@dataclass(frozen=True)
class Cited:
    text: str
    citations: list[Citation]
    dropped: int  # handles that were invented, or are not this person's
    blocks: list[dict[str, Any]] | None = None

    def as_dict(self) -> dict[str, Any]:
        citations = [{"number": c.number, "url": c.url, **c.item.as_dict()} for c in self.citations]
        return {**vars(self), "citations": citations}


def cite(
    caller: Caller,
    agent: Agent,
    who: Identity | None,
    answer: str,
    *,
    format: str = "markdown",
    thread: str = "",
    base_url: str = "",
) -> Cited:
    """Resolve an answer's handles, count their use and render them as links.

    `base_url` is used when no public URL is set.
    """
    limits.check_size(answer, limits.MESSAGE_BYTES, "answer")
    inquiry = Inquiry(caller, agent, who, thread=thread)
    handles = rendering.handles_in(answer)
    found = _resolve(inquiry, handles[:MOST_HANDLES])
    origin = (settings.PUBLIC_URL or base_url).rstrip("/")
    citations = {
        handle: Citation(number, found[handle], origin + page_of(found[handle]))
        for number, handle in enumerate((each for each in handles if each in found), 1)
    }
    items = [citation.item for citation in citations.values()]
    with transaction.atomic():
        # Citing renews retention, which is more than a read-only key may do.
        if inquiry.subject and caller.can(Ability.WRITE_MEMORY):
            if notes := used(inquiry, items, Kind.NOTE):
                count_citations(caller, inquiry.subject, notes)
            record_use(inquiry.subject, [], used(inquiry, items, Kind.PROFILE))
        audit_read(inquiry, "recall.cite", items)
    parts = rendering.split(answer, citations)
    return Cited(
        rendering.FORMATS[format](parts),
        list(citations.values()),
        len(handles) - len(citations),
        rendering.slack_blocks(parts) if format == "slack" else None,
    )


def page_of(item: Item) -> str:
    return f"/memory/{item.id}" if item.kind is Kind.NOTE else f"/memory/{item.kind}/{item.id}"


def _resolve(inquiry: Inquiry, handles: list[str]) -> dict[str, Item]:
    endings = defaultdict(set)
    for kind, ending in filter(None, map(read_handle, handles)):
        endings[kind].add(ending)
    return {
        item.cite.strip("[]"): item
        for kind, source in SOURCES.items()
        if kind in endings
        for item in source.cited(inquiry, endings[kind])
    }
