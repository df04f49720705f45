"""Turns rows into what a reader is shown, and its findings into a plan for stored memory."""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from itertools import accumulate
from typing import Any, NamedTuple, cast
from uuid import UUID

from django.db.models.functions import Left
from django.utils import timezone

from apps.conversations.models import Feedback, Message, Thread
from apps.core import statements as sql
from apps.core.limits import QUERY_BYTES
from apps.index.selectors import similar
from apps.index.upkeep import Stored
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
from apps.schemas.models import FieldValue, Schema
from apps.schemas.selectors import schema_of
from apps.workspaces.models import Agent, Subject, Workspace
from apps.workspaces.selectors import IS_PAUSED, is_paused, person_of

EARLIER_MESSAGES = 20
_MOST_CONFINED_READ = 200
_ALL_SHOWN = 12  # notes; of more, a language model sees those that bear on the turn
_NEAREST = 6
_MOST_SEARCHES = 50
_MOST_READ = 1000  # characters

_WITH_THREAD: dict[str, Any] = {"t": Thread, "s": Subject, "a": Agent, "w": Workspace, "c": Schema}
_THREAD = f"""
    SELECT {", ".join(sql.columns(model, alias) for alias, model in _WITH_THREAD.items())}
    FROM conversations_thread t
    JOIN workspaces_subject s ON s.id = t.subject_id
    JOIN workspaces_agent a ON a.id = s.agent_id
    JOIN workspaces_workspace w ON w.id = a.workspace_id
    LEFT JOIN LATERAL (
        SELECT * FROM schemas_schema WHERE agent_id = a.id ORDER BY version DESC LIMIT 1
    ) c ON true
    WHERE t.id = %s
"""
# A message and its index entry are read in one snapshot, so the entry's version is of this text.
_NEXT_WINDOW = f"""
    WITH first AS MATERIALIZED (
        SELECT min(position) AS position FROM conversations_message
        WHERE thread_id = %(thread)s AND processed_at IS NULL
        AND position >= %(start)s AND position < %(end)s
    )
    SELECT {sql.columns(Message, "m")}, e.*, (TABLE first)
    FROM conversations_message m LEFT JOIN LATERAL (
        SELECT id, version, model, outline FROM index_entry
        WHERE scope_id = %(subject)s AND item_id = m.id AND m.processed_at IS NULL LIMIT 1
    ) e ON true
    WHERE m.thread_id = %(thread)s AND m.position >= (TABLE first) - {EARLIER_MESSAGES}
    AND m.position < least((TABLE first) + %(size)s, %(end)s)
    ORDER BY m.position
"""
_WITH_LEAD_IN = f"""
    SELECT {sql.columns(Message, "m")} FROM conversations_message m WHERE thread_id = %(thread)s
    AND position BETWEEN %(first)s::integer - {EARLIER_MESSAGES} AND %(last)s ORDER BY position
"""
_MARK_PROCESSED = f"""
    WITH marked AS (
        UPDATE conversations_message SET processed_at = %(now)s WHERE thread_id = %(thread)s
        AND position BETWEEN %(first)s AND %(last)s AND processed_at IS NULL
    )
    SELECT m.*, {IS_PAUSED} FROM ({_WITH_LEAD_IN}) m ORDER BY position
"""


class Window(NamedTuple):
    messages: list[Message]  # the batch, after those that led up to it
    batch: list[Message]
    stored: dict[UUID, Stored]  # what the index has of the batch
    end: int

    def shortened(self, characters: int) -> "Window":
        """The models read only so much of a message, so a long one counts as that much."""
        sizes = accumulate(min(len(it.content), _MOST_READ) for it in self.batch)
        count = 1 + sum(size < characters for size in sizes)
        if count >= len(self.batch):
            return self
        end = self.batch[count].position
        messages = [it for it in self.messages if it.position < end]
        return Window(messages, self.batch[:count], self.stored, end)


def load_thread(thread_id: UUID | str) -> Thread | None:
    return load_with_schema(thread_id)[0]


def load_with_schema(thread_id: UUID | str) -> tuple[Thread | None, Schema]:
    for row in sql.run(_THREAD, [UUID(str(thread_id))]):
        thread, subject, agent, workspace, schema = sql.instances(row, *_WITH_THREAD.values())
        thread.subject, subject.agent, agent.workspace = subject, agent, workspace
        return thread, schema or Schema(agent=agent, version=0)
    return None, Schema(version=0)


def hindrance(thread: Thread, paused: bool | None = None) -> str:
    """Why nothing may be learned from the thread just now, if anything.

    A pause is looked up unless ``paused`` tells.
    """
    if thread.throwaway:
        return "throwaway"
    if not thread.subject.agent.remembers:
        return "memory_off"
    return "paused" if (is_paused(thread.subject) if paused is None else paused) else ""


def next_window(thread: Thread, start: int, end: int, size: int) -> Window | None:
    """From the first message in this span that has not been learned from, if there is one."""
    values = {"thread": thread.id, "subject": thread.subject_id, "size": size}
    rows = sql.run(_NEXT_WINDOW, {**values, "start": start, "end": end})
    messages = _messages(thread, rows)
    batch = [it for it in messages if it.position >= rows[0][-1] and not it.processed_at]
    stored = {it.id: Stored(*row[-5:-1]) for it, row in zip(messages, rows, strict=True) if row[-5]}
    return Window(messages, batch, stored, min(rows[0][-1] + size, end)) if rows else None


def with_lead_in(thread: Thread, batch: Sequence[Message]) -> list[Message]:
    """The messages as they stand now, after those that led up to them."""
    return _messages(thread, sql.run(_WITH_LEAD_IN, _span(thread, batch)))


def mark_processed(thread: Thread, batch: Sequence[Message]) -> tuple[list[Message], bool]:
    """Gives them ``with_lead_in`` as they stood before, and whether their user has paused."""
    values = _span(thread, batch) | person_of(thread.subject) | {"now": timezone.now()}
    rows = sql.run(_MARK_PROCESSED, values)
    return _messages(thread, rows), any(row[-1] for row in rows)


def _span(thread: Thread, batch: Sequence[Message]) -> dict[str, Any]:
    return {"thread": thread.id, "first": batch[0].position, "last": batch[-1].position}


def _messages(thread: Thread, rows: Iterable[Sequence[Any]]) -> list[Message]:
    messages = [sql.instances(row, Message)[0] for row in rows]
    for message in messages:
        message.thread = thread
    return messages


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


def transcript_for(
    reader: Reader, subject: Subject, said: Sequence[Utterance], schema: Schema | None = None
) -> Transcript:
    agent = subject.agent
    transcript = Transcript(
        tuple(said),
        fields=tuple(fields.for_reader((schema or schema_of(agent)).by_name.values())),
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
    shown, standing = {(note.id, note.text) for note in transcript.notes}, set()
    if ids := [it for each in named.values() for it in each if it]:
        targets = subject.notes.filter(id__in=ids, status=Note.Status.ACTIVE)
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
