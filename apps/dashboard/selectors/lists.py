"""Users and threads, with what their lists show beside each."""

from django.db.models import Count, OuterRef, QuerySet, Subquery
from django.db.models.functions import Left

from apps.conversations import selectors as conversations
from apps.conversations.models import Message, Thread
from apps.memories.models import Note
from apps.memories.selectors import in_force
from apps.workspaces.callers import Caller
from apps.workspaces.identities import Identity
from apps.workspaces.models import Agent, Subject

OPENING_CHARS = 200


def with_note_count(users: QuerySet[Subject], agent: Agent) -> QuerySet[Subject]:
    notes = Note.objects.filter(in_force(agent), subject=OuterRef("id")).values("subject")
    return users.annotate(note_count=Subquery(notes.annotate(n=Count("id")).values("n")))


def threads_with_openings(caller: Caller, who: Identity) -> QuerySet[Thread]:
    """With the user's first words, and the number of messages that the caller may read."""
    said = Message.objects.filter(thread=OuterRef("id"), role=Message.Role.USER)
    opening = said.order_by("position").values(start=Left("content", OPENING_CHARS))[:1]
    readable = conversations.readable_messages(caller).filter(thread=OuterRef("id"))
    count = readable.values("thread").annotate(n=Count("id")).values("n")
    threads = conversations.threads_of(caller, who)
    return threads.annotate(opening=Subquery(opening), message_count=Subquery(count))
