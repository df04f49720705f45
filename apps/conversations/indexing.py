from collections.abc import Iterable
from uuid import UUID

from apps.conversations.models import Message
from apps.index.services import Indexable
from apps.language.echo import without_echo

KIND = "message"
SPOKEN = (Message.Role.USER, Message.Role.ASSISTANT)


def indexable(message: Message) -> Indexable:
    return Indexable(
        id=message.id,
        kind=KIND,
        text=without_echo(message.content),
        at=message.at,
        group=message.thread_id,
        position=message.position,
        speaker=message.name,
        role=message.role,
        confined=message.confined or message.role not in SPOKEN,
    )


def texts_to_embed(ids: Iterable[UUID]) -> dict[UUID, str]:
    messages = Message.objects.filter(id__in=ids, subject__agent__semantic_search=True)
    return {id_: without_echo(content) for id_, content in messages.values_list("id", "content")}
