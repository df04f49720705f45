"""The job that embeds a long document's passages, once keywords already find them."""

import time
from typing import Any

from apps.index import selectors as index
from apps.index import upkeep
from apps.jobs import services as jobs
from apps.jobs.models import Job
from apps.knowledge import indexing
from apps.knowledge.models import Document
from apps.knowledge.services.lifecycle import ids

EMBED = "knowledge.embed"
BATCH = 16
# Then the rest goes to the back of the queue, so that other jobs are not kept waiting.
SECONDS_AT_A_TIME = 1


def queue(document: Document, *, lacking: int) -> None:
    """The caller saves the document. If a few lack a vector, it is for want of a model."""
    if lacking > indexing.EMBEDDED_AT_ONCE and document.owning_agent.semantic_search:
        document.step, document.step_done = Document.Step.EMBEDDING, 0
        document.step_total = lacking
        _enqueue(document)


def embed(job: Job) -> dict[str, Any]:
    """What it cannot embed now is left to the index's own upkeep."""
    embedding = Document.objects.filter(id=job.payload["document_id"], step=Document.Step.EMBEDDING)
    document = embedding.defer("text").first()
    if document is None:
        return {"skipped": "The document was deleted or replaced."}
    # From the end, since the index's upkeep may be working on them from the start.
    passages = list(document.passages.order_by("-position").values_list("id", flat=True))
    stored = index.stored_vectors(document.scope_id, passages)
    lacking = [each for each in passages if each not in stored]
    deadline = time.monotonic() + SECONDS_AT_A_TIME
    while lacking:
        batch, lacking = lacking[:BATCH], lacking[BATCH:]
        upkeep.fill_vectors_of(document.scope_id, batch)
        if not index.stored_vectors(document.scope_id, batch):
            break
        is_wanted = embedding.update(step_done=max(document.step_total - len(lacking), 0))
        if is_wanted and lacking and time.monotonic() > deadline:
            _enqueue(document)
            return {"document_id": document.id}
    embedding.filter(job_id=document.job_id).update(step="")
    return {"document_id": document.id}


def clear_abandoned() -> None:
    """No progress is shown for a job that has given up."""
    alive = Job.objects.filter(kind=EMBED, status__in=Job.UNFINISHED)
    embedding = Document.objects.filter(step=Document.Step.EMBEDDING)
    shown = list(embedding.values_list("id", flat=True))
    wanted = [payload["document_id"] for payload in alive.values_list("payload", flat=True)]
    embedding.filter(id__in=shown).exclude(id__in=wanted).update(step="")


def _enqueue(document: Document) -> None:
    workspace_id = document.owning_agent.workspace_id
    jobs.enqueue(
        EMBED, workspace_id=workspace_id, queue=jobs.BULK, document_id=document.id, **ids(document)
    )
