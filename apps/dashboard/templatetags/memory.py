"""Memory, and what became of it, in words."""

from collections.abc import Mapping
from datetime import datetime
from typing import Any

from django import template
from django.utils import timezone
from django.utils.formats import date_format
from django.utils.html import format_html

from apps.dashboard.selectors.corrections import Corrections
from apps.dashboard.selectors.recalls import Recall, Seen
from apps.learning import reasons
from apps.privacy.counts import by_store
from apps.recall.services.citations import page_of
from apps.schemas import fields

register = template.Library()
register.filter(by_store)
register.filter(page_of)
register.filter("explained", reasons.explain)
register.filter("readable", fields.readable)

CHARACTERS_AROUND_QUOTE = 300
STORES = {
    "profile": "Profile",
    "note": "Notes",
    "summary": "Summaries",
    "message": "Past messages",
    "passage": "Documents",
    "entry": "Teams and fleets",
    "project": "Project context",
}


@register.filter
def marking(text: str, quote: str) -> str:
    """The part of a message around a quote, with the quote marked."""
    before, found, after = text.partition(quote or text or " ")
    if not found:
        return format_html("<mark>{}</mark>", quote)
    if len(before) > CHARACTERS_AROUND_QUOTE:
        before = f"…{before[-CHARACTERS_AROUND_QUOTE:]}"
    if len(after) > CHARACTERS_AROUND_QUOTE:
        after = f"{after[:CHARACTERS_AROUND_QUOTE]}…"
    return format_html("{}<mark>{}</mark>{}", before, found, after)


@register.filter
def spaced(word: str) -> str:
    return word.replace("_", " ")


@register.filter
def is_list(value: object) -> bool:
    return isinstance(value, list)


@register.filter
def strongest(signals: Mapping[str, float]) -> list[tuple[str, float]]:
    """What did most for an item's rank."""
    added = [(name, weight) for name, weight in signals.items() if name != "relevance"]
    return sorted(added, key=lambda signal: -signal[1])[:3]


@register.simple_tag(takes_context=True)
def their(context: template.Context, name: str, *args: Any) -> str:
    """The address of one of a person's pages, for whoever is reading."""
    return str(context["person"].url(name, *args))


@register.filter
def expired_for(row: Any, agent: Any) -> bool:
    return bool(row.RULE.has_expired(row, agent))


@register.filter
def day(moment: datetime) -> str:
    return date_format(moment, "j F" if moment.year == timezone.now().year else "j F Y")


@register.filter
def squeezed(text: str) -> str:
    return " ".join(text[:1000].split())


@register.filter
def by_kind(recall: Recall) -> list[tuple[str, list[Seen], int]]:
    """For each store that gave something: its heading, what is left, and how many are gone."""
    groups = [
        (heading, [item for item in recall.items if item.kind == kind], recall.gone.get(kind, 0))
        for kind, heading in STORES.items()
    ]
    return [group for group in groups if any(group[1:])]


@register.filter
def pairs(metadata: Mapping[str, Any]) -> list[tuple[str, Any]]:
    """In a template, ``metadata.items`` would find a key of that name."""
    return list(metadata.items())


@register.filter
def correction_rows(found: Corrections) -> list[tuple[str, int]]:
    labels = ("Marked wrong", "Reworded", "Retired", "Missed, and added by hand")
    counts = (found.rejected, found.edited, found.retired, found.missed)
    return list(zip(labels, counts, strict=True))
