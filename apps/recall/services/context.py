import sys
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import accumulate
from typing import Any
from uuid import UUID

from apps.recall import block, past
from apps.recall.budget import Budget, Section
from apps.recall.filters import Filters
from apps.recall.items import Item, Kind
from apps.recall.services.recording import audit_read, record_recall
from apps.recall.sources import (
    entries,
    messages,
    notes,
    passages,
    profile,
    project,
    requests,
    summaries,
)
from apps.recall.sources.base import Inquiry
from apps.recall.tokens import count_tokens
from apps.teams.selectors import WINDOW_BYTES
from apps.workspaces.callers import Caller
from apps.workspaces.identities import Identity
from apps.workspaces.models import Agent

BUDGET_TOKENS = 2000
ATTACHMENT_TOKENS = 32_000

# What changes least comes first, so that a prompt cache can reuse the start of the block.
ORDER = (
    "project",
    "team",
    "profile",
    "standing",
    "attachments",
    "fleet",
    "summaries",
    "notes",
    "knowledge",
    "past_messages",
    "recent_messages",
)
DATED = ("standing", "summaries", "notes", "past_messages", "recent_messages")  # oldest first
# The sections that ignore the query are filled first, up to this share, so they stay the same
# from turn to turn.
STEADY_SHARE = 0.6
# Of the budget: what the card's notes may take unless they are pinned, and what tastes may fill.
CARD_SHARE, TASTES_SHARE, SMALLEST_CARD = 0.25, 0.1, 150
NOTES_SHARE = 0.15  # for the relevant notes, when messages want room too
SUMMARIES_SHARE = 0.25
BEST_NOTES = 4
LINE_TOKENS = 16  # for a handle, a date and a label
FRAME_TOKENS = count_tokens(block.OPENING) + count_tokens(block.CLOSING)
# The lines that say how to read the block and what it lacks. A small budget does without them.
REMARK_TOKENS, SMALL_BUDGET = count_tokens(block.HOW_TO_READ + block.left_out(999_999)), 200


@dataclass(frozen=True)
class Context:
    text: str
    tokens: int
    items: list[Item]
    omitted: dict[str, int]  # for each section, how many items did not fit

    def as_dict(self) -> dict[str, Any]:
        return {**vars(self), "items": [item.as_dict() for item in self.items]}


def context(
    caller: Caller,
    agent: Agent,
    who: Identity | None,
    query: str = "",
    *,
    thread: str = "",
    budget_tokens: int = BUDGET_TOKENS,
    attachment_tokens: int = ATTACHMENT_TOKENS,
    recent_messages: int = 0,
    explain: bool = False,
    filters: Mapping[str, Any] | None = None,
    carried: Mapping[str, Sequence[Item]] | None = None,
    is_trial: bool = False,
) -> Context:
    """What an agent should know for a turn. With no `who`, the shared stores alone.

    `carried` fills sections, by name, with memory that the server does not keep.
    A trial is shown to a person and reaches no agent, so it counts as no use and no turn.
    """
    inquiry = Inquiry(
        caller, agent, who, query, thread, explain=explain, filters=Filters(**filters or {})
    )
    messages.anticipate(inquiry)
    notes.anticipate(inquiry)
    team, fleet, beyond_window = entries.window(inquiry, min(4 * budget_tokens, WINDOW_BYTES))
    steady = _with(carried, _steady_sections(inquiry, budget_tokens))

    notice = requests.notice(inquiry)
    budget, left = Budget(inquiry.query), budget_tokens - FRAME_TOKENS - count_tokens(notice)
    has_remarks = budget_tokens >= SMALL_BUDGET
    left -= REMARK_TOKENS * has_remarks
    left -= budget.fill(steady, min(left, max(int(left * STEADY_SHARE), 100)))
    served = [item for section in steady for item, _ in section.chosen]
    changing = _with(carried, _changing_sections(inquiry, max(left, 0), recent_messages, served))
    changing.insert(-1, Section("fleet", fleet, weight=2, unread=beyond_window))
    attached, unread = passages.of_thread(inquiry, attachment_tokens)
    on_top = [Section("team", team), Section("attachments", attached, unread=unread)]
    budget.fill(on_top[:1], sys.maxsize)  # a team's own size limit bounds it
    budget.fill(on_top[1:], attachment_tokens)
    left -= budget.fill(changing, left)
    budget.fill([each for each in steady if each.name != "standing"], left)

    sections = sorted([*on_top, *steady, *changing], key=lambda each: ORDER.index(each.name))
    omitted = {each.name: count for each in sections if (count := budget.omitted(each))}
    parts, items = _render(sections, explain)
    if parts and has_remarks:
        parts = [block.HOW_TO_READ, *parts, block.left_out(sum(omitted.values()))]
    text = block.render([*parts, notice] if notice else parts)
    if is_trial:
        audit_read(inquiry, "recall.trial", items)
    else:
        record_recall(inquiry, "recall.context", items)
    return Context(text, count_tokens(text), items, omitted)


