"""Turns rows into what a reader is shown, and its findings into a plan for stored memory."""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from typing import Any, cast
from uuid import UUID

from django.db.models import QuerySet
from django.db.models.functions import Left

from apps.conversations.models import Feedback, Message, Thread
from apps.core.limits import QUERY_BYTES
from apps.index.selectors import similar
from apps.language.lexicon import VAGUE_WORDS
from apps.language.sentences import sentence_spans
from apps.language.terms import terms
from apps.learning import catalog
from apps.learning.transcripts import KnownNote, Reader, Transcript, Utterance
from apps.memories import indexing
from apps.memories.models import Note
from apps.memories.services import fields, planning
from apps.memories.statements import Statement
from apps.schemas.fields import readable
from apps.schemas.models import FieldValue
from apps.schemas.selectors import schema_of
from apps.workspaces.models import Subject
from apps.workspaces.selectors import is_paused

EARLIER_MESSAGES = 20
_MOST_CONFINED_READ = 200
_ALL_SHOWN = 12  # notes; of more, a language model sees those that bear on the turn
_NEAREST = 6
_MOST_SEARCHES = 50


def load_thread(thread_id: UUID | str) -> Thread | None:
    return Thread.objects.select_related("subject__agent__workspace").filter(id=thread_id).first()


def hindrance(thread: Thread) -> str:
    """Why nothing may be learned from the thread just now, if anything."""
    if thread.throwaway:
        return "throwaway"
    if not thread.subject.agent.remembers:
        return "memory_off"
    return "paused" if is_paused(thread.subject) else ""


def with_lead_in(thread: Thread, batch: Sequence[Message]) -> QuerySet[Message]:
    """The messages as they stand now, after those that led up to them."""
    span = (max(0, batch[0].position - EARLIER_MESSAGES), batch[-1].position)
    # A link may have been taken back meanwhile, and the thread be someone else's.
    return thread.messages.filter(subject_id=thread.subject_id, position__range=span).order_by(
        "position"
    )


def utterance(message: Message, *, is_new: bool = True) -> Utterance:
    return Utterance(
        id=message.id,
        role=cast(Any, message.role),
        text=message.content,
        at=message.local_at,
        by_owner=message.by_owner,
        is_new=is_new,
        name=message.name,
        from_mcp=message.from_mcp,
        tool_failed=message.tool_failed,
    )


def comment(feedback: Feedback) -> Utterance:
    is_down = feedback.rating == Feedback.Rating.DOWN
    return Utterance(
        feedback.id, "feedback", feedback.comment, feedback.created_at, True, thumbs_down=is_down
    )


def learnable(thread: Thread, messages: Sequence[Message], *, all_new: bool) -> list[Utterance]:
    """Without what was said while paused or off, and the replies to it.

    A later reply explains what the user says next, so it stays, less any sentence that may repeat
    those words.
    """
    private = _private_terms(thread, messages) if any(it.confined for it in messages) else set()
    said, was_asked_openly = [], False
    for message in messages:
        if message.role == Message.Role.USER:
            was_asked_openly = not message.confined
        heard = utterance(message, is_new=all_new or message.processed_at is None)
        if not message.confined:
            said.append(heard)
        elif message.role == Message.Role.ASSISTANT and was_asked_openly:
            sentences = (heard.text[start:end] for start, end in sentence_spans(heard.text))
            harmless = (it for it in sentences if private.isdisjoint(terms(it)))
            said.append(replace(heard, text=" ".join(harmless)))
    return said


def transcript_for(reader: Reader, subject: Subject, said: Sequence[Utterance]) -> Transcript:
    agent = subject.agent
    transcript = Transcript(
        tuple(said),
        fields=tuple(fields.for_reader(schema_of(agent).by_name.values())),
        sensitive_allowed=agent.sensitive_topics,
        focus=agent.focus_instructions,
    )
    return _with_what_is_known(transcript, subject) if reader.needs_notes else transcript


