"""mem0's search: the notes, and what was said without becoming one."""

from typing import Any

from django.db.models import Sum
from django.db.models.functions import Length

from apps.integrations.mem0 import shapes
from apps.integrations.mem0.naming import UserIds
from apps.integrations.mem0.scope import Scope
from apps.recall import services as recall
from apps.recall.items import Item, Kind
from apps.workspaces.callers import Caller

MESSAGES_TRIED = 100  # the filters are applied to the best matches, not inside the index
MOSTLY = 0.6


def search(caller: Caller, selected: Scope, query: str, limit: int) -> list[dict[str, Any]]:
    among = set(selected.served.values_list("id", flat=True)) if selected.narrowed else None
    found: list[Item] = []
    for who in selected.people_to_search():
        asked = (caller, who.agent, who, query)
        found += recall.search(*asked, kinds=[Kind.NOTE], limit=limit, among_notes=among)
        tried = max(limit, MESSAGES_TRIED) if selected.narrowed else 2 * limit
        found += recall.search(*asked, kinds=[Kind.MESSAGE], limit=tried)
    items = {item.id: item for item in found if not item.details.get("superseded")}
    ids = UserIds(caller, selected.named)
    memories = [shapes.memory(note, ids) for note in selected.served.filter(id__in=items)]
    said = selected.unexpired_messages.filter(id__in=items)
    for message in said.annotate(noted=Sum(Length("evidence__quote"), default=0)):
        if vars(message)["noted"] < MOSTLY * len(message.content):
            memories.append(shapes.said(message, items[message.id].text, ids))
    scored = [{**memory, "score": items[memory["id"]].score} for memory in memories]
    return sorted(scored, key=lambda memory: -memory["score"])[:limit]
