"""Acts on requests to forget. They need no model, and hold while learning is paused or off."""

from collections.abc import Sequence
from dataclasses import replace

from django.db import transaction

from apps.conversations import unrecorded
from apps.conversations.models import Message, Thread
from apps.learning import speech
from apps.learning.checks import Checks, Rejected
from apps.learning.pipeline import extractors, readings, turn_jobs
from apps.learning.pipeline.outcome import Outcome
from apps.learning.proposals import Forget, ForgetEverything, Proposal, Reading
from apps.memories.models import Note
from apps.privacy import services as privacy
from apps.workspaces.callers import Caller
from apps.workspaces.identities import Identity
from apps.workspaces.models import Subject
from apps.workspaces.services import lock_subject


def is_request(message: Message) -> bool:
    return message.by_owner and speech.asks_to_forget(message.content)


def forget_everything(caller: Caller, thread: Thread, request: Message) -> bool:
    """Whether the user was erased. It cannot be undone, so two separate readings must agree."""
    if not speech.asks_to_forget_everything(request.content):
        return False
    if not any(isinstance(it, ForgetEverything) for it in _proposed_for(thread, request)):
        return False
    with transaction.atomic():
        # A request to a subject that is gone must not erase whoever has their id by now.
        if not thread.messages.filter(id=request.id).exists():
            return True
        waiting = list(turn_jobs.unsettled(thread).values_list("id", flat=True))
        receipt = privacy.forget_subject(caller, Identity.of(thread.subject), request=request.id)
        turn_jobs.tell(waiting, {"erased": True, "receipt_id": receipt.id})
    return True


def forget_thread(caller: Caller, thread: Thread, request: Message) -> bool:
    """Whether the thread was erased. Its jobs say so, and the reply that follows is not stored."""
    if not speech.asks_to_forget_thread(request.content):
        return False
    if not any(isinstance(it, Forget) for it in _proposed_for(thread, request)):
        return False
    with transaction.atomic():
        subject = lock_subject(caller, thread.subject_id)
        waiting = list(turn_jobs.unsettled(thread).values_list("id", flat=True))
        unrecorded.skip_turn(Identity.of(subject), request=request.id)
        receipt, outcome = privacy.forget_thread(caller, thread), Outcome()
        outcome.add("forgotten", request.id, receipt_id=receipt.id, erased=receipt.erased)
        turn_jobs.tell(waiting, outcome.added_to({}))
    return True


@transaction.atomic
def forget_as_asked(caller: Caller, thread: Thread, request: Message) -> bool:
    """Whether the rules could tell which notes or fields were meant."""
    subject = lock_subject(caller, thread.subject_id)
    window = list(readings.with_lead_in(thread, [request]))
    if not window or window[-1] != request or window[-1].processed_at:
        return True
    request = window[-1]
    # A bare "forget that" means what was said last, even if it never became a note.
    last = [message for message in window if message.by_owner][-2:]
    utterances = tuple(readings.utterance(it, is_new=it in last) for it in window)
    # History is forgotten too. A merge goes with its sources, which say more exactly what is meant.
    notes = [
        note
        for note in readings.with_sources(subject.notes.all())
        if note.source != Note.Source.MERGED
        if note.said_at <= request.at or note.created_at <= request.created_at
    ]
    reading = Reading(utterances, readings.known(notes), readings.fields_of(subject))
    checks, outcome = Checks(utterances, sensitive_allowed=True), Outcome()
    proposals = [it for it in _proposed(subject, reading) if it.source_id == request.id]
    asked = [proposal for proposal in proposals if isinstance(proposal, Forget)]
    for proposal in asked:
        try:
            apply(caller, subject, proposal, checks, outcome)
        except Rejected as rejected:
            outcome.reject(request.id, rejected.reason)
    turn_jobs.settle(thread, [request], outcome, done=False)
    return any(it.note_ids or it.field_names or it.message_ids for it in asked)


def apply(
    caller: Caller, subject: Subject, proposal: Forget, checks: Checks, outcome: Outcome
) -> None:
    source = checks.source(proposal.source_id, proposal.quote)
    if source.role != "user" or not speech.asks_to_forget(source.text):
        raise Rejected("not_asked")
    # "Where I live" describes a note. As words to look for, it would take every "live" along.
    is_found = proposal.note_ids or proposal.field_names
    receipt = privacy.forget_facts(
        caller,
        Identity.of(subject),
        notes=proposal.note_ids,
        fields=proposal.field_names,
        about="" if is_found and not proposal.is_topic else proposal.about,
        messages=proposal.message_ids,
        request=source.id,
    )
    if receipt is None:
        raise Rejected("nothing_to_forget")
    outcome.add("forgotten", source.id, receipt_id=receipt.id, erased=receipt.erased)


def _proposed_for(thread: Thread, request: Message) -> Sequence[Proposal]:
    window = readings.with_lead_in(thread, [request])
    said = tuple(readings.utterance(message, is_new=message == request) for message in window)
    return _proposed(thread.subject, Reading(said)) if said else ()


def _proposed(subject: Subject, reading: Reading) -> Sequence[Proposal]:
    # Only the request can erase the user, not the message before it that is read along.
    *before, request = reading.utterances
    before = [
        replace(it, is_new=False) if it.is_new and speech.asks_to_forget(it.text) else it
        for it in before
    ]
    reading = replace(reading, utterances=(*before, request))
    return extractors.by_rules(subject.agent, "after_turn", reading).extraction.proposals
