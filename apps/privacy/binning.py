"""A large erasure moves its people out of everyone's reach at once, and a job deletes their rows.

They are moved, without their names, to an agent in a workspace that has no member and no key. The
rest of the erasure then finds nobody left, and is quick. A large knowledge base goes the same way.
"""

from typing import Any
from uuid import UUID

from django.db import transaction
from django.db.models import CharField, Model, QuerySet
from django.db.models.functions import Cast

from apps.conversations.models import Thread
from apps.core.ids import uuid7
from apps.core.registry import Owner, Table
from apps.index.models import Entry
from apps.jobs import services as jobs
from apps.jobs.models import Job
from apps.knowledge.models import Document, Passage
from apps.privacy import tables
from apps.privacy.erasure import BATCH, EMPTY_BIN, Erasure
from apps.workspaces.callers import Caller
from apps.workspaces.models import Agent, Subject, Workspace

LARGE = 5000  # indexed notes, messages and passages
MANY_PEOPLE = 50
DOCUMENTS_AT_ONCE = 20
_TENANTS = (Agent, Workspace)


def is_large(subjects: QuerySet[Subject]) -> bool:
    entries = Entry.objects.filter(scope_id__in=subjects.values("id"))
    return subjects[MANY_PEOPLE:].exists() or entries[LARGE:].exists()


def put_in_bin(erasure: Erasure, subjects: QuerySet[Subject]) -> None:
    """Count what will go, as the receipt tells it. ``Erasure.receipt`` queues the job."""
    ids = list(subjects.order_by("id").select_for_update(of=["self"]).values_list("id", flat=True))
    subjects = Subject.objects.filter(id__in=ids)  # without any who come meanwhile
    for table in reversed(tables.owned_by(Owner.SUBJECT)):
        if _can_wait(table):
            erasure.count_ahead(table, tables.rows_of(table, subjects))
        elif table.erase:
            erasure.counts[table.store] += table.erase(ids)
        else:
            erasure.counts[table.store] += 0
            erasure.delete(tables.rows_of(table, subjects))
    Thread.objects.filter(subject__in=subjects).exclude(review_due_at=None).update(
        review_due_at=None
    )
    nameless = {"external_id": "", "speaker": "", "digest": Cast("id", CharField())}
    subjects.update(agent_id=_bin_of(erasure), subscriber=None, **nameless)


def put_knowledge_in_bin(erasure: Erasure, agent: Agent) -> None:
    """If there is much of it. The agent must be locked. Its index stays, to be dropped with it."""
    if not Passage.objects.filter(document__agent=agent)[LARGE:].exists():
        return
    for table in tables.owned_by(Owner.AGENT):
        if table.model in (Document, Passage):
            erasure.count_ahead(table, tables.rows_of(table, [agent.id]))
    agent.documents.update(agent_id=_bin_of(erasure))


def empty(job: Job) -> dict[str, Any] | jobs.Next:
    bins = Agent.objects.filter(workspace_id=Workspace.BIN_ID, id=job.payload["bin_id"])
    left = Subject.objects.filter(agent__in=bins).order_by("id").values_list("id", flat=True)
    documents = Document.objects.filter(agent__in=bins).order_by("id").values_list("id", flat=True)
    while (ids := list(left[:MANY_PEOPLE])) or documents.exists():
        with transaction.atomic():
            erasure = Erasure(Caller.system(Workspace(id=Workspace.BIN_ID)))
            if ids:
                _delete_some(erasure, ids)
            else:
                _delete_some_knowledge(erasure, list(documents[:DOCUMENTS_AT_ONCE]))
            jobs.advance(job, min(job.done + erasure.counts.total(), job.total), job.total)
        if jobs.slice_is_over(job):
            return jobs.Next.SLICE
    bins.delete()
    return {"receipt_id": job.payload.get("receipt_id")}


def adopt_orphans() -> None:
    """A bin's job may have failed, or have gone with an agent or workspace erased since."""
    alive = Job.objects.filter(kind=EMPTY_BIN, status__in=Job.UNFINISHED)
    for bin_id in Agent.objects.filter(workspace_id=Workspace.BIN_ID).values_list("id", flat=True):
        if not alive.filter(payload__bin_id=str(bin_id)).exists():
            jobs.enqueue(EMPTY_BIN, workspace_id=Workspace.BIN_ID, queue=jobs.BULK, bin_id=bin_id)


def _delete_some(erasure: Erasure, subject_ids: list[UUID]) -> None:
    """Children first, up to the first store that has more than a batch."""
    for table in reversed(tables.owned_by(Owner.SUBJECT)):
        if table.erase:
            erasure.counts[table.store] += table.erase(subject_ids)
            continue
        if _delete_batch(erasure, tables.rows_of(table, subject_ids)) == BATCH:
            return


def _delete_some_knowledge(erasure: Erasure, document_ids: list[UUID]) -> None:
    if _delete_batch(erasure, Passage.objects.filter(document__in=document_ids)) < BATCH:
        erasure.delete(Document.objects.filter(id__in=document_ids))


def _delete_batch(erasure: Erasure, rows: QuerySet[Any]) -> int:
    batch = list(rows.order_by().values_list("pk", flat=True)[:BATCH])
    erasure.delete(rows.model._base_manager.filter(pk__in=batch))
    return len(batch)


def _can_wait(table: Table) -> bool:
    """Not what may still lead someone to the person, such as a link to their page."""
    if table.model in (Subject, Entry):
        return True
    return table.exported and not _needs_tenant(table.model)


def _needs_tenant(model: type[Model]) -> bool:
    return any(it.related_model in _TENANTS and not it.null for it in model._meta.fields)


def _bin_of(erasure: Erasure) -> UUID:
    erasure.bin_id = erasure.bin_id or _new_bin().id
    return erasure.bin_id


def _new_bin() -> Agent:
    """With memory off, so that no background work reads what is in it."""
    workspace, _ = Workspace.objects.get_or_create(
        {"name": "Being erased", "memory_enabled": False}, id=Workspace.BIN_ID
    )
    off = {"memory_enabled": False, "semantic_search": False, "retention_days": None}
    return workspace.agents.create(slug=uuid7().hex, name=workspace.name, **off)
