import sys
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any

from apps.recall import block
from apps.recall.budget import Budget, Section
from apps.recall.items import Item
from apps.recall.services.recording import record_recall
from apps.recall.sources import entries, messages, notes, passages, profile, project, requests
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
    "notes",
    "knowledge",
    "past_messages",
    "recent_messages",
)
# The sections that ignore the query are filled first, up to this share, so they stay the same
# from turn to turn. They also get whatever the others leave.
STEADY_SHARE = 0.6
FRAME_TOKENS = count_tokens(block.OPENING) + count_tokens(block.CLOSING)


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
    carried: Mapping[str, Sequence[Item]] | None = None,
) -> Context:
    """What an agent should know for a turn. With no `who`, the shared stores alone.

    `carried` fills sections, by name, with memory that the server does not keep.
    """
    inquiry = Inquiry(caller, agent, who, query, thread, explain=explain)
    messages.anticipate(inquiry)
    team, fleet, beyond_window = entries.window(inquiry, min(4 * budget_tokens, WINDOW_BYTES))
    steady = _with(carried, _steady_sections(inquiry, budget_tokens))

    notice = requests.notice(inquiry)
    budget, left = Budget(inquiry.query), budget_tokens - FRAME_TOKENS - count_tokens(notice)
    left -= budget.fill(steady, min(left, max(int(left * STEADY_SHARE), 100)))
    changing = _with(carried, _changing_sections(inquiry, max(left, 0), recent_messages))
    changing.insert(-1, Section("fleet", fleet, weight=2, unread=beyond_window))
    attached, unread = passages.of_thread(inquiry, attachment_tokens)
    on_top = [Section("team", team), Section("attachments", attached, unread=unread)]
    budget.fill(on_top[:1], sys.maxsize)  # a team's own size limit bounds it
    budget.fill(on_top[1:], attachment_tokens)
    left -= budget.fill(changing, left)
    budget.fill(steady, left)

    sections = sorted([*on_top, *steady, *changing], key=lambda each: ORDER.index(each.name))
    text, items = _render(sections, notice, explain)
    record_recall(inquiry, "recall.context", items)
    omitted = {each.name: count for each in sections if (count := budget.omitted(each))}
    return Context(text, count_tokens(text), items, omitted)


def _with(carried: Mapping[str, Sequence[Item]] | None, sections: list[Section]) -> list[Section]:
    for section in sections:
        section.items = (carried or {}).get(section.name, section.items)
    return sections


def _steady_sections(inquiry: Inquiry, tokens: int) -> list[Section]:
    standing, unread = notes.standing(inquiry, _enough(tokens, typical=22))
    return [
        Section("profile", profile.values(inquiry), weight=4),
        Section("standing", standing, weight=3, unread=unread),
        Section("project", project.statements(inquiry), weight=2),
    ]


def _changing_sections(inquiry: Inquiry, tokens: int, recent_count: int) -> list[Section]:
    recent = messages.recent(inquiry, recent_count)
    recent_ids = {item.id for item in recent}
    ranking = messages.rank(inquiry, _enough(tokens, typical=45), only_relevant=True)
    relevant = notes.search(inquiry, _enough(tokens, typical=60), only_relevant=True)
    documents = passages.search(inquiry, _enough(tokens, typical=500), only_relevant=True)
    # Messages cost the most to read and check, so fewer are read when others will take a share.
    taken = sum(min(_size(items), tokens // 4) for items in (relevant, documents))
    past = ranking.best(_enough(tokens - taken, typical=45))
    return [
        Section("notes", relevant, weight=3),
        Section("knowledge", documents, weight=4),
        Section("past_messages", _distinct([m for m in past if m.id not in recent_ids]), weight=3),
        Section("recent_messages", recent, weight=2),
    ]


def _enough(tokens: int, *, typical: int) -> int:
    """How many items to fetch for a section, at `typical` tokens of the budget for each."""
    return min(tokens // typical + 5, 1000)


def _size(items: Sequence[Item]) -> int:
    """At least this many tokens."""
    return sum(len(item.text) for item in items) // 4


def _distinct(items: Sequence[Item]) -> list[Item]:
    """Words said twice by one speaker on one day are served once."""
    first: dict[object, Item] = {}
    for item in items:
        first.setdefault((item.label, item.text, item.at.date()), item)
    return list(first.values())


def _render(sections: Sequence[Section], notice: str, explain: bool) -> tuple[str, list[Item]]:
    parts, items = [], []
    for section in sections:
        if not (chosen := section.chosen):
            continue
        if section.name.endswith("_messages"):
            chosen.sort(key=lambda pair: (pair[0].at, pair[0].details["position"]))
        elif section.name == "attachments":
            chosen.sort(key=lambda p: (p[0].details["document_id"], p[0].details["position"]))
        parts.append(block.section(section.name, (line for _, line in chosen)))
        for item, _ in chosen:
            item.details["section"] = section.name
            items.append(replace(item, why={"always": 1.0}) if explain and not item.why else item)
    return block.render([*parts, notice] if notice else parts), items
