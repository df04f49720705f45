from typing import Any
from uuid import UUID

from django.db import transaction

from apps.audit import ledger
from apps.audit import services as audit
from apps.core import statements
from apps.core.errors import Conflict
from apps.core.locks import lock_or_create
from apps.workspaces import access, selectors
from apps.workspaces.callers import Ability, Caller
from apps.workspaces.identities import Identity
from apps.workspaces.models import Agent, Pause, Subject
from apps.workspaces.services.subscribers import ensure_subscriber

_LOCK = f"""
    SELECT {statements.columns(Subject, "s")} FROM workspaces_subject s
    WHERE agent_id = %s AND digest = %s FOR NO KEY UPDATE
"""


def ensure_subject(caller: Caller, who: Identity) -> Subject:
    """The subject, made if new and locked until the caller's transaction ends."""
    caller.require(Ability.WRITE_MEMORY)
    access.check_identity(caller, who)
    if_new: dict[str, Any] = {
        "subscriber": lambda: ensure_subscriber(caller, who),
        "channel": who.channel,
        "external_id": who.user,
        "standing": who.standing,
    }
    subject: Subject
    if found := statements.run(_LOCK, [who.agent.id, who.digest]):
        subject, created = statements.instances(found[0], Subject)[0], False
    else:
        subjects = Subject.objects.all()
        subject, created = lock_or_create(subjects, if_new, agent=who.agent, digest=who.digest)
    if created or who.link:
        check_still_named(who)
    if created:
        audit.stored(
            caller, "user.create", [subject.id], agent_id=who.agent.id, subject_id=subject.id
        )
    subject.agent = who.agent
    return subject


def check_still_named(who: Identity) -> None:
    """Call it under the lock: a link may have been made or taken back since they were named."""
    now = access.followed(who.as_named)
    if (now.digest, now.via) != (who.digest, who.via):
        raise Conflict("This user has just been linked or unlinked. Try again.", code="relinked")


def lock_subject(caller: Caller, subject_id: UUID) -> Subject:
    """Lock a subject until the caller's transaction ends. NotFound if they have been erased."""
    caller.require(Ability.WRITE_MEMORY)
    return access.locked_subject(caller, subject_id)


def check_may_learn(who: Identity | Subject) -> None:
    if not who.agent.remembers:
        where = "this agent" if who.agent.workspace.memory_enabled else "the whole workspace"
        raise Conflict(f"Memory is off for {where}, so nothing is added.", code="memory_off")
    if selectors.is_paused(who):
        raise Conflict("This user has paused memory, so nothing is added.", code="paused")


@transaction.atomic
def set_paused(caller: Caller, who: Identity, paused: bool) -> None:
    caller.require(Ability.WRITE_MEMORY)
    subject = access.find_subject(caller, who)
    if subject:
        lock_subject(caller, subject.id)  # learning under way finishes first, or sees the pause
    store_pause(who.agent, selectors.digests_of(who), paused)
    event = "user.pause" if paused else "user.resume"
    audit.changed(caller, event, agent_id=who.agent.id, subject_id=subject.id if subject else None)


def store_pause(agent: Agent, digests: list[str], paused: bool) -> None:
    """Each identity has a pause of its own, which outlives a link as it does an erasure."""
    ledger.record(ledger.Kind.PAUSE, agent=agent, details={"digests": digests, "paused": paused})
    if paused:
        pauses = [Pause(agent=agent, digest=digest) for digest in digests]
        Pause.objects.bulk_create(pauses, ignore_conflicts=True)
    else:
        Pause.objects.filter(agent=agent, digest__in=digests).delete()
