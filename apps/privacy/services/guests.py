"""Forgetting what a guest said in someone else's threads."""

from collections.abc import Collection
from uuid import UUID

from django.db import transaction
from django.db.models import QuerySet

from apps.conversations.models import Message
from apps.conversations.speakers import said_by
from apps.core.errors import Invalid, NotFound
from apps.privacy.models import Receipt
from apps.privacy.services.facts import Target
from apps.privacy.services.personal import PersonalErasure, lock_person
from apps.privacy.traces import message_named
from apps.workspaces.callers import Caller
from apps.workspaces.identities import Identity
from apps.workspaces.models import Subject

Role = Message.Role


@transaction.atomic
def forget_guests_messages(
    caller: Caller, host: Identity, messages: Collection[UUID], *, request: UUID
) -> Receipt | None:
    """They go whole, with the replies to them. No trail is followed: it leads to the host's own."""
    subject = lock_person(caller, host)
    spoken = Message.objects.filter(subject=subject, id__in=messages, by_owner=False)
    return _erase(caller, host, subject, spoken, request) if spoken.exists() else None


@transaction.atomic
def forget_guest(caller: Caller, host: Identity, name: str) -> Receipt:
    """For a guest who is known only by the name under which they spoke in this user's threads."""
    if not name.strip():
        raise Invalid("'name' may not be blank.", field="name")
    subject = lock_person(caller, host)
    spoken = said_by(Message.objects.filter(subject=subject), name)
    if not spoken.exists():
        raise NotFound("No guest of that name has spoken in this user's threads.")
    return _erase(caller, host, subject, spoken)


def _erase(
    caller: Caller,
    host: Identity,
    subject: Subject | None,
    spoken: QuerySet[Message],
    request: UUID | None = None,
) -> Receipt:
    ids = _with_replies(spoken)
    erasure = PersonalErasure(caller, host, subject, request=request)
    erasure.settles_requests = False
    going = Message.objects.filter(id__in=ids)
    named = going.exclude(external_id="").values_list("thread__name", "external_id")
    erasure.traces.texts += [message_named(*each) for each in named]  # for a history sent again
    erasure.delete(going, index_scope=subject.id if subject else None)
    return erasure.close(Receipt.Kind.WORDS, ids, **Target().as_json())


def _with_replies(spoken: QuerySet[Message]) -> list[UUID]:
    wanted, found, after = set(spoken.values_list("id", flat=True)), [], None
    around = Message.objects.filter(thread__in=spoken.values("thread")).exclude(role=Role.SYSTEM)
    for id_, role, thread in around.order_by("thread", "position").values_list(
        "id", "role", "thread"
    ):
        goes = id_ in wanted or (after == thread and role != Role.USER)
        after = thread if goes else None
        found += [id_] if goes else []
    return found
