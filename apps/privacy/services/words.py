"""Cuts a forgotten fact out of a person's messages, feedback and remaining quotes."""

from collections.abc import Collection, Iterator, Mapping, Sequence
from uuid import UUID

from django.db.models import F

from apps.conversations import indexing
from apps.conversations.models import Message
from apps.index import services as index
from apps.index.models import Entry
from apps.memories.models import Evidence, Revision
from apps.privacy.erasure import Erasure
from apps.privacy.redaction import FORGOTTEN, Fact, content_of, is_blank
from apps.privacy.services.meaning import Meaning
from apps.privacy.services.trail import Trail
from apps.schemas.models import FieldChange
from apps.workspaces.models import Subject

Quotes = Mapping[UUID, Sequence[str]]  # by the id of the message or feedback they stand in


def erase_words(
    erasure: Erasure, trail: Trail, requests: Collection[UUID], *, whole: Collection[UUID] = ()
) -> list[UUID]:
    """The messages and feedback that held the fact, apart from the turns that asked to forget it.

    ``whole`` names messages of which nothing is to stay.
    """
    subject, fact, quotes, found = trail.subject, trail.fact(), trail.quotes, []
    for message, content, is_asking in _redacted_messages(trail, fact, requests, whole):
        erasure.rewrite(message, content=content)
        reindex(erasure, subject, message)
        found += [] if is_asking else [message.id]
    for feedback in subject.feedback.filter(trail.in_time).exclude(comment="").iterator():
        comment = fact.cut(feedback.comment, fact.is_named, quotes.get(feedback.id, ()))
        found += [feedback.id] if erasure.rewrite(feedback, comment=comment) else []
    _erase_from_other_memory(erasure, trail, fact)
    return found


def _redacted_messages(
    trail: Trail, fact: Fact, requests: Collection[UUID], whole: Collection[UUID]
) -> Iterator[tuple[Message, str, bool]]:
    """Each message that changes, what is left of it, and whether it is of a request's turn."""
    meaning, quotes = Meaning(trail.subject, fact), trail.quotes
    thread_id, answered, is_asking = None, False, False
    answering: str | None = None  # what is left of this turn's message, if it held the fact
    messages = trail.subject.messages.filter(trail.in_time).order_by("thread_id", "position")
    for message in messages.iterator(chunk_size=200):
        text, from_user = message.content, message.role == Message.Role.USER
        if message.thread_id != thread_id or (from_user and answered):
            thread_id, answering, is_asking = message.thread_id, None, False
        if from_user:
            is_asking = message.id in requests and not (message.id in quotes or message.id in whole)
        if message.id in whole:
            text = FORGOTTEN
        elif from_user and (is_asking or message.id in quotes):
            text = fact.cut(text, lambda _: False, quotes.get(message.id, ()))
            text = (
                fact.cut_request(text) if message.id in requests else fact.cut(text, fact.is_named)
            )
        elif from_user or message.role == Message.Role.SYSTEM:
            goes = fact.is_stated if from_user else fact.is_named
            text = fact.cut(text, goes) if fact.may_be_in(text) else text
        elif answering is not None and is_blank(answering) and not is_asking:
            text = text and FORGOTTEN  # it is all about the fact, in whatever words
        elif answering is not None:
            rest = answering.replace(FORGOTTEN, "") if content_of(answering) else ""
            text = fact.cut(text, meaning.answers(text, rest).__contains__)
        elif fact.may_be_in(text) or message.id in meaning.likely_messages:
            text = fact.cut(text, meaning.repeats(text).__contains__)
        if from_user and (text != message.content or is_asking):
            answering = text
        answered = not from_user
        if text != message.content:
            yield message, text, is_asking


def reindex(erasure: Erasure, subject: Subject, message: Message) -> None:
    if is_blank(message.content):
        erasure.unindex(subject.id, [message.id])
    elif Entry.objects.filter(scope_id=subject.id, item_id=message.id).exists():
        item = indexing.indexable(message)
        index.put(subject.id, index.prepare([item], embed=subject.agent.semantic_search))
        erasure.counts["index_entries"] += 1


def _erase_from_other_memory(erasure: Erasure, trail: Trail, fact: Fact) -> None:
    subject, quotes = trail.subject, trail.quotes
    for row in Evidence.objects.filter(trail.in_time, note__subject=subject).iterator():
        erasure.rewrite(row, quote=_cut_quote(fact, row, quotes))
    for change in FieldChange.objects.filter(trail.in_time, value__subject=subject).iterator():
        reason = fact.cut(change.reason, fact.is_named)
        erasure.rewrite(change, quote=_cut_quote(fact, change, quotes), reason=reason)
    history = Revision.objects.filter(trail.in_time, note__subject=subject)
    for step in history.exclude(text=F("note__text")).iterator():
        erasure.rewrite(step, text=fact.cut(step.text, fact.is_stated))


def _cut_quote(fact: Fact, row: Evidence | FieldChange, quotes: Quotes) -> str:
    source = row.message_id or row.feedback_id
    if source and source in quotes:
        return fact.cut(row.quote, fact.is_named, quotes[source])
    return fact.cut(row.quote, fact.is_stated)