def card(caller: Caller, who: Identity) -> list[Item]:
    """What the default block says of a person whatever is asked. Nothing is recorded."""
    steady = _steady_sections(Inquiry(caller, who.agent, who), BUDGET_TOKENS)
    Budget("").fill(steady, int((BUDGET_TOKENS - FRAME_TOKENS - REMARK_TOKENS) * STEADY_SHARE))
    return [item for each in steady if each.name != "project" for item, _ in each.chosen]


def _with(carried: Mapping[str, Sequence[Item]] | None, sections: list[Section]) -> list[Section]:
    for section in sections:
        section.items = (carried or {}).get(section.name, section.items)
    return sections


def _steady_sections(inquiry: Inquiry, tokens: int) -> list[Section]:
    claims, unread = notes.card(inquiry, _enough(tokens, typical=40))
    card: list[Item] = []
    size = 0
    for item in claims:
        is_taste = item.details["topic"] == "like"
        has_room = size < max((TASTES_SHARE if is_taste else CARD_SHARE) * tokens, SMALLEST_CARD)
        if item.details["pinned"] or (has_room and not (is_taste and item.details["revised_by"])):
            card.append(item)
            size += min(_size([item]), SMALLEST_CARD // 2)
    notes.add_revisions(inquiry, card)
    return [
        Section("profile", profile.values(inquiry), weight=4),
        Section("standing", card, weight=3, unread=unread + len(claims) - len(card)),
        Section("project", project.statements(inquiry), weight=2),
    ]


def _changing_sections(
    inquiry: Inquiry, tokens: int, recent_count: int, served: Sequence[Item]
) -> list[Section]:
    recent = messages.recent(inquiry, recent_count)
    relevant = notes.search(inquiry, _enough(tokens, typical=60), only_relevant=True)
    documents = passages.search(inquiry, _enough(tokens, typical=500), only_relevant=True)
    overviews = summaries.for_broad_question(inquiry)
    while overviews[1:] and _size(overviews) > SUMMARIES_SHARE * tokens:
        overviews.pop()
    for_messages = max(0, tokens - min(_size(documents), tokens // 2) - _size(overviews))
    hits = past.rank(inquiry, _enough(for_messages, typical=40), relevant)

    served_ids = {item.id for item in served}
    # A lesser note gives way to its source, which has the same words and their setting.
    sources = {hit.id for hit in hits}
    relevant = [
        item
        for place, item in enumerate(relevant)
        if item.id not in served_ids and (place < BEST_NOTES or item.source not in sources)
    ]
    room = max(NOTES_SHARE * tokens, for_messages - 50 * len(hits)) if hits else sys.maxsize
    sizes = accumulate((_size([item]) for item in relevant), initial=0)
    best = [item for item, before in zip(relevant, sizes, strict=False) if before < room]
    notes.add_revisions(inquiry, best)
    told = [*served, *best, *(each for item in best for each in item.company)]
    said, unread = past.Past(inquiry, told, recent_count).items(hits, for_messages - _size(best))
    return [
        Section("notes", best, weight=4, unread=len(relevant) - len(best)),
        Section("summaries", overviews, weight=3),
        Section("knowledge", documents, weight=4),
        Section("past_messages", said, weight=3, unread=unread),
        Section("recent_messages", recent, weight=2),
    ]


def _enough(tokens: int, *, typical: int) -> int:
    """How many items to fetch for a section, at `typical` tokens of the budget for each."""
    return min(tokens // typical + 5, 1000)


def _size(items: Sequence[Item]) -> int:
    """About this many tokens."""
    return sum(len(item.text) // 4 + LINE_TOKENS for item in items)


def _render(sections: Sequence[Section], explain: bool) -> tuple[list[str], list[Item]]:
    named = {section.name: section for section in sections}
    _put_changes_in_order(named["notes"], named["past_messages"])
    parts, items = [], []
    for section in sections:
        if not (chosen := section.chosen):
            continue
        if section.name in DATED:
            chosen.sort(key=lambda pair: (pair[0].at, _place(pair[0])))
        elif section.name == "attachments":
            chosen.sort(key=lambda p: (p[0].details["document_id"], p[0].details["position"]))
        parts.append(block.section(section.name, (line for _, line in chosen)))
        for item, _ in chosen:
            item.details["section"] = section.name
            items.append(replace(item, why={"always": 1.0}) if explain and not item.why else item)
    return parts, items


def _put_changes_in_order(of_notes: Section, of_messages: Section) -> None:
    """A note that changed a past message stands among the messages, and so after it."""
    changes = {each.id for item, _ in of_messages.chosen for each in item.company}
    of_messages.chosen += [pair for pair in of_notes.chosen if pair[0].id in changes]
    of_notes.chosen = [pair for pair in of_notes.chosen if pair[0].id not in changes]


def _place(item: Item) -> tuple[bool, int, UUID]:
    """The order of things that were said at the same time."""
    return item.kind is Kind.NOTE, item.details.get("position", 0), item.id
