"""Share a token budget between sections, so that none starves the others."""

from collections import deque
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from uuid import UUID

from apps.recall import block
from apps.recall.items import Item
from apps.recall.memo import Memo
from apps.recall.tokens import count_tokens, excerpt

SHORTEST_EXCERPT = 20  # tokens; less says nothing
SHORT_ITEM = 80  # an item this small is served whole or not at all
# A section is full once this many of its items have failed to fit.
MISSES = 5

_costs: Memo[int] = Memo(10_000)


@dataclass
class Section:
    name: str
    items: Sequence[Item]  # best first
    weight: float = 1.0
    unread: int = 0  # further items that were not even fetched
    chosen: list[tuple[Item, str]] = field(default_factory=list)  # each with its line
    used: int = 0


class Budget:
    def __init__(self, query: str) -> None:
        self._query = query
        self._taken: set[UUID] = set()

    def fill(self, sections: Sequence[Section], tokens: int) -> int:
        """Spend up to `tokens`, and return how many were spent.

        Sections are given in order of claim. Each gets a first item in that order; after that, the
        next item goes to whichever has had least for its weight.
        """
        queues = [(each, deque(items)) for each in sections if (items := self._waiting(each))]
        sizes = (len(item.text) // 4 + SHORT_ITEM // 4 for _, queue in queues for item in queue)
        crowded = sum(len(queue) for _, queue in queues) > 1 and sum(sizes) > tokens
        largest = max(tokens // max(len(queues), 2) if crowded else tokens, SHORT_ITEM)
        misses = dict.fromkeys((each.name for each in sections), 0)
        left = tokens
        while queues := [(s, queue) for s, queue in queues if queue and misses[s.name] < MISSES]:
            section, queue = min(queues, key=lambda pair: pair[0].used / pair[0].weight)
            if (item := queue.popleft()).id in self._taken:
                continue
            frame = 0 if section.chosen else count_tokens(block.section(section.name, ()))
            if group := self._fit_group(item, largest, left - frame, insist=not section.chosen):
                cost = sum(cost for *_, cost in group)
                self._taken.update(each.id for each, *_ in group)
                section.chosen += [(each, line) for each, line, _ in group]
                section.used += frame + cost
                left -= frame + cost
            else:
                misses[section.name] += 1
        return tokens - left

    def omitted(self, section: Section) -> int:
        return len(self._waiting(section)) + section.unread

    def _waiting(self, section: Section) -> list[Item]:
        return [item for item in section.items if item.id not in self._taken]

    def _fit_group(
        self, item: Item, largest: int, left: int, *, insist: bool
    ) -> list[tuple[Item, str, int]]:
        """The item with all of its company, and theirs; or nothing."""
        members, ids = [item], {item.id}
        for member in members:
            for each in member.company:
                if each.id not in ids and each.id not in self._taken:
                    members.append(each)
                    ids.add(each.id)
        group = []
        for member in reversed(members):
            if not (fitted := self._fit(member, largest, left, insist=insist and member is item)):
                return []
            group.append(fitted)
            left -= fitted[2]
        return group[::-1]

    def _fit(
        self, item: Item, largest: int, left: int, *, insist: bool
    ) -> tuple[Item, str, int] | None:
        """The item, its line and its cost. One that would crowd out others is cut to `largest`;
        with `insist`, a long one is also cut to what is `left`."""
        room = min(largest, left)
        cost = len(item.text) // 4  # enough to know that a huge text cannot fit
        if cost <= room:
            line = block.line(item)
            if (cost := _costs.get(line, lambda: count_tokens(line))) <= room:
                return item, line, cost
        if cost <= SHORT_ITEM or (left < largest and not insist):
            return None
        allowed = room - count_tokens(block.line(replace(item, text="")))
        while allowed >= SHORTEST_EXCERPT:
            text = excerpt(item.text, allowed, self._query if item.score < 1 else "")
            cut = replace(item, text=text, details={**item.details, "truncated": True})
            line = block.line(cut)
            if (cost := count_tokens(line)) <= room:
                return cut, line, cost
            allowed = allowed * room // cost - 1  # escaping made it longer
        return None
