"""Team and fleet entries."""

from apps.core.limits import MIB
from apps.recall.items import Item, Kind
from apps.recall.sources.base import Inquiry
from apps.teams import selectors

# Entries are not indexed, so a search analyses them as it goes: the most recent, up to this much.
SEARCHED_FLEET_BYTES = MIB // 2


def window(inquiry: Inquiry, fleet_bytes: int) -> tuple[list[Item], list[Item], int]:
    """Every team entry, the fleet's recent window, and how many lie outside that window."""
    # No entry is ever public.
    if not (inquiry.survey.has_teams and inquiry.reads_shared) or inquiry.caller.in_chat:
        return [], [], 0
    team, fleet, beyond = selectors.shared_with(inquiry.agent, fleet_bytes)
    return list(map(_item, team)), list(map(_item, fleet)), beyond


def searchable(inquiry: Inquiry) -> list[Item]:
    team, fleet, _ = window(inquiry, SEARCHED_FLEET_BYTES)
    return team + fleet


def _item(entry: selectors.SharedEntry) -> Item:
    author = f" (by {entry.author})" if entry.author else ""
    return Item(
        Kind.ENTRY,
        entry.id,
        entry.content,
        entry.updated_at,
        label=f"{entry.team}/{entry.key}{author}",
        details={
            "team": entry.team,
            "key": entry.key,
            "category": entry.category,
            "version": entry.version,
        },
    )
