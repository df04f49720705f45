"""Memory, and what became of it, in words."""

from collections.abc import Mapping
from typing import Any

from django import template
from django.utils.html import format_html

from apps.learning import reasons
from apps.privacy.counts import by_store
from apps.schemas import fields

register = template.Library()
register.filter(by_store)
register.filter("explained", reasons.explain)
register.filter("readable", fields.readable)

CHARACTERS_AROUND_QUOTE = 300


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
