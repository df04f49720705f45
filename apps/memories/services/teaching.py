"""A person puts right what was learned: a message that it missed, or a note that is wrong."""

from dataclasses import replace

from django.db import transaction

from apps.conversations.models import Message
from apps.core.errors import Conflict, Invalid, Refused
from apps.language.sentences import sentence_spans
from apps.language.terms import terms
from apps.memories import wording
from apps.memories.models import Note, Revision
from apps.memories.services.committing import commit, make
from apps.memories.services.notes import OWN_ACTIONS, written
from apps.memories.services.planning import Plan, plan
from apps.memories.statements import Action, Change, Statement
from apps.workspaces import access
from apps.workspaces.callers import Ability, Caller
from apps.workspaces.models import Subject
from apps.workspaces.services import check_may_learn, lock_subject

LONGEST_QUOTE = 2000


def why_not_remembered(message: Message) -> str:
    """Empty for a message that a note may be made from."""
    if message.confined:
        return "This message serves its own conversation alone, so nothing is remembered from it."
    if message.guest_digest:
        return "This message belongs to a guest and is erased with them, so it makes no note."
    return ""


def remember_message(caller: Caller, message: Message, text: str | None = None) -> Note:
    """Its note quotes the message and has its date, so whatever was said later still wins."""
    caller.require(Ability.WRITE_MEMORY)
    if reason := why_not_remembered(message):
        raise Refused(reason, code="not_learnable")
    said = written(caller, text=message.content if text is None else text, source="taught")
    said = replace(
        said,
        said_at=message.at,
        details={"metadata": message.metadata},
        quote=_grounds(said.text, message.content),
        source_id=message.id,
        via=message.via,
    )
    planned = plan(message.subject.agent, message.subject, [said])
    with transaction.atomic():
        subject = lock_subject(caller, message.subject_id)
        check_may_learn(subject)
        if access.one(subject.messages.all(), id=message.id).content != message.content:
            raise Conflict("Words of this message have just been forgotten. Read it again.")
        note = _commit_one(caller, subject, planned)
        if note.status == Note.Status.RETIRED:
            make(caller, subject, [Change(Action.RESTORE, note.id)])
        return subject.notes.get(id=note.id)


def reject_note(caller: Caller, note: Note, *, instead: str | None = None) -> Note:
    """It never held, so it is retired and what it replaced holds again.

    Gives the note that says what is true ``instead``, or else the rejected one.
    """
    caller.require(Ability.WRITE_MEMORY)
    truth = [] if instead is None else [_correction(caller, note, instead)]
    planned = plan(note.subject.agent, note.subject, truth)
    with transaction.atomic():
        subject = lock_subject(caller, note.subject_id)
        current = access.one(subject.notes.all(), id=note.id)
        if current.status != Note.Status.ACTIVE:
            raise Conflict(f"This note is {current.status}, so it is not served anyway.")
        if current.text_digest != note.text_digest:
            raise Conflict("Someone else has just edited this note. Read it again.")
        replaced = current.predecessors.filter(merged=False).order_by("id")
        rejection = Change(Action.RETIRE, note.id, reason=Revision.Event.REJECTED)
        make(caller, subject, [rejection, *(Change(Action.RESTORE, it.id) for it in replaced)])
        if not truth:
            return subject.notes.get(id=note.id)
        check_may_learn(subject)
        return _commit_one(caller, subject, planned)


def _correction(caller: Caller, note: Note, text: str) -> Statement:
    kept = {name: getattr(note, name) for name in ("kind", "key", "metadata", "pinned")}
    said = written(caller, text=text, **kept)
    if wording.digest(said.text) == note.text_digest:
        raise Invalid("That is what the note says already.", field="text")
    return replace(said, via=(caller.pin or note).via)


def _commit_one(caller: Caller, subject: Subject, planned: Plan) -> Note:
    own = next(it for it in commit(caller, subject, planned) if it.action in OWN_ACTIONS)
    return subject.notes.get(id=own.note_id)


def _grounds(text: str, content: str) -> str:
    """The words of the message that a note rests on, which go if the note is forgotten."""
    if text in content:
        return text
    wanted = set(terms(text))
    sentences = (content[start:end][:LONGEST_QUOTE] for start, end in sentence_spans(content))
    return max(sentences, key=lambda it: len(wanted.intersection(terms(it))), default="")
