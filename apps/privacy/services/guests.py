"""Forgetting what a guest said in someone else's threads."""

from collections.abc import Collection
from uuid import UUID

from django.db import transaction
from django.db.models import QuerySet

from apps.conversations.models import Message
from apps.privacy.models import Receipt
from apps.privacy.services.facts import Target
from apps.privacy.services.personal import PersonalErasure, lock_person
from apps.workspaces.callers import Caller
from apps.workspaces.identities import Identity


@transaction.atomic
def forget_guests_messages(
    caller: Caller, host: Identity, messages: Collection[UUID], *, request: UUID
) -> Receipt | None:
    """They go whole, with the replies to them. No trail is followed: it leads to the host's own."""
    subject = lock_person(caller, host)
    if subject is None or not (
        ids := _with_replies(subject.messages.exclude(guest_digest=""), messages)
    ):
        return None
    erasure = PersonalErasure(caller, host, subject, request=request)
    erasure.settles_requests = False
    erasure.delete(subject.messages.filter(id__in=ids), index_scope=subject.id)
    return erasure.close(Receipt.Kind.WORDS, ids, **Target().as_json())


def _with_replies(of_guests: QuerySet[Message], wanted: Collection[UUID]) -> list[UUID]:
    found, goes = [], False
    for id_, role in of_guests.order_by("thread_id", "position").values_list("id", "role"):
        if goes := id_ in wanted or (goes and role != Message.Role.USER):
            found.append(id_)
    return found
