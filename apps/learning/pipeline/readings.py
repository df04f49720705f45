"""Turns rows into what an extractor is shown."""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from typing import Any, cast

from django.contrib.postgres.aggregates import ArrayAgg
from django.db.models import Q, QuerySet
from django.db.models.functions import Coalesce, Left

from apps.conversations.models import Feedback, Message, Thread
from apps.core.limits import QUERY_BYTES
from apps.index.selectors import similar
from apps.language.lexicon import VAGUE_WORDS
from apps.language.sentences import sentence_spans
from apps.language.terms import terms
from apps.learning.proposals import FieldSpec, KnownNote, Utterance
from apps.memories import indexing
from apps.memories.models import Note
from apps.memories.selectors import servable_notes
from apps.schemas.selectors import stored_profile
from apps.workspaces import access
from apps.workspaces.models import Subject

MOST_NOTES_SHOWN = 200
EARLIER_MESSAGES = 20
_MOST_CONFINED_READ = 200


def load_thread(thread_id: str) -> Thread | None:
    return Thread.objects.select_related("subject__agent__workspace").filter(id=thread_id).first()


def current(subject: Subject, thread: Thread) -> Thread:
    """The thread as it stands under its subject's lock. NotFound if it has been erased."""
    return access.one(subject.threads.all(), id=thread.id)


def hindrance(thread: Thread, *, paused: bool) -> str:
    """Why nothing may be learned from the thread just now, if anything."""
    if thread.throwaway:
        return "throwaway"
    if not thread.subject.agent.remembers:
        return "memory_off"
    return "paused" if paused else ""


def with_lead_in(thread: Thread, batch: Sequence[Message]) -> QuerySet[Message]:
    """The messages as they stand now, after those that led up to them."""
    span = (max(0, batch[0].position - EARLIER_MESSAGES), batch[-1].position)
    return thread.messages.filter(position__range=span).order_by("position")


def utterance(message: Message, *, is_new: bool = True) -> Utterance:
    return Utterance(
        id=message.id,
        role=cast(Any, message.role),
        text=message.content,
        at=message.at,
        by_owner=message.by_owner,
        is_new=is_new,
        name=message.name,
        from_mcp=message.from_mcp,
        tool_failed=message.tool_failed,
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


def _private_terms(thread: Thread, messages: Sequence[Message]) -> set[str]:
    confided = thread.messages.filter(role=Message.Role.USER, confined=True).order_by("-position")
    texts = confided.values_list(Left("content", QUERY_BYTES), flat=True)[:_MOST_CONFINED_READ]
    since = (it.content for it in messages if it.role == Message.Role.USER and not it.confined)
    return set(terms(" ".join(texts))).difference(terms(" ".join([*since, *VAGUE_WORDS])))


def comment(feedback: Feedback) -> Utterance:
    is_down = feedback.rating == Feedback.Rating.DOWN
    return Utterance(
        feedback.id, "feedback", feedback.comment, feedback.created_at, True, thumbs_down=is_down
    )


def fields_of(subject: Subject) -> tuple[FieldSpec, ...]:
    profile = stored_profile(subject)
    values = {value.field.name: value.value for value in profile.values}
    return tuple(
        FieldSpec(name, cast(Any, it.type), it.description, tuple(it.choices), values.get(name))
        for name, it in profile.schema.by_name.items()
    )


def with_sources(notes: QuerySet[Note]) -> QuerySet[Note]:
    """Each with the ids of what it quotes."""
    quoted = Coalesce("evidence__message_id", "evidence__feedback_id")
    is_traceable = Q(evidence__message__isnull=False) | Q(evidence__feedback__isnull=False)
    return notes.annotate(
        source_ids=ArrayAgg(quoted, filter=is_traceable, default=[]),
    ).order_by("said_at", "id")


def notes_to_show(subject: Subject, utterances: Sequence[Utterance]) -> list[Note]:
    """The notes in force. Of very many, the latest and those most like what was said."""
    current = servable_notes(subject)
    latest = list(current.order_by("-id").values_list("id", flat=True)[: MOST_NOTES_SHOWN + 1])
    if len(latest) > MOST_NOTES_SHOWN:
        said = " ".join(it.text for it in utterances if it.is_new and it.by_owner)
        half = MOST_NOTES_SHOWN // 2
        alike = similar(subject.id, indexing.KIND, said[-QUERY_BYTES:], limit=half, embed=False)
        latest = [*latest[:half], *(it.id for it in alike)]
    return list(with_sources(current.filter(id__in=latest))) if latest else []


def known(notes: Iterable[Note]) -> tuple[KnownNote, ...]:
    return tuple(
        KnownNote(
            id=note.id,
            text=note.text,
            kind=note.kind,
            said_at=note.said_at,
            slot=note.slot,
            value=note.value,
            entities=tuple(note.entities),
            source_ids=tuple(getattr(note, "source_ids", ())),
        )
        for note in notes
    )
