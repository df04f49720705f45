"""Linking identities that are one person, and taking a link back."""

from django.db import transaction

from apps.audit import ledger
from apps.audit import services as audit
from apps.core.errors import Forbidden, NotFound, Refused
from apps.privacy import holds, locking
from apps.privacy.erasure import Erasure
from apps.privacy.services.joining import absorb
from apps.privacy.services.parting import part
from apps.workspaces import access, selectors
from apps.workspaces.callers import Ability, Caller
from apps.workspaces.identities import Identity
from apps.workspaces.models import Channel, LinkedIdentity, Standing, Subject
from apps.workspaces.services import ensure_subject, lock_subject
from apps.workspaces.services.subjects import store_pause

# Whoever has the browser, or any owner, speaks as one of these.
UNVOUCHED = (Channel.VISITOR, Channel.WIDGET, Channel.PREVIEW)


@transaction.atomic
def link(caller: Caller, who: Identity, also: Identity) -> Identity:
    """Give both one memory, and return ``who`` as they are now. Linking twice changes nothing."""
    _begin(caller, who, also)
    if who.subscriber != also.subscriber:
        raise Refused(
            "Both identities must belong to the same subscriber, or both to none.",
            code="across_subscribers",
            field="also",
        )
    for channel in {who.channel, also.channel}.intersection(UNVOUCHED):
        raise Refused(
            f"An identity on the {channel} channel cannot be linked, since nobody vouches for it.",
            code="not_linkable",
        )
    pair = [access.followed(each.as_named) for each in (who, also)]
    if pair[0].digest != pair[1].digest:
        locking.lock_subscribers(who.agent.subscribers.filter(external_id=who.subscriber))
        # A subscriber's own identity keeps the memory, since their login opens it.
        pair.sort(key=lambda each: each.standing != Standing.SUBSCRIBER)
        _join(caller, *(ensure_subject(caller, each) for each in pair))
    return access.followed(who.as_named)


@transaction.atomic
def unlink(caller: Caller, who: Identity, also: Identity) -> Identity:
    """Part ``also`` from the rest, which stay together. Returns ``who`` as they are now."""
    _begin(caller, who)
    named, leaving = who.as_named, also.as_named.digest
    known = access.find_subject(caller, named)
    subject = known and lock_subject(caller, known.id)
    if not subject or leaving == named.digest or leaving not in selectors.digests_of(subject):
        raise NotFound("These two identities are not linked.")
    links = subject.linked.order_by("id")
    going = links if leaving == subject.digest else links.filter(digest=leaving)
    first, *rest = [take_back(caller, subject, each) for each in going]
    for other in rest:
        _join(caller, first, other)
    return access.followed(named)


def take_back(caller: Caller, subject: Subject, link: LinkedIdentity) -> Subject:
    """The caller holds the subject's lock."""
    holds.end(Erasure(caller), holds.of(subject))  # a hold would bring back what both had
    ledger.record(ledger.Kind.UNLINKED, [link.id], agent=subject.agent)
    own = part(caller, subject, link)
    both = [subject.id, own.id]
    # As a deletion, so that no stored answer still shows one side the other's memory.
    audit.deleted(caller, "user.unlink", both, agent_id=subject.agent_id, subject_ids=both)
    return own


def _begin(caller: Caller, *people: Identity) -> None:
    caller.require(Ability.WRITE_MEMORY)
    for who in people:
        access.check_identity(caller, who)
    if caller.pin:
        raise Forbidden("A caller that is limited to one user may not link or unlink identities.")
    locking.in_order(caller)
    locking.one_person_at_a_time(people[0].agent)


def _join(caller: Caller, subject: Subject, other: Subject) -> None:
    holds.end(Erasure(caller), holds.of(subject) | holds.of(other))
    is_paused = selectors.is_paused(subject) or selectors.is_paused(other)
    absorb(caller, subject, other, other.id)
    kept = ("id", "agent", "channel", "external_id", "digest", "speaker")
    subject.linked.create(**{name: getattr(other, name) for name in kept})
    if is_paused:
        store_pause(subject.agent, selectors.digests_of(subject), True)
    both = [subject.id, other.id]
    audit.changed(caller, "user.link", both, agent_id=subject.agent_id, subject_ids=both)
