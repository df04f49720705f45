"""Tells a user's own messages from those of guests in their threads."""

from collections.abc import Sequence

from django.db.models import QuerySet

from apps.conversations.models import Message, Thread
from apps.workspaces.models import LinkedIdentity, Subject


def mark_owner(
    subject: Subject,
    link: LinkedIdentity | None,
    thread: Thread,
    messages: Sequence[Message],
    speaker: str = "",
) -> None:
    """Set ``by_owner``, and settle the user's name for all their threads. Hold the subject's lock.

    It is ``speaker``, or else the name beside their identity, or else the first that spoke.
    A linked identity has a name of its own.
    """
    owner = link or subject
    spoken = [it for it in messages if it.role == Message.Role.USER and not it.guest_digest]
    named = [it for it in spoken if it.name.strip()]
    name = speaker or next((it.name for it in reversed(named) if it.by_owner), owner.speaker)
    if named and not name:
        # An import can bring threads without the user's name.
        earlier = (
            subject.threads.filter(via=link.id if link else None)
            .exclude(owner_name="")
            .order_by("id")
        )
        name = earlier.values_list("owner_name", flat=True).first() or named[0].name
    if name != owner.speaker:
        owner.speaker = name
        owner.save(update_fields=["speaker"])
    thread.owner_name = name
    for message in spoken:
        message.by_owner = message.by_owner or not is_guest(name, message.name)


def mark_replies_to_guests(messages: Sequence[Message], guest: str) -> None:
    """A reply to a guest may repeat what they said, so it is erased with them.

    ``guest`` is the digest on the message before these.
    """
    for message in messages:
        if message.role == Message.Role.USER:
            guest = message.guest_digest
        elif message.role != Message.Role.SYSTEM:
            message.guest_digest = message.guest_digest or guest


def guest_of(message: Message) -> str:
    """What tells one guest's messages from another's: their identity, or else their name."""
    if message.by_owner or message.role != Message.Role.USER:
        return ""
    return message.guest_digest or " ".join(message.name.casefold().split())


def said_by(messages: QuerySet[Message], name: str) -> QuerySet[Message]:
    """What guests of this name said, whether or not they carried an identity."""
    spoken = messages.filter(role=Message.Role.USER, by_owner=False)
    names = spoken.order_by().values_list("name", flat=True).distinct()
    return spoken.filter(name__in=[it for it in names if it.strip() and not is_guest(name, it)])


def is_guest(speaker: str, name: str) -> bool:
    own, given = speaker.casefold().split(), name.casefold().split()
    return bool(own and given) and own != given
