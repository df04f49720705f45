"""Forgetting a thread, a person, or a subscriber with their visitors."""

from collections.abc import Collection
from uuid import UUID

from django.db import transaction
from django.db.models import Q, QuerySet
from django.dispatch import Signal

from apps.audit import ledger
from apps.conversations import unrecorded
from apps.conversations.models import Message, Thread
from apps.core import idempotency
from apps.core.registry import Owner
from apps.privacy import binning, holds, locking
from apps.privacy.erasure import Erasure, batches
from apps.privacy.models import Hold, Receipt
from apps.privacy.services import notes, profiles
from apps.privacy.services.personal import PersonalErasure, Repeat, lock_person
from apps.privacy.traces import thread_named
from apps.workspaces import access, selectors
from apps.workspaces.callers import Ability, Caller
from apps.workspaces.identities import Identity
from apps.workspaces.models import (
    Agent,
    ApiKey,
    Channel,
    LinkedIdentity,
    Login,
    Subject,
    Subscriber,
)
from apps.workspaces.services import grants, lock_subject

people_erased = Signal()  # sent in the erasure's transaction, with an agent and digests


@transaction.atomic
def forget_subject(
    caller: Caller,
    who: Identity,
    *,
    thread: str | None = None,
    request: UUID | None = None,
    repeat: Repeat | None = None,
) -> Receipt:
    """Erase a person, known or not, with what they said as a guest. Their pause stays.

    ``thread`` names the thread whose turn in progress asked for this; ``request`` is the stored
    message that did. What is still to come of that turn is then not recorded.
    """
    caller.require(Ability.WRITE_MEMORY)
    access.check_identity(caller, who)
    subscriber = who.agent.subscribers.filter(external_id=who.subscriber)
    hosts = _hosts(who.agent, selectors.digests_of(who))
    if who.subscriber or hosts:
        locking.in_order(caller)
        locking.one_person_at_a_time(who.agent)
        locking.lock_subscribers(subscriber)
    _lock_subjects(who.agent, [who.digest], hosts)
    subject = lock_person(caller, who)
    if not repeat:
        unrecorded.skip_turn(who, thread=thread, request=request)
    erasure = PersonalErasure(caller, who, subject, request=request, repeat=repeat, whole=True)
    erase_traces(erasure, who.agent, selectors.digests_of(who))
    theirs = who.agent.subjects.filter(digest=who.digest)
    if subject and not erasure.can_be_undone and binning.is_large(theirs):
        binning.put_in_bin(erasure, who.agent.subjects.filter(id=subject.id))
    else:
        erasure.delete_owners(Owner.SUBJECT, [subject.id] if subject else [])
    if who.subscriber:
        delete_unused(erasure, subscriber)
    return erasure.close(Receipt.Kind.USER)


@transaction.atomic
def forget_thread(
    caller: Caller, thread: Thread, *, request: UUID | None = None, repeat: Repeat | None = None
) -> Receipt:
    """Erase a thread with its attachments, and what was learned nowhere else.

    ``request`` is the stored message that asked for this, as for ``forget_subject``.
    """
    subject = lock_subject(caller, thread.subject_id)
    thread, who = access.one(subject.threads.all(), id=thread.id), Identity.of(subject)
    if not repeat:
        unrecorded.skip_turn(who, request=request)
    erasure = PersonalErasure(caller, who, subject, request=request, repeat=repeat)
    erasure.traces.texts.append(thread_named(thread))
    profiles.delete_learned_in(erasure, subject, thread)
    notes.delete_learned_in(erasure, subject, thread)
    erasure.delete(subject.threads.filter(id=thread.id), index_scope=subject.id)
    return erasure.close(Receipt.Kind.THREAD, [thread.id])


@transaction.atomic
def forget_subscriber(caller: Caller, subscriber: Subscriber) -> Receipt:
    """Erase a subscriber and their visitors. An owner may, without being able to read them."""
    agent = subscriber.agent
    subscriber = access.one(selectors.subscribers(caller, agent), id=subscriber.id)
    row = Subscriber.objects.filter(id=subscriber.id)
    locking.in_order(caller)
    locking.lock_subscribers(row)
    access.one(row)
    own = Identity.named(agent, subscriber.external_id, Channel.WEB).digest
    digests = [own, *subscriber.subjects.values_list("digest", flat=True)]
    linked = LinkedIdentity.objects.filter(subject__subscriber=subscriber)
    digests += linked.values_list("digest", flat=True)
    _lock_subjects(agent, digests, _hosts(agent, digests))
    erasure = Erasure(caller)
    holds.end(erasure, Hold.objects.filter(agent=agent, subscriber_digest=own))
    theirs = [subscriber.id, *subscriber.subjects.values_list("id", flat=True)]
    ledger.record(ledger.Kind.SUBSCRIBER, theirs, agent=agent, digest=own)
    erase_traces(erasure, agent, digests)
    delete_subjects(erasure, subscriber.subjects.all())
    access.one(row.select_for_update())  # no key can be made for them from here on
    erasure.delete(row)
    delete_unused_logins(erasure, [subscriber.login_id])
    return erasure.receipt(Receipt.Kind.SUBSCRIBER, [subscriber.id], agent_id=agent.id)


def delete_subjects(erasure: Erasure, subjects: QuerySet[Subject]) -> None:
    if binning.is_large(subjects):
        binning.put_in_bin(erasure, subjects)
    for ids in batches(subjects.select_for_update(of=["self"])):
        erasure.delete_owners(Owner.SUBJECT, ids)


def delete_unused(erasure: Erasure, subscribers: QuerySet[Subscriber]) -> None:
    """A subscriber that only a write made is nothing but an external id, once it has no one."""
    # Whoever else holds one is giving it someone, and may be waiting for a subject of ours.
    free = subscribers.filter(registered=False).select_for_update(skip_locked=True)
    ids = list(free.values_list("id", flat=True))
    erasure.delete(Subscriber.objects.filter(id__in=ids, subjects=None, keys=None))


def delete_unused_logins(erasure: Erasure, ids: Collection[UUID | None]) -> None:
    unused = selectors.unused_logins()
    _, deleted = unused.filter(id__in=[id_ for id_ in ids if id_]).delete()
    erasure.counts["logins"] += deleted.get(Login._meta.label, 0)


def _guest_messages(agent: Agent, digests: Collection[str]) -> QuerySet[Message]:
    messages = Message.objects.filter(subject__agent=agent).exclude(guest_digest="")
    return messages.filter(guest_digest__in=digests)


def _hosts(agent: Agent, digests: Collection[str]) -> set[UUID]:
    """Those in whose threads these people spoke."""
    return set(_guest_messages(agent, digests).values_list("subject_id", flat=True).distinct())


def _lock_subjects(agent: Agent, digests: Collection[str], hosts: set[UUID]) -> None:
    subjects = agent.subjects.filter(Q(digest__in=digests) | Q(id__in=hosts)).order_by("id")
    list(subjects.select_for_update().values_list("id"))


def erase_traces(erasure: Erasure, agent: Agent, digests: Collection[str]) -> None:
    """What names these people outside their own stores."""
    spoken = _guest_messages(agent, digests)
    for host in _hosts(agent, digests):
        _lock_subjects(agent, (), {host})  # one may be new, and a subject comes before its index
        erasure.delete(spoken.filter(subject_id=host), index_scope=host)
    keys = ApiKey.objects.filter(agent=agent, pinned_digest__in=digests)
    idempotency.scrub(keys.values_list("id", flat=True))
    keys.update(pinned_user="")
    grants.end(keys)
    people_erased.send(None, agent=agent, digests=digests)
