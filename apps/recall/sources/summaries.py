"""What a language model wrote of the user and of each of their threads."""

import re

from apps.memories.models import Summary
from apps.recall.items import Item, Kind
from apps.recall.sources.base import Inquiry
from apps.recall.sources.listed import Listed

_MOST_READ = 200
_MOST_THREADS = 6
_ASKS_FOR_AN_OVERVIEW = re.compile(
    r"\b(?:about (?:me|th(?:e|is) (?:user|person))|who (?:am i|is th(?:e user|is))|overview"
    r"|(?:talk(?:ed)?|spoken?) about|discuss(?:ed)?|catch me up|über mich|(?:de|sur) moi"
    r"|sobre m[ií]m?|обо мне)\b|关于我|总结",
    re.I,
)


def servable(inquiry: Inquiry) -> list[Item]:
    """The latest first. A summary spans dates and metadata, so no filter can admit it."""
    if not (inquiry.survey.has_summaries and (subject := inquiry.remembered)) or inquiry.filters:
        return []
    rows = subject.summaries.filter(Summary.RULE.served(inquiry.agent)).order_by("-said_at", "-id")
    rows = rows if inquiry.agent.search_past_threads else rows.filter(thread=None)
    return [
        Item(
            Kind.SUMMARY,
            row.id,
            row.text,
            row.said_at,
            "conversation",
            {"thread_id": row.thread_id},
        )
        if row.thread_id
        else Item(Kind.SUMMARY, row.id, row.text, row.said_at, "user")
        for row in rows[:_MOST_READ]
    ]


def for_broad_question(inquiry: Inquiry) -> list[Item]:
    """The user's own, then the threads that share words with the question, then the latest."""
    if not (_ASKS_FOR_AN_OVERVIEW.search(inquiry.query) or inquiry.searcher.query.is_broad):
        return []
    items = servable(inquiry)
    of_threads = [item for item in items if item.details]
    nearest = Listed(lambda _: of_threads).search(inquiry, _MOST_THREADS)
    ranked = {item.id: item for item in [*nearest, *of_threads]}
    return [*(item for item in items if not item.details), *ranked.values()][: _MOST_THREADS + 1]
