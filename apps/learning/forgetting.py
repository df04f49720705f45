"""Carries out the requests to forget that are read in messages, and finds what they mean.

A request needs no language model, and holds while learning is paused or off. One that finds no
target is left open, so it is never silent and never gets a receipt.
"""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from typing import Any
from uuid import UUID

from django.db import transaction
from django.db.models import Q

from apps.conversations import indexing
from apps.conversations.models import Message, Thread
from apps.core.errors import NotFound
from apps.index.selectors import similar
from apps.language import reader
from apps.language.marks import FORGOTTEN
from apps.language.negation import denies_erasing
from apps.language.quoting import own_words
from apps.language.reader import Reading, Relation, Request, Sense
from apps.language.sentences import sentence_spans
from apps.language.terms import terms
from apps.learning import remainders
from apps.learning.builtin import BuiltinReader
from apps.learning.passes import loading, turn_jobs
from apps.learning.passes.outcome import Outcome
from apps.learning.transcripts import Forgetting, Transcript, Turn, Utterance
from apps.memories.models import Evidence, Note
from apps.privacy import services as privacy
from apps.privacy.models import Receipt
from apps.schemas.fields import Field, items, readable
from apps.schemas.selectors import schema_of
from apps.workspaces.callers import Caller
from apps.workspaces.identities import Identity
from apps.workspaces.models import Subject
from apps.workspaces.services import lock_subject

_MOST_MESSAGES = 60  # of more, the latest and those that a search finds
_MOST_SENTENCES = 20  # of one message
_TELLING_TERMS = 3  # "ok thanks" has fewer
_COLONS = (":", "：")
_PARTICULAR = re.compile(r"\d|@| [A-ZÀ-ÞА-Я][^\W\d]")  # a number, an address or a name


@dataclass
class Targets:
    """Named as the arguments of ``privacy.forget_facts``."""

    notes: list[UUID] = field(default_factory=list)
    fields: list[str] = field(default_factory=list)
    messages: list[UUID] = field(default_factory=list)  # that go whole
    sentences: dict[UUID, list[str]] = field(default_factory=dict)  # by message


def heed(
    caller: Caller,
    thread: Thread,
    batch: Sequence[Message],
    window: Sequence[Message],
    builtin: BuiltinReader,
) -> bool:
    """Whether there was a request. NotFound once the user or the thread has been erased."""
    owned, asked = {message.id: message for message in batch if message.by_owner}, False
    for turn in Transcript(tuple(map(loading.utterance, window))).turns():
        if (message := owned.get(turn.said.id)) and (reading := builtin.read(turn)).request:
            carry_out(caller, thread, message, turn, reading)
            asked = True
    return asked


def carry_out(
    caller: Caller, thread: Thread, message: Message, turn: Turn, reading: Reading
) -> None:
    """Carry out the message's request to forget, if it has one, for the thread's user."""
    if not (request := reading.request) or turn_jobs.has_heeded(thread, message):
        return
    if denies_erasing(request.quote):
        # The model can read "don't delete this" as "delete this", so the user is asked instead.
        _erase_facts(caller, thread, message, Targets())
        return
    if request.scope in ("all", "thread") and not request.keep:
        _erase_whole(caller, thread, message, request.scope)
        raise NotFound("It has been erased.")
    last = last_meant(turn, reading, request) if request.scope == "last" else []
    if request.scope == "last" and turn.asked and not last:
        # The thread opens with the assistant, so "that" is what it has just brought up.
        brought_up = reader.sense(reader.question_in(turn.asked))
        request = replace(request, scope="facts", sense=brought_up, around=reader.sense(turn.asked))
    elif request.scope == "last" and not last:  # it opens the thread, so it names its object
        request = replace(request, scope="facts")
    if request.scope == "last":
        targets = _said_last(thread, turn, last)
    else:
        targets = meant(thread.subject, thread, message, request)
    _erase_facts(caller, thread, message, targets)


def heed_the_model(caller: Caller, thread: Thread, requests: Sequence[Forgetting]) -> None:
    """For what a language model read, and the built-in one missed or found no target for."""
    for request in requests:
        unread = thread.messages.filter(id=request.source_id, processed_at=None, imported=False)
        message = unread.filter(content__contains=request.quote).first()
        if message is None or turn_jobs.has_erased(thread, message):
            continue
        if request.scope != "facts":
            _erase_whole(caller, thread, message, request.scope)
            raise NotFound("It has been erased.")
        notes = thread.subject.notes.filter(id__in=request.notes).values_list("id", flat=True)
        said = thread.messages.filter(id__in=request.messages, position__lt=message.position)
        ids = list(said.values_list("id", flat=True))
        targets = Targets(list(notes), list(request.fields), ids)
        if targets != Targets() or not turn_jobs.has_heeded(thread, message):
            _erase_facts(caller, thread, message, targets)


