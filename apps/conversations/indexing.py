"""A message is indexed by keyword as it is stored. What takes a model follows in its job."""

from collections.abc import Iterable, Mapping, Sequence
from uuid import UUID

from django.db import transaction

from apps.conversations.models import Message
from apps.index import embedding, upkeep
from apps.index import services as index
from apps.index.models import Entry
from apps.index.ranking.analysis import gist
from apps.language.content import content_terms
from apps.language.echo import without_echo
from apps.language.marks import FORGOTTEN
from apps.language.outline import Outline
from apps.workspaces.models import Subject

KIND = "message"
SPOKEN = (Message.Role.USER, Message.Role.ASSISTANT)


def indexable(message: Message, text: str | None = None) -> index.Indexable:
    """``text`` is its content without echoes, if that is at hand."""
    return index.Indexable(
        id=message.id,
        kind=KIND,
        text=without_echo(message.content) if text is None else text,
        at=message.local_at,
        group=message.thread_id,
        position=message.position,
        speaker=message.name,
        role=message.role,
        metadata=message.metadata,
        confined=message.confined or message.role not in SPOKEN,
    )


def finish(
    subject: Subject, messages: Sequence[Message], stored: Mapping[UUID, upkeep.Stored]
) -> None:
    """Give messages their vectors, and mark their sensitive sentences.

    It is slow, so hold no lock. ``stored`` must have been read no later than the messages.
    """
    agent = subject.agent
    if missing := [it.id for it in messages if it.id not in stored]:
        messages = [it for it in messages if it.id in stored]
        late, stored_late = _index_late(subject, missing)
        messages, stored = [*messages, *late], {**stored, **stored_late}
    texts = {it: without_echo(it.content) for it in messages if it.role in SPOKEN}
    model = embedding.model() if agent.semantic_search else None
    lacking = [it for it in texts if model and stored[it.id].model != model.tag]
    gists = [gist(texts[it], it.role) for it in lacking]
    embedded = index.make_vectors(gists, [True] * len(gists)) if gists else None
    vectors = dict(zip(lacking, embedded[0], strict=True)) if embedded else {}
    made: list[upkeep.Made] = []
    for message, text in texts.items():
        entry, marked = stored[message.id], None
        if not (agent.sensitive_topics or message.confined):
            outline = Outline.unpacked(text, entry.outline) or Outline.of(text)
            if not outline.is_examined:
                marked = bytes(outline.examined(by_user=message.role == Message.Role.USER))
        if (vector := vectors.get(message)) or marked:
            tag = embedded[1] if embedded and vector else None
            made.append((entry.pk, entry.version, vector, tag, marked))
    upkeep.complete(subject.id, made)


def stored_of(subject_id: UUID, ids: Iterable[UUID]) -> dict[UUID, upkeep.Stored]:
    entries = Entry.objects.filter(scope_id=subject_id, item_id__in=ids)
    rows = entries.values_list("item_id", "id", "version", "model", "outline")
    return {item: upkeep.Stored(pk, at, model, bytes(kept)) for item, pk, at, model, kept in rows}


def _index_late(
    subject: Subject, ids: Sequence[UUID]
) -> tuple[list[Message], dict[UUID, upkeep.Stored]]:
    """For those of a very large call, and those that were waiting when 0.1.0 was upgraded."""
    wanted = subject.messages.filter(id__in=ids)
    read = {it.id: it for it in wanted.all() if not _is_blank(it.content)}
    prepared = index.prepare(map(indexable, read.values()), embed=False)
    with transaction.atomic():
        if not Subject.objects.select_for_update(no_key=True).filter(id=subject.id).exists():
            return [], {}
        now = [it for it in wanted.all() if it.id in read and not _is_blank(it.content)]
        cut = [it for it in now if it.content != read[it.id].content]  # by an erasure, meanwhile
        prepared += index.prepare(map(indexable, cut), embed=False)
        left = {message.id for message in now}
        index.put(subject.id, (it for it in prepared if it.item.id in left))
        return now, stored_of(subject.id, left)


def _is_blank(text: str) -> bool:
    return FORGOTTEN in text and not content_terms(text.replace(FORGOTTEN, " "))


def outline_of(
    subject_id: UUID, message_id: UUID, role: str, content: str, stored: bytes, *, examined: bool
) -> Outline:
    """The outline of a message without its echoes. What has to be worked out now is kept."""
    outline = Outline.unpacked(content, stored) or Outline.unpacked(without_echo(content), stored)
    if outline and (outline.is_examined or not examined):
        return outline
    outline = outline or Outline.of(without_echo(content))
    if examined:
        outline = outline.examined(by_user=role == Message.Role.USER)
    index.replace_outline(subject_id, message_id, stored, bytes(outline))
    return outline


def texts_to_embed(ids: Iterable[UUID]) -> dict[UUID, str]:
    messages = Message.objects.filter(
        id__in=ids, role__in=SPOKEN, subject__agent__semantic_search=True
    )
    return {
        message_id: gist(without_echo(content), role)
        for message_id, role, content in messages.values_list("id", "role", "content")
    }
