"""Cuts a forgotten fact out of a person's messages, feedback and remaining quotes."""

from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from functools import partial
from uuid import UUID

from django.db.models import F

from apps.conversations import indexing
from apps.conversations.models import Message
from apps.index import embedding
from apps.index import services as index
from apps.index.models import Entry
from apps.language.sentences import sentence_spans
from apps.memories.models import Evidence, Revision
from apps.privacy.erasure import Erasure
from apps.privacy.redaction import FORGOTTEN, Fact, is_blank
from apps.privacy.services.allusions import allusions
from apps.privacy.services.trail import Trail
from apps.schemas.models import FieldChange
from apps.workspaces.models import Subject

# Unrelated sentences score about 0.1 with the default model.
PARAPHRASE_COSINE = 0.35
MOST_SENTENCES_COMPARED = 60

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
        goes = fact.is_given_away if feedback.id in quotes else fact.is_named
        comment = fact.cut(feedback.comment, goes, quotes.get(feedback.id, ()))
        found += [feedback.id] if erasure.rewrite(feedback, comment=comment) else []
    _erase_from_other_memory(erasure, trail, fact)
    return found


def _redacted_messages(
    trail: Trail, fact: Fact, requests: Collection[UUID], whole: Collection[UUID]
) -> Iterator[tuple[Message, str, bool]]:
    subject, quotes = trail.subject, trail.quotes
    thread_id, answered, is_asking = None, False, False
    in_reply: Callable[[str], str] | None = None
    alluding = allusions(subject, fact, quotes)
    messages = subject.messages.filter(trail.in_time).order_by("thread_id", "position")
    for message in messages.iterator(chunk_size=200):
        from_user = message.role == Message.Role.USER
        if message.thread_id != thread_id or (from_user and answered):
            thread_id, in_reply, is_asking = message.thread_id, None, False
        if from_user:
            is_asking = message.id in requests and message.id not in quotes
        if message.id in whole:
            content = FORGOTTEN
        elif from_user and is_asking:
            content = fact.cut_request(message.content)
        elif message.id in quotes:
            content = fact.cut(message.content, fact.is_given_away, quotes.get(message.id, ()))
        elif in_reply and message.role in (Message.Role.ASSISTANT, Message.Role.TOOL):
            content = in_reply(message.content)
        elif fact.may_be_in(message.content):
            content = fact.cut(message.content, fact.is_stated if from_user else fact.is_named)
        else:
            content = message.content
        if message.id in alluding:
            content = fact.cut(content, alluding[message.id].__contains__)
        changed = content != message.content
        if from_user and (changed or is_asking):
            is_gone = message.id in whole or (is_blank(content) and not is_asking)
            in_reply = _cut_all if is_gone else partial(_cut_reply, subject, fact, content)
        answered = not from_user
        if changed:
            yield message, content, is_asking


def _cut_all(reply: str) -> str:
    """The answer to a message that said nothing else is all about it, in whatever words."""
    return FORGOTTEN if reply else reply


def _cut_reply(subject: Subject, fact: Fact, rest_of_message: str, reply: str) -> str:
    alike = _paraphrases(fact, rest_of_message, reply) if subject.agent.semantic_search else set()
    return fact.cut(reply, lambda sentence: sentence in alike or fact.is_touched(sentence))


def _paraphrases(fact: Fact, rest_of_message: str, reply: str) -> set[str]:
    """The reply's sentences that are nearer in meaning to the fact than to what else was said."""
    sentences = [reply[start:end] for start, end in sentence_spans(reply)[:MOST_SENTENCES_COMPARED]]
    wordings = [statement.text for statement in fact.statements[:MOST_SENTENCES_COMPARED]]
    rest = rest_of_message.replace(FORGOTTEN, "")
    vectors = embedding.embed([*sentences, *wordings, rest]) if sentences and wordings else None
    if vectors is None:
        return set()
    cosines = vectors[: len(sentences)] @ vectors[len(sentences) :].T
    return {
        sentence
        for sentence, row in zip(sentences, cosines, strict=True)
        if row[:-1].max() > max(PARAPHRASE_COSINE, row[-1])
    }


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
        return fact.cut(row.quote, fact.is_given_away, quotes[source])
    return fact.cut(row.quote, fact.is_stated)