def last_meant(turn: Turn, reading: Reading, request: Request) -> list[Utterance]:
    """What "forget that" points at: the rest of its own message, the one before, or both."""
    before, _, behind = own_words(turn.said.text).partition(request.quote)
    goes_on = not request.quote.endswith((".", "!", "。")) and not behind.startswith((".", "!"))
    news = (it.sense for it in reading.clauses if it.changes and it.quote in behind)
    is_news = any(_bears_on(sense, turn.earlier[-3:]) for sense in news)
    tells = _is_telling(behind) and not behind.rstrip().endswith(("?", "？"))
    is_announced = request.quote.endswith(_COLONS) or behind.lstrip().startswith(_COLONS)
    if not is_news and ((goes_on and tells) or (is_announced and terms(behind))):
        return [turn.said]
    if any(it.quote in before for it in reading.clauses) or _tells_of_them(before):
        return [turn.said]
    left = [said for said in turn.earlier[-3:] if terms(said.text.replace(FORGOTTEN, ""))]
    telling = (it for it in reversed(left) if _is_telling(it.text) or reader.read(it.text).clauses)
    last = next(telling, left[-1] if left else None)
    # Other words before the request are as often its reason as its object.
    is_also_meant = _is_telling(before) and (last or not turn.asked)
    return [it for it in (last, turn.said if is_also_meant else None) if it]


def _tells_of_them(words: str) -> bool:
    return bool(terms(words) and (reader.read(words).clauses or reader.sensitive_topic(words)))


def described(spec: Field | None, name: str, value: Any) -> str:
    return f"{(spec and spec.description) or name.replace('_', ' ')}: {readable(value)}"


def _said_last(thread: Thread, turn: Turn, said: Sequence[Utterance]) -> Targets:
    notes, messages = thread.subject.notes, [it.id for it in said]
    ids = list(notes.filter(evidence__message__in=messages).values_list("id", flat=True))
    if not ids and said and said[0] != turn.said and said[0].text.rstrip().endswith(("?", "？")):
        # They asked what is known, and mean what the assistant has just told them.
        told, asked = set(terms(turn.asked)), set(terms(said[0].text))
        for note_id, text in notes.filter(status=Note.Status.ACTIVE).values_list("id", "text"):
            if (words := set(terms(text))) & (told - asked) and words <= told | asked:
                ids.append(note_id)
    return Targets(notes=ids, messages=messages)


def meant(subject: Subject, thread: Thread, message: Message, request: Request) -> Targets:
    """Among all that was known or said before the request, history included."""
    targets = Targets()
    # A merge goes with its sources, which say more exactly what is meant.
    known = subject.notes.exclude(source=Note.Source.MERGED)
    known = known.filter(Q(said_at__lte=message.at) | Q(created_at__lte=message.created_at))
    specs, values = schema_of(subject.agent).by_name, subject.values.all()
    if request.scope == "thread":
        known = known.filter(evidence__message__thread=thread).distinct()
        values = values.filter(history__message__thread=thread).distinct()
    notes = list(known.values_list("id", "text", "sense"))
    held = [(row, item) for row in values for item in items(row.value)]
    said = list(_sentences_before(subject, thread, message, request))
    wordings: dict[str, Sense] = {}  # a raw sentence has no topic
    senses = [
        *(reader.sense(text, bytes(stored)) for _, text, stored in notes),
        *(reader.sense(described(specs.get(row.name), row.name, item)) for row, item in held),
        *(wordings.setdefault(it, Sense(it, "", False)) for _, it in said),
    ]
    verdicts = iter(reader.meant(request, senses))
    for note_id, text, _ in notes:
        if (words := next(verdicts)) and not _add_as_words(targets, subject, note_id, text, words):
            targets.notes.append(note_id)
    # What is to be kept may be found in the value alone, which leaves the description as "meant".
    meant_items = [
        row.name
        for row, item in held
        if (words := next(verdicts))
        if request.scope == "facts" or any(readable(item) in it for it in words)
    ]
    # Of a list, an item goes with its note or its words. The field goes if all of it is meant.
    targets.fields = [
        it.name for it in values if 0 < meant_items.count(it.name) == len(items(it.value))
    ]
    for message_id, _ in said:
        if words := next(verdicts):
            targets.sentences.setdefault(message_id, []).extend(words)
    return targets


