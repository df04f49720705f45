from apps.memories import selectors
from apps.recall.items import Item, Kind
from apps.recall.sources.base import Inquiry


def statements(inquiry: Inquiry) -> list[Item]:
    if not inquiry.reads_shared:
        return []
    rows = selectors.project_context(inquiry.caller).order_by("id")
    return [Item(Kind.PROJECT, *row) for row in rows.values_list("id", "text", "updated_at")]
