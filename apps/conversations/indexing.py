"""A message is indexed by keyword as it is stored. What takes a model follows in its job."""

from collections.abc import Iterable, Sequence
from uuid import UUID

from django.db import transaction

from apps.conversations.models import Message
from apps.index import services as index
from apps.index import upkeep
from apps.index.models import Entry
from apps.index.ranking.analysis import gist
from apps.language.echo import without_echo
from apps.language.marks import FORGOTTEN
from apps.language.outline import Outline
from apps.workspaces.models import Subject

KIND = "message"
SPOKEN = (Message.Role.USER, Message.Role.ASSISTANT)


def indexable(message: Message) -> index.Indexable:
    return index.Indexable(
        id=message.id,
        kind=KIND,
        text=without_echo(message.content),
        at=message.local_at,
        group=message.thread_id,
        position=message.position,
        speaker=message.name,
        role=message.role,
        metadata=message.metadata,
        confined=message.confined or message.role not in SPOKEN,
    )


def finish(subject: Subject, messages: Sequence[Message]) -> None:
    """Give messages their vectors, and mark their sensitive sentences.

    It is slow, so hold no lock. An entry that is rewritten or erased meanwhile is left alone.
    """
    spoken = [message for message in messages if message.role in SPOKEN]
    ids = [message.id for message in spoken]
    entries = Entry.objects.filter(scope_id=subject.id, item_id__in=ids)
    outlines = dict(entries.values_list("item_id", "outline"))
    if missing := [each for each in ids if each not in outlines]:
        _index_late(subject, missing)
    if subject.agent.semantic_search:
        upkeep.fill_vectors_of(subject.id, ids)
    if not subject.agent.sensitive_topics:
        for message in spoken:
            if message.id in outlines and not message.confined:
                stored = bytes(outlines[message.id])
                outline_of(
                    subject.id, message.id, message.role, message.content, stored, examined=True
                )


@transaction.atomic
def _index_late(subject: Subject, ids: Sequence[UUID]) -> None:
    """For messages that were still waiting for their job when version 0.1.0 was upgraded."""
    if Subject.objects.select_for_update().filter(id=subject.id).values_list("id").first():
        whole = subject.messages.filter(id__in=ids).exclude(content__contains=FORGOTTEN)
        index.put(subject.id, index.prepare(map(indexable, whole), embed=False))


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
