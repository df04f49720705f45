"""Where some words stand in a person's memory, whether or not they may be served from there."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any
from uuid import UUID

from django.db.models import Q

from apps.conversations import indexing as message_index
from apps.conversations.models import Message
from apps.index.ranking.analysis import is_foreign
from apps.index.ranking.ranker import Style
from apps.index.search import Searcher, Target
from apps.index.selectors import stamps
from apps.language.terms import stem, words
from apps.memories import indexing as note_index
from apps.memories.models import Note
from apps.recall import highlights
from apps.schemas.fields import readable
from apps.schemas.models import FieldValue
from apps.workspaces.models import Subject

CANDIDATES = 30
ROWS_READ = 200
# Relevance at which a text may be the same statement in other words, and at which it is related.
# A translation scores lower than a rewording, so for one in another language the second will do.
CLOSE, RELATED = 0.5, 0.25

Memory = Note | FieldValue


@dataclass(frozen=True)
class Sighting:
    is_exact: bool  # each of the words is there, as a whole word; or else it is near in meaning
    messages: list[Message]  # the likeliest first
    kept: list[Memory]  # what holds the words, or was learned from them
    related: Message | Note | None = None  # when there is nothing closer


def text_of(row: Memory | Message) -> str:
    if isinstance(row, Message):
        return row.content
    return row.text if isinstance(row, Note) else f"{row.name}: {readable(row.value)}"


def holds(text: str, about: str) -> bool:
    wanted = highlights.stems_of(about)
    return bool(wanted) and wanted.issubset(map(stem, words(text)))


def sight(subject: Subject, about: str) -> Sighting:
    near_notes, near_messages = _ranked(subject, about)
    # The index has no retired notes, no small words, and nothing that a tool or a prompt said.
    unindexed = Q(text__icontains=about) | Q(status=Note.Status.RETIRED)
    notes = [*subject.notes.filter(id__in=near_notes), *_latest(subject.notes.filter(unindexed))]
    messages = [*subject.messages.filter(id__in=near_messages)]
    messages += _latest(subject.messages.filter(content__icontains=about))
    values = subject.values.exclude(value__isnull=True)

    said = list({each.id: each for each in messages if holds(each.content, about)}.values())
    said.sort(key=lambda each: (each.by_owner, each.at), reverse=True)
    kept = [row for row in (*notes, *values) if holds(text_of(row), about)]
    for message in said[:CANDIDATES]:
        learned = _learned_from(message)
        if holds(" ".join(quote for _, quote in learned), about):
            quoting = [it for it in learned if highlights.by_words(it[1], about).marks]
            kept += [row for row, _ in quoting]
    if said or kept:
        return Sighting(True, said, kept)

    scores = near_notes | near_messages
    own: list[Note | Message] = [*notes, *(message for message in messages if message.by_owner)]
    near = [row for row in own if scores.get(row.id, 0) >= RELATED]
    nearest = max(near, key=lambda row: scores[row.id], default=None)
    if not (nearest and (scores[nearest.id] >= CLOSE or is_foreign(words(text_of(nearest))))):
        return Sighting(False, [], [], nearest)
    if isinstance(nearest, Note):
        return Sighting(False, [], [nearest])
    part = highlights.highlight(nearest.content, about, semantic=subject.agent.semantic_search)
    learned = _learned_from(nearest)
    quoted = [row for row, quote in learned if part.marked in quote or quote in part.marked]
    return Sighting(False, [nearest], quoted)


def _ranked(subject: Subject, about: str) -> tuple[dict[UUID, float], dict[UUID, float]]:
    """Scores by id, of notes and of messages, with none left out for its state or its age."""
    searcher = Searcher(about, stamps([subject.id]), subject.agent.semantic_search, explain=True)
    confined = subject.messages.filter(confined=True).values_list("thread", flat=True).distinct()
    of_messages = Target(
        subject.id, message_index.KIND, Style.CONVERSATION, CANDIDATES, own_groups=list(confined)
    )
    of_notes = Target(subject.id, note_index.KIND, Style.STATEMENTS, CANDIDATES, historical=True)
    messages, notes = (
        {hit.id: hit.why["relevance"] for hit in searcher.find(target)}
        for target in (of_messages, of_notes)
    )
    return notes, messages


def _learned_from(message: Message) -> list[tuple[Memory, str]]:
    """With the words that each came from."""
    notes = message.evidence.select_related("note")
    changes = message.field_changes.select_related("value")
    standing = [it for it in changes if it.new is not None and it.new == it.value.value]
    return [*((it.note, it.quote) for it in notes), *((it.value, it.quote) for it in standing)]


def _latest(rows: Any) -> Iterable[Any]:
    return list(rows.order_by("-id")[:ROWS_READ])