def labelled(
    thread: Thread, statements: Iterable[Statement], messages: Sequence[Message]
) -> list[Statement]:
    """Each with its message's metadata, and the catalog objects that it mentions."""
    metadata = {message.id: message.metadata for message in messages}
    vias = {message.id: message.via for message in messages}
    statements = list(statements)
    drafts = [planning.draft(said) for said in statements]
    mentioned = catalog.objects_in(thread.subject.agent, drafts) if drafts else []
    labels = [
        {"catalog_objects": names, "metadata": metadata.get(source) or thread.note_metadata}
        for names, source in zip(
            mentioned, (it.source_id or it.id for it in statements), strict=True
        )
    ]
    return [
        replace(
            said,
            details={**said.details, **more},
            via=vias.get(said.source_id or said.id, thread.via),
        )
        for said, more in zip(statements, labels, strict=True)
    ]


def overtaken(
    subject: Subject,
    transcript: Transcript,
    statements: Sequence[Statement],
    now: Sequence[Utterance],
) -> dict[UUID, str]:
    """The statements, by id, whose grounds changed while they were being read, each with why."""
    texts = {said.id: said.text for said in now if said.is_new}
    read = {said.id: said.text for said in transcript.utterances}
    was_cut = any(said.text != read.get(said.id, said.text) for said in now)
    named = {it.id: {it.repeats, *it.replaces, *it.conflicts_with} - {None} for it in statements}
    targets = subject.notes.filter(id__in=set().union(*named.values()), status=Note.Status.ACTIVE)
    shown = {(note.id, note.text) for note in transcript.notes}
    standing = {pair[0] for pair in targets.values_list("id", "text") if pair in shown}
    heard = set(terms(" ".join(said.text for said in now))) if was_cut else set()
    lost = set(terms(" ".join(read.values()))) - heard if was_cut else set()
    reasons = {}
    for said in statements:
        if said.source_id not in texts:
            reasons[said.id] = "already_known"
        elif said.quote not in texts[said.source_id] or lost.intersection(terms(said.text)):
            reasons[said.id] = "no_quote"
        elif not standing.issuperset(named[said.id]):
            reasons[said.id] = "target_changed"
    return reasons


def _private_terms(thread: Thread, messages: Sequence[Message]) -> set[str]:
    confided = thread.messages.filter(role=Message.Role.USER, confined=True).order_by("-position")
    texts = confided.values_list(Left("content", QUERY_BYTES), flat=True)[:_MOST_CONFINED_READ]
    since = (it.content for it in messages if it.role == Message.Role.USER and not it.confined)
    return set(terms(" ".join(texts))).difference(terms(" ".join([*since, *VAGUE_WORDS])))


def _with_what_is_known(transcript: Transcript, subject: Subject) -> Transcript:
    """The notes nearest to each new message however old, the latest, and the profile's values."""
    agent = subject.agent
    served = subject.notes.filter(Note.RULE.served(agent)).order_by("-said_at")
    latest = list(served.values_list("id", flat=True)[: _ALL_SHOWN + 1])
    nearest = {}
    if len(latest) > _ALL_SHOWN:
        # A move or a new job may be far from the old note in both words and meaning.
        single = list(served.filter(slot__in=planning.HAS_ONE).values_list("id", flat=True)[:3])
        news = [it for it in transcript.utterances if it.is_new and it.by_owner]
        for said in news[-_MOST_SEARCHES:]:
            query, embed = said.text[:QUERY_BYTES], agent.semantic_search
            alike = similar(subject.id, indexing.KIND, query, limit=_NEAREST, embed=embed)
            nearest[said.id] = (*(it.id for it in alike), *single)
    notes = served.filter(id__in=set(latest).union(*nearest.values()))
    values = subject.values.filter(FieldValue.RULE.served(agent))
    return replace(
        transcript,
        notes=tuple(KnownNote(it.id, it.text, it.kind, it.said_at) for it in notes.reverse()),
        nearest=nearest,
        values={it.name: readable(it.value) for it in values if it.value is not None},
        speaker=subject.speaker,
    )
