"""What happened to one person's memory, newest first."""

from operator import attrgetter
from typing import Any
from uuid import UUID

from django.db.models import QuerySet, Value

from apps.audit.models import Entry
from apps.conversations import selectors as conversations
from apps.knowledge import selectors as knowledge
from apps.memories.models import Revision
from apps.schemas import selectors as profiles
from apps.workspaces import access
from apps.workspaces.api.paging import Page, paginate
from apps.workspaces.callers import Caller
from apps.workspaces.identities import Identity

# What leaves no row of its own is told from the audit log.
TOLD_FROM_LOG = {
    "user.link": "Identity linked",
    "user.unlink": "Identity unlinked",
    "user.pause": "Memory paused",
    "user.resume": "Memory resumed",
    "progress.update": "Stage or goals changed",
    "note.forget": "A note was forgotten",
    "field.forget": "A profile field was forgotten",
    "words.forget": "Words were forgotten",
    "thread.forget": "A thread was forgotten",
    "contradiction.resolve": "A contradiction was resolved",
    "link.use": "Opened their own page",
}


def timeline(caller: Caller, who: Identity, *, limit: int, cursor: UUID | None) -> Page:
    """Rows of several models, each marked with its ``sort``. Ids order them all by time."""
    subject = access.find_subject(caller, who)
    if subject is None:
        return Page([], None)
    sources: dict[str, QuerySet[Any]] = {
        "note": Revision.objects.filter(note__subject=subject),
        "field": profiles.history_of(caller, who),
        "thread": conversations.threads_of(caller, who),
        "attachment": knowledge.attachments_of(caller, who),
        "log": Entry.objects.filter(subject_id=subject.id, event__in=TOLD_FROM_LOG),
    }
    found = [
        row
        for sort, rows in sources.items()
        for row in paginate(rows.annotate(sort=Value(sort)), limit=limit + 1, cursor=cursor).rows
    ]
    found.sort(key=attrgetter("id"), reverse=True)
    return Page(found[:limit], found[limit - 1].id if len(found) > limit else None)
