"""Works out again what an import or an undo leaves out: the index and the work still queued.

Keywords serve at once. Most vectors are filled in afterwards, in the background.
"""

from collections.abc import Iterable
from datetime import datetime
from itertools import islice

from django.db.models import F, Max, QuerySet

from apps.conversations import indexing as message_indexing
from apps.index import services as index
from apps.index.models import Entry
from apps.jobs import services as jobs
from apps.knowledge import indexing as document_indexing
from apps.knowledge.models import Document
from apps.knowledge.services.lifecycle import queue
from apps.memories import indexing as note_indexing
from apps.memories import services as memories
from apps.memories.models import Note
from apps.memories.selectors import servable_notes
from apps.memories.statements import Statement
from apps.privacy import retention
from apps.privacy.redaction import is_blank
from apps.privacy.services import requests
from apps.workspaces.callers import Caller
from apps.workspaces.models import Subject

BATCH = 200
EMBEDDED_AT_ONCE = 30
_NEWS = 50  # of more, daily curation weighs the rest


def rebuild(caller: Caller, subject: Subject, *, embed: bool = False) -> None:
    """The caller must hold the subject's lock."""
    indexed = Entry.objects.filter(scope_id=subject.id).values("item_id")
    embed = embed and subject.agent.semantic_search
    notes = subject.notes.filter(merged=False).exclude(status=Note.Status.RETIRED)
    notes = notes.exclude(id__in=indexed)
    _index(subject, map(note_indexing.indexable, notes.iterator(BATCH)), embed)
    messages = (m for m in subject.messages.exclude(id__in=indexed).iterator(BATCH))
    _index(
        subject, (message_indexing.indexable(m) for m in messages if not is_blank(m.content)), embed
    )
    rebuild_documents(caller, subject.attachments.all())
    overrun = subject.threads.annotate(last=Max("messages__position")).filter(last__gte=F("length"))
    for thread_id, last in overrun.values_list("id", "last"):
        subject.threads.filter(id=thread_id).update(length=last + 1)
    unread = subject.messages.filter(processed_at=None).values_list("thread_id", flat=True)
    for thread_id in unread.distinct():
        jobs.enqueue(
            "learning.after_turn",
            workspace_id=caller.workspace_id,
            agent_id=subject.agent_id,
            subject_id=subject.id,
            queue=jobs.BULK,
            thread_id=thread_id,
        )
    retention.date_oldest(subject)
    requests.update_flag(subject)


def weigh_the_news(subject: Subject, since: datetime) -> None:
    """What they have said since then may replace a note that has just arrived."""
    news = servable_notes(subject).filter(last_said_at__gt=since).order_by("-id")
    said = [
        Statement(it.text, it.last_said_at, it.source, edits=it.id, via=it.via)
        for it in news[:_NEWS]
    ]
    made = memories.plan(subject.agent, subject, reversed(said))
    memories.commit(Caller.system(subject.agent.workspace), subject, made)


def rebuild_documents(caller: Caller, documents: QuerySet[Document]) -> None:
    for document in documents.filter(job_id=None).defer("text"):  # all others have had a job
        if not Entry.objects.filter(scope_id=document.scope_id, group_id=document.id).exists():
            document_indexing.put(document)
        if document.status in Document.UNFINISHED:
            queue(caller, document)


def _index(subject: Subject, items: Iterable[index.Indexable], embed: bool) -> None:
    remaining = iter(items)
    while batch := list(islice(remaining, BATCH)):
        index.put(subject.id, index.prepare(batch, embed=embed and len(batch) <= EMBEDDED_AT_ONCE))
