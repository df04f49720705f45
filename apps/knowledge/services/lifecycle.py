from typing import Any
from uuid import UUID

from django.db import transaction

from apps.audit import ledger
from apps.audit import services as audit
from apps.core.errors import Conflict, Refused
from apps.jobs import services as jobs
from apps.knowledge import files, indexing, parsing
from apps.knowledge.models import Document
from apps.workspaces import access
from apps.workspaces.callers import Ability, Caller
from apps.workspaces.models import Agent
from apps.workspaces.services import lock_subject

PARSE = "knowledge.parse"


@transaction.atomic
def delete_document(caller: Caller, document: Document) -> None:
    document = lock(caller, document)
    counts = {"passages": document.passage_count}
    audit.deleted(caller, event(document, "delete"), [document.id], counts=counts, **ids(document))
    if document.subject_id:
        ledger.record_deletion(Document, [document.id], document.owning_agent)
    if document.public:
        ledger.record_closing(caller.workspace_id, document, "public")
    document.delete()


def release(instance: Document, **signal: Any) -> None:
    """Remove what a document that is being deleted has outside its own tables."""
    indexing.remove(instance)
    files.discard(instance.file.name, instance.replacement.name)


@transaction.atomic
def retry_document(caller: Caller, document: Document) -> Document:
    document = lock(caller, document)
    if document.status != Document.Status.FAILED:
        raise Conflict(f"Only a failed document can be retried, and this one is {document.status}.")
    if not (document.replacement or document.file):
        raise Conflict("The file of a failed attachment is not kept. Attach it again.")
    queue(caller, document)
    audit.changed(caller, event(document, "retry"), [document.id], **ids(document))
    return document


@transaction.atomic
def set_public(caller: Caller, document: Document, *, public: bool) -> Document:
    if document.subject_id:
        raise Refused("An attachment is one person's, and cannot be public.", field="public")
    document = lock(caller, document)
    if document.public != public:
        document.public = public
        document.save(update_fields=["public"])
        if not public:
            ledger.record_closing(caller.workspace_id, document, "public")
        counts = {"public": int(public)}
        audit.changed(caller, "document.set_public", [document.id], counts=counts, **ids(document))
    return document


def queue(caller: Caller, document: Document) -> None:
    """Save a document with a new job. Any earlier job of its own then changes nothing."""
    is_outdated = document.file and document.read_by != parsing.VERSION
    has_work = document.replacement or not document.passage_count or is_outdated
    document.job_id = jobs.enqueue(
        PARSE,
        workspace_id=caller.workspace_id,
        queue="parsing" if has_work else "default",
        document_id=document.id,
        **ids(document),
    ).id
    document.status = Document.Status.QUEUED if has_work else Document.Status.READY
    document.reason = document.error = ""
    document.save()


def lock(caller: Caller, document: Document) -> Document:
    """The document as it is now, with its owner locked against other writes and erasure."""
    if document.subject_id:
        owned = lock_subject(caller, document.subject_id).attachments
    else:
        owned = lock_agent(caller, document.scope_id).documents
    return access.one(owned.defer("text").select_for_update(no_key=True), id=document.id)


def lock_agent(caller: Caller, agent_id: UUID) -> Agent:
    caller.require(Ability.WRITE_SHARED)
    return access.one(access.agents(caller).select_for_update(no_key=True), id=agent_id)


def event(document: Document, verb: str) -> str:
    return f"{'attachment' if document.subject_id else 'document'}.{verb}"


def ids(document: Document) -> dict[str, Any]:
    """Whose it is, as the audit log and jobs take that."""
    return {"agent_id": document.owning_agent.id, "subject_id": document.subject_id}
