from typing import Any

from django.contrib import admin
from django.db.models import Case, QuerySet, When
from django.utils.html import format_html

from apps.audit import services as audit
from apps.memories.models import ProjectStatement
from apps.privacy import selectors, services
from apps.privacy.counts import by_store
from apps.privacy.models import Receipt
from apps.teams.models import Entry
from apps.workspaces.admin_site import cells
from apps.workspaces.admin_site.base import Button, ScopedAdmin
from apps.workspaces.admin_site.lists import Filters, choice
from apps.workspaces.callers import Caller
from apps.workspaces.pages.times import when
from apps.workspaces.selectors import actor_name

# A shared store's model, its name for one item, and the column with the item's text.
SHARED: dict[str, tuple[Any, str, str]] = {
    "project_context": (ProjectStatement, "Project context", "text"),
    "team_entries": (Entry, "Team or fleet entry", "content"),
}
# An erased workspace has no admin left to read its receipt.
KINDS = [each for each in Receipt.Kind.choices if each[0] != Receipt.Kind.WORKSPACE]


def _with_shared(rows: QuerySet[Receipt], name: str, value: str) -> QuerySet[Receipt]:
    return rows.filter(is_to_review=True)  # type: ignore[misc]


class ReceiptFilters(Filters):
    kind = choice("Kind", KINDS)
    shared = choice("Shared items", [("yes", "Some to review")], method=_with_shared)


@admin.register(Receipt)
class ReceiptAdmin(ScopedAdmin):
    title = "Erasure receipts"
    intro = "Shared items that came from an erased conversation stay. Their receipt lists them."
    empty = "Forgetting anything leaves a receipt here, with counts and no content."
    filters = ReceiptFilters
    agent_path = "agent_id"
    list_display = [
        "what",
        "went",
        "state",
        "stayed",
        cells.actor,
        cells.time_column("created_at", "When"),
    ]

    def rows(self, caller: Caller) -> QuerySet[Receipt]:
        found = selectors.receipts(caller)
        return found.annotate(
            actor_name=actor_name("actor_id"),
            reviewer_name=actor_name("reviewer_id"),
            is_to_review=Case(When(id__in=selectors.to_review(found), then=True), default=False),
        )

    @admin.display(description="Forgotten")
    def what(self, receipt: Receipt) -> str:
        return receipt.get_kind_display()

    @admin.display(description="Erased")
    def went(self, receipt: Receipt) -> str:
        return ", ".join(by_store(receipt.erased)) or "Nothing was kept"

    @admin.display(description="State")
    def state(self, receipt: Receipt) -> Any:
        undoable = "can be undone" if receipt.undoable_until else "final"
        return cells.badge("undone" if receipt.undone_at else undoable)

    @Button("Undo", "undo", at_once=True, when=lambda receipt: receipt.undoable_until)
    def undo(self, request: Any, receipt: Receipt) -> Any:
        return self.done(request, "The erasure is undone.", services.undo(request.caller, receipt))

    @admin.display(description="Shared items")
    def stayed(self, receipt: Any) -> Any:
        if receipt.reviewed_at:
            name = cells.prose(receipt.reviewer_name or "a former member or key", 48)
            mark = format_html("by {}, {}", name, when(receipt.reviewed_at))
            return cells.aside(cells.badge("reviewed"), mark)
        if receipt.is_to_review:
            return cells.aside(cells.badge("to review"), len(receipt.shared))
        return cells.badge("removed") if receipt.shared and not receipt.undone_at else "–"

    @Button("Mark as reviewed", "review", at_once=True, when=lambda receipt: receipt.is_to_review)
    def review(self, request: Any, receipt: Receipt) -> Any:
        marked = services.mark_reviewed(request.caller, receipt)
        return self.done(request, "Its shared items are marked as reviewed.", marked)

    def heading(self, receipt: Receipt) -> str:
        return f"Receipt: {receipt.kind} forgotten"

    def facts(self, caller: Caller, receipt: Receipt) -> dict[str, Any]:
        return {
            "Erased": self.went(receipt),
            "By store": cells.counts(receipt.erased),
            "By": cells.actor(receipt),
            "When": when(receipt.created_at),
            "State": self.state(receipt),
            "Shared items": self.stayed(receipt) if receipt.shared else "",
            "Final": receipt.undoable_until and f"{receipt.final_at:%d %b %Y, %H:%M %Z}",
            "Undone": receipt.undone_at and when(receipt.undone_at),
            "Receipt id": receipt.id,
            "User id": receipt.subject_id,
            "Agent id": receipt.agent_id,
        }

    def tables(self, request: Any, receipt: Receipt) -> list[cells.Table]:
        rows: list[list[Any]] = []
        read: list[Any] = []
        for store, (model, label, column) in SHARED.items():
            ids = [item["id"] for item in receipt.shared if item["store"] == store]
            kept = self.admin_site.get_model_admin(model).rows(request.caller).filter(id__in=ids)
            texts = dict(kept.values_list("id", column))
            read += texts
            rows += [[label, cells.link(model, id_, cells.excerpt(t))] for id_, t in texts.items()]
            if gone := len(ids) - len(texts):
                rows.append([label, f"{gone} removed since"])
        if read:
            audit.retrieved(request.caller, "receipt.review", read, counts={"rows": len(read)})
        return [cells.Table("Shared items that stayed", ["Store", "Item"], rows)]
