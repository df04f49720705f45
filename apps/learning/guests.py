"""Carries out a guest's request to forget. It erases what is theirs, and nothing of the host's.

It reaches beyond the host's threads only if whoever sent it could change the guest's own memory.
"""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from uuid import UUID

from django.db.models import Q, QuerySet

from apps.conversations import unrecorded
from apps.conversations.models import Message, Thread
from apps.conversations.speakers import guest_of, said_by
from apps.core.errors import NotFound
from apps.language import reader
from apps.language.reader import Reading, Request
from apps.language.sentences import sentence_spans
from apps.learning import forgetting
from apps.learning.builtin import BuiltinReader
from apps.learning.passes import loading, turn_jobs
from apps.learning.passes.outcome import Outcome
from apps.learning.transcripts import Transcript, Turn
from apps.privacy import services as privacy
from apps.privacy.models import Receipt
from apps.workspaces.callers import Caller
from apps.workspaces.identities import Identity
from apps.workspaces.selectors import known_as


def heed(
    caller: Caller,
    thread: Thread,
    batch: Sequence[Message],
    window: Sequence[Message],
    builtin: BuiltinReader,
) -> bool:
    """Whether there was a request."""
    spoken, asked = {it.id: it for it in batch if guest_of(it)}, False
    for guest in dict.fromkeys(map(guest_of, spoken.values())):
        # The thread is read as if it were this guest's.
        said = tuple(
            replace(loading.utterance(it), by_owner=guest_of(it) == guest)
            for it in (loading.with_lead_in(thread, batch) if asked else window)
        )
        for turn in Transcript(said).turns():
            if (message := spoken.get(turn.said.id)) and (reading := builtin.read(turn)).request:
                _carry_out(caller, message, turn, reading, reading.request)
                asked = True
    return asked


def _carry_out(
    caller: Caller, message: Message, turn: Turn, reading: Reading, request: Request
) -> None:
    thread, outcome = message.thread, Outcome()
    if not thread.messages.filter(id=message.id).exists():  # it went with an earlier request
        return
    is_latest = not thread.messages.filter(
        role=message.role, position__gt=message.position
    ).exists()
    for receipt in filter(None, _erase(caller, message, turn, reading, request)):
        outcome.add("forgotten", message.id, **forgetting.told(receipt), erased=receipt.erased)
    if not outcome.entries:
        outcome.reject(message.id, "nothing_to_forget")
    elif is_latest:  # a reply that is still to come may repeat what has gone
        unrecorded.skip_rest_of_turn(Identity.of(thread.subject), thread.name, message.content)
    turn_jobs.settle(thread, [message], outcome, done=False)


def _erase(
    caller: Caller, message: Message, turn: Turn, reading: Reading, request: Request
) -> Iterator[Receipt | None]:
    """The request itself goes last, so that a job that is tried again finishes the rest."""
    host = message.thread.subject
    subjects = host.agent.subjects
    named = known_as(Q(digest=message.guest_digest, agent=host.agent))
    guest = subjects.filter(named).first() if message.guest_in_reach else None
    if guest and request.scope == "all" and not request.keep:
        yield privacy.forget_subject(caller, Identity.of(guest), request=message.id)
        return
    found = False
    if guest and request.scope in ("all", "facts"):
        targets = vars(forgetting.meant(guest, message.thread, message, request))
        if found := any(targets.values()):
            with suppress(NotFound):  # they have gone meanwhile
                yield privacy.forget_facts(
                    caller, Identity.of(guest), request=message.id, **targets
                )
    ids = _messages_meant(message, turn, reading, request)
    for other in subjects.filter(messages__in=ids).exclude(id=host.id).distinct():
        yield privacy.forget_guests_messages(caller, Identity.of(other), ids, request=message.id)
    if ids or found:
        ids.append(message.id)
        yield privacy.forget_guests_messages(caller, Identity.of(host), ids, request=message.id)


def _messages_meant(message: Message, turn: Turn, reading: Reading, request: Request) -> list[UUID]:
    if request.scope == "last":
        return [last.id for last in forgetting.last_meant(turn, reading, request)]
    said = _said_before(message, request)
    if request.scope in ("all", "thread") and not request.keep:
        return [*said.values_list("id", flat=True), message.id]
    sentences = [
        (id_, reader.sense(text[start:end]))
        for id_, text in said.values_list("id", "content")
        for start, end in sentence_spans(text)
    ]
    verdicts = reader.meant(request, [sense for _, sense in sentences])
    return [id_ for (id_, _), is_meant in zip(sentences, verdicts, strict=True) if is_meant]


def _said_before(message: Message, request: Request) -> QuerySet[Message]:
    host = message.thread.subject
    before = Q(thread=message.thread, position__lt=message.position)
    if request.scope != "thread":
        within = Q(subject__agent=host.agent) if message.guest_in_reach else Q(subject=host)
        before |= within & ~Q(thread=message.thread) & Q(created_at__lte=message.created_at)
    said = Message.objects.filter(before, guest_digest=message.guest_digest, role=message.role)
    return said if message.guest_digest else said_by(said, message.name)