def _add_as_words(
    targets: Targets, subject: Subject, note_id: UUID, text: str, words: Sequence[str]
) -> bool:
    """Of a note that holds a second fact too, the messages lose only the words that are meant."""
    if words == [text]:
        return False
    evidence = Evidence.objects.filter(note=note_id, note__subject=subject)
    quoted = list(evidence.values_list("message_id", "quote"))
    if not quoted or not all(id_ and it in quote for id_, quote in quoted for it in words):
        return False
    for message_id, _ in quoted:
        targets.sentences.setdefault(message_id, []).extend(words)
    return True


def _sentences_before(
    subject: Subject, thread: Thread, message: Message, request: Request
) -> Iterator[tuple[UUID, str]]:
    elsewhere = Q(created_at__lte=message.created_at) & ~Q(thread=thread)
    here = Q(thread=thread, position__lt=message.position)
    said = subject.messages.filter(here if request.scope == "thread" else here | elsewhere)
    said = said.filter(by_owner=True).order_by("-at", "-position")
    if request.scope == "facts" and said[_MOST_MESSAGES:].exists():
        found = similar(subject.id, indexing.KIND, request.quote, limit=_MOST_MESSAGES)
        latest = said.values("id")[: _MOST_MESSAGES // 3]
        said = said.filter(Q(id__in=latest) | Q(id__in=[each.id for each in found]))
    for message_id, text in said.values_list("id", "content"):
        spans = sentence_spans(text)[: _MOST_SENTENCES if request.scope == "facts" else None]
        for sentence in (text[start:end] for start, end in spans):
            only_asks = sentence.endswith(("?", "？")) and not _PARTICULAR.search(sentence)
            if terms(sentence.replace(FORGOTTEN, "")) and (
                request.scope != "facts" or not only_asks
            ):
                yield message_id, sentence


@transaction.atomic
def _erase_facts(caller: Caller, thread: Thread, message: Message, targets: Targets) -> None:
    subject, outcome = lock_subject(caller, thread.subject_id), Outcome()
    if turn_jobs.has_erased(thread, message):
        return
    rests = {} if loading.hindrance(thread) else remainders.beside(subject, targets.sentences)
    receipt = privacy.forget_facts(
        caller, Identity.of(subject), request=message.id, **vars(targets)
    )
    if receipt:
        remainders.keep(caller, subject, rests)
        outcome.add("forgotten", message.id, **told(receipt), erased=receipt.erased)
    else:
        left_open = privacy.leave_open(caller, subject, request=message.id, reason="no_match")
        outcome.add("open_requests", message.id, request_id=left_open.id, reason=left_open.reason)
        outcome.reject(message.id, "nothing_to_forget")
    turn_jobs.settle(thread, [message], outcome, done=False)


@transaction.atomic
def _erase_whole(caller: Caller, thread: Thread, message: Message, scope: str) -> None:
    """The thread's jobs say so, and the reply that follows is not stored."""
    # A request to a subject that is gone must not erase whoever has their id by now.
    if not thread.messages.filter(id=message.id).exists():
        return
    who = Identity.of(thread.subject)
    waiting = list(turn_jobs.unsettled(thread).values_list("id", flat=True))
    if scope == "all":
        receipt = privacy.forget_subject(caller, who, request=message.id)
        turn_jobs.tell(waiting, {"erased": True, **told(receipt)})
        return
    receipt, outcome = privacy.forget_thread(caller, thread, request=message.id), Outcome()
    outcome.add("forgotten", message.id, **told(receipt), erased=receipt.erased)
    turn_jobs.tell(waiting, outcome.added_to({}))


def told(receipt: Receipt) -> dict[str, Any]:
    return {"receipt_id": receipt.id, "final_at": receipt.final_at}


def _bears_on(news: Sense, earlier: Sequence[Utterance]) -> bool:
    """News takes the place of what is to be forgotten only if it is about the same thing."""
    return any(reader.relation(reader.sense(it.text), news) is not Relation.APART for it in earlier)


def _is_telling(text: str) -> bool:
    return len(set(terms(text))) >= _TELLING_TERMS
