"""Deletes rows with all that hangs on them, a batch at a time, and keeps count."""

from collections import Counter
from collections.abc import Collection, Iterator
from typing import Any
from uuid import UUID

from django.db import models
from django.db.models import Model, QuerySet

from apps.audit import services as audit
from apps.core.registry import Owner, Table
from apps.index import services as index
from apps.index.models import Entry
from apps.jobs import services as jobs
from apps.privacy import tables
from apps.privacy.models import Receipt
from apps.privacy.traces import Traces
from apps.workspaces.callers import Caller

BATCH = 1000
EMPTY_BIN = "privacy.erase"


def batches(rows: QuerySet[Any]) -> Iterator[list[Any]]:
    """Primary keys of rows that the caller deletes before it asks for more."""
    while ids := list(rows.order_by().values_list("pk", flat=True)[:BATCH]):
        yield ids
        if len(ids) < BATCH:
            return


class Erasure:
    """Use it inside one transaction, holding the locks of the subjects concerned."""

    def __init__(self, caller: Caller) -> None:
        self.caller = caller
        self.counts: Counter[str] = Counter()
        self.traces = Traces()
        self.bin_id: UUID | None = None  # see `binning`
        self._in_bin = 0
        self._shared: dict[UUID, type[Model]] = {}

    def delete(
        self, rows: QuerySet[Any], *, index_scope: UUID | None = None, owner: Owner = Owner.SUBJECT
    ) -> None:
        """``index_scope`` is where the rows are indexed, when that scope is to stay."""
        model = rows.model
        for ids in batches(rows):
            for link in tables.links_to(model, models.CASCADE):
                self.delete(_linked(link, ids), index_scope=index_scope, owner=owner)
            for link in tables.shared_links_to(model):
                came_from_them = _linked(link, ids).values_list("pk", flat=True)
                self._shared |= dict.fromkeys(came_from_them, link.model)
            batch = model._base_manager.filter(pk__in=ids)
            self.traces.rows += ids
            self._count_files(batch)
            if index_scope:
                self.unindex(index_scope, ids)
            _, deleted = batch.delete()
            if store := tables.store_of(model, owner):
                self.counts[store] += deleted.get(model._meta.label, 0)

    def delete_owners(self, owner: Owner, ids: Collection[UUID]) -> None:
        """Everything that is declared to belong to these, children first."""
        for table in reversed(tables.owned_by(owner)):
            if table.erase:
                self.counts[table.store] += table.erase(ids)
            else:
                self.counts[table.store] += 0  # the receipt shows that the store was looked at
                self.delete(tables.rows_of(table, ids), owner=owner)

    def count_ahead(self, table: Table, rows: QuerySet[Any]) -> None:
        """For rows that a job will delete. Shared items stop leading to them now."""
        count = rows.count()
        self.counts[table.store] += count
        self._in_bin += count
        self._count_files(rows)
        for link in tables.shared_links_to(table.model):
            came_from_them = link.model._base_manager.filter(**{f"{link.name}__in": rows})
            self._shared |= dict.fromkeys(came_from_them.values_list("pk", flat=True), link.model)
            came_from_them.update(**{link.name: None})

    def rewrite(self, row: Model, **texts: str) -> bool:
        """Replace a row's texts by what is left of them, and say whether any has changed."""
        changed = {name: text for name, text in texts.items() if text != getattr(row, name)}
        for name, text in changed.items():
            self.traces.add_cut(row, name, text)
            setattr(row, name, text)
        if changed:
            row.save(update_fields=list(changed))
            self.counts[tables.store_of(type(row)) or ""] += 1
        return bool(changed)

    def unindex(self, scope_id: UUID, ids: Collection[UUID]) -> None:
        if found := Entry.objects.filter(scope_id=scope_id, item_id__in=ids).count():
            index.remove(scope_id, ids)
            self.counts["index_entries"] += found

    def receipt(
        self,
        kind: str,
        object_ids: Collection[UUID] = (),
        *,
        agent_id: UUID | None = None,
        subject_id: UUID | None = None,
        **columns: Any,
    ) -> Receipt:
        receipt = Receipt.objects.create(
            **columns,
            kind=kind,
            workspace_id=self.caller.workspace_id,
            agent_id=agent_id,
            subject_id=subject_id,
            actor_kind=self.caller.kind,
            actor_id=self.caller.id,
            erased=dict(sorted(self.counts.items())),
            shared=[
                {"store": tables.store_of(model), "id": str(id_)}
                for id_, model in self._shared.items()
                if model._base_manager.filter(pk=id_).exists()
            ],
        )
        if self.bin_id:
            work: dict[str, Any] = {"bin_id": self.bin_id, "receipt_id": receipt.id}
            work |= {"workspace_id": self.caller.workspace_id, "total": self._in_bin}
            # A key for one agent may follow the erasure of one of its users.
            asked_at = None if kind in (Receipt.Kind.AGENT, Receipt.Kind.WORKSPACE) else agent_id
            receipt.job_id = jobs.enqueue(EMPTY_BIN, agent_id=asked_at, queue=jobs.BULK, **work).id
            receipt.save(update_fields=["job_id"])
        audit.deleted(
            self.caller,
            f"{kind}.forget",
            [*object_ids, receipt.id],
            agent_id=agent_id,
            subject_id=subject_id,
            counts=dict(+self.counts),
        )
        return receipt

    def _count_files(self, rows: QuerySet[Any]) -> None:
        """The store that keeps them deletes them with their rows."""
        for field in tables.file_fields(rows.model):
            self.counts["files"] += rows.exclude(**{field: ""}).count()


def _linked(link: "models.ForeignKey[Any, Any]", ids: list[Any]) -> QuerySet[Any]:
    return link.model._base_manager.filter(**{f"{link.name}__in": ids})
