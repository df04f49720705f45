"""Keeps each fix of a failed call, beside the thread's lesson: a session may find several."""

import json
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import replace
from uuid import UUID

from django.utils import timezone

from apps.conversations.models import Message, Thread
from apps.language.reader import sense, sensitive_topic
from apps.learning.builtin import BuiltinReader
from apps.learning.models import Review
from apps.learning.passes import loading
from apps.learning.recoveries.of_tools import recoveries
from apps.learning.stating import Rejected, statement
from apps.learning.transcripts import Transcript
from apps.memories import wording
from apps.memories.models import Note
from apps.memories.statements import Statement

MOST_MESSAGES = 400  # that a review reads; of a longer thread, the latest
_MOST_AT_ONCE = 20


def hasten_review(thread: Thread, batch: Sequence[Message]) -> None:
    """The error may come again in the next session, long before this thread counts as idle."""
    if not any(it.role == Message.Role.ASSISTANT and not it.confined for it in batch):
        return
    latest = thread.messages.filter(position__gte=thread.length - MOST_MESSAGES)
    if not latest.filter(tool_failed=True).exists():
        return
    messages = list(latest.order_by("position"))
    read = Review.objects.filter(thread=thread).values_list("messages_read", flat=True).first()
    unread = {it.id for it in messages if it.position >= (read or 0)}
    found = recoveries(loading.learnable(thread, messages, all_new=True))
    if any(it.known_since in unread for it in found):
        due = Thread.objects.filter(id=thread.id, review_due_at__isnull=False)
        due.update(review_due_at=timezone.now())


def found_in(
    thread: Thread, transcript: Transcript, reader: BuiltinReader, is_unread: Callable[[UUID], bool]
) -> list[Statement]:
    """Only new ones, or a fix that was forgotten would be worded again from the calls."""
    if not any(it.tool_failed for it in transcript.utterances):
        return []
    said = reader.since_last_request(transcript).utterances
    found, troubles = [], {}
    for each in [it for it in recoveries(said) if is_unread(it.known_since)][-_MOST_AT_ONCE:]:
        if transcript.sensitive_allowed or not sensitive_topic(each.text):
            with suppress(Rejected):
                details = {"kind": Note.Kind.RECOVERY, "scope": "project"}
                made = statement(each.said, each.quote, each.text, is_dated=False, details=details)
                meaning = replace(sense(each.text), topic="fix", changes=False)
                found.append(replace(made, source="review", sense=meaning))
                troubles[made.id] = each.trouble
    sources = list(thread.messages.filter(id__in=[it.source_id for it in found]))
    return [_keyed(thread, it, troubles[it.id]) for it in loading.labelled(thread, found, sources)]


def _keyed(thread: Thread, said: Statement, trouble: str) -> Statement:
    """A newer fix takes the place of that for the same error, and of no other that reads alike."""
    named = json.dumps([trouble, said.details["metadata"]], sort_keys=True)
    key = f"fix:{wording.digest(named)[:12]}"
    for note in thread.subject.notes.filter(key=key):
        if note.status == Note.Status.RETIRED or note.history.exclude(actor_kind="system"):
            return said  # a person has had their say on that one
    return replace(said, details={**said.details, "key": key})
