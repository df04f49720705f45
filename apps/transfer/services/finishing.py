"""Rebuilds what an export leaves out: the index and the work that was still queued."""

from collections.abc import Iterable
from itertools import islice
from typing import Any

from django.db.models import F, Max, QuerySet

from apps.audit import services as audit
from apps.conversations import indexing as message_indexing
from apps.core.errors import Refused
from apps.core.registry import Owner
from apps.index import services as index
from apps.index.models import Entry
from apps.jobs import services as jobs
from apps.knowledge import indexing as document_indexing
from apps.knowledge.models import Document
from apps.knowledge.services.lifecycle import queue
from apps.memories import indexing as note_indexing
from apps.memories.models import Note
from apps.privacy import retention
from apps.privacy.redaction import is_blank
from apps.teams.services.entries import FLEET_ENTRIES, check_room
from apps.transfer.services.homes import Home
from apps.workspaces.callers import Caller
from apps.workspaces.models import Subject, Workspace

BATCH = 200


def finish(caller: Caller, home: Home) -> None:
    """Vectors are filled in afterwards, in the background; keywords serve at once."""
    if home.owner is Owner.SUBJECT:
        _finish_subject(caller, home.row)
    elif home.owner is Owner.AGENT:
        _finish_documents(caller, home.row.documents.all())
        audit.stored(caller, "agent.import", [home.row.id], agent_id=home.row.id)
    else:
        _check_teams(home.row)


def _finish_subject(caller: Caller, subject: Subject) -> None:
    indexed = Entry.objects.filter(scope_id=subject.id).values("item_id")
    notes = subject.notes.filter(merged=False).exclude(status=Note.Status.RETIRED)
    _index(subject, map(note_indexing.indexable, notes.exclude(id__in=indexed).iterator(BATCH)))
    messages = subject.messages.exclude(id__in=indexed).iterator(BATCH)
    _index(subject, (message_indexing.indexable(m) for m in messages if not is_blank(m.content)))
    _finish_documents(caller, subject.attachments.all())
    ids: dict[str, Any] = {"agent_id": subject.agent_id, "subject_id": subject.id}
    overrun = subject.threads.annotate(last=Max("messages__position")).filter(last__gte=F("length"))
    for thread_id, last in overrun.values_list("id", "last"):
        subject.threads.filter(id=thread_id).update(length=last + 1)
    unread = subject.messages.filter(processed_at=None).values_list("thread_id", flat=True)
    for thread_id in unread.distinct():
        jobs.enqueue(
            "learning.after_turn", workspace_id=caller.workspace_id, thread_id=thread_id, **ids
        )
    retention.date_oldest(subject)
    audit.stored(caller, "user.import", [subject.id], **ids)


def _index(subject: Subject, items: Iterable[index.Indexable]) -> None:
    remaining = iter(items)
    while batch := list(islice(remaining, BATCH)):
        index.put(subject.id, index.prepare(batch, embed=False))


def _finish_documents(caller: Caller, documents: QuerySet[Document]) -> None:
    for document in documents.filter(job_id=None).defer("text"):  # only imported ones have no job
        if not Entry.objects.filter(scope_id=document.scope_id, group_id=document.id).exists():
            document_indexing.put(document)
        if document.status in Document.UNFINISHED:
            queue(caller, document)


def _check_teams(workspace: Workspace) -> None:
    for team in workspace.teams.all():
        if not team.is_fleet:
            check_room(team)
        elif team.entries.count() > FLEET_ENTRIES:
            raise Refused(f"The fleet '{team.slug}' would have over {FLEET_ENTRIES:,} entries.")
