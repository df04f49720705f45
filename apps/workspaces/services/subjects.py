from typing import Any
from uuid import UUID

from django.contrib.auth.password_validation import validate_password
from django.core.validators import validate_email
from django.db import transaction

from apps.audit import services as audit
from apps.core.errors import Conflict
from apps.workspaces import access, selectors
from apps.workspaces.callers import Ability, Caller
from apps.workspaces.identities import Identity, check_external_id
from apps.workspaces.models import Agent, Login, Pause, Subject, Subscriber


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
    subjects = Subject.objects.select_for_update(no_key=True)
    subject, created = subjects.get_or_create(if_new, agent=who.agent, digest=who.digest)
    if created:
        audit.stored(
            caller, "user.create", [subject.id], agent_id=who.agent.id, subject_id=subject.id
        )
    subject.agent = who.agent
    return subject


def lock_subject(caller: Caller, subject_id: UUID) -> Subject:
    """Lock a subject until the caller's transaction ends. NotFound if they have been erased."""
    caller.require(Ability.WRITE_MEMORY)
    subjects = access.subjects(caller).select_related("agent__workspace")
    return access.one(subjects.select_for_update(of=["self"], no_key=True), id=subject_id)


def check_may_learn(who: Identity | Subject) -> None:
    if not who.agent.remembers:
        raise Conflict("Memory is off for this agent, so nothing is added.", code="memory_off")
    if selectors.is_paused(who):
        raise Conflict("This user has paused memory, so nothing is added.", code="paused")


@transaction.atomic
def set_paused(caller: Caller, who: Identity, paused: bool) -> None:
    caller.require(Ability.WRITE_MEMORY)
    subject = access.find_subject(caller, who)
    if subject:
        lock_subject(caller, subject.id)  # learning under way finishes first, or sees the pause
    if paused:
        Pause.objects.get_or_create(agent=who.agent, digest=who.digest)
    else:
        Pause.objects.filter(agent=who.agent, digest=who.digest).delete()
    event = "user.pause" if paused else "user.resume"
    audit.changed(caller, event, agent_id=who.agent.id, subject_id=subject.id if subject else None)


def ensure_subscriber(caller: Caller, who: Identity) -> Subscriber | None:
    if not who.subscriber:
        return None
    subscribers = Subscriber.objects.select_for_update(no_key=True)  # against their erasure
    subscriber, created = subscribers.get_or_create(agent=who.agent, external_id=who.subscriber)
    if created:
        audit.stored(caller, "subscriber.create", [subscriber.id], agent_id=who.agent.id)
    return subscriber


@transaction.atomic
def create_subscriber(
    caller: Caller,
    agent: Agent,
    *,
    external_id: str,
    name: str = "",
    email: str = "",
    password: str = "",
) -> Subscriber:
    """Register a subscriber, or complete one that a write made. An email gives them a login."""
    # Whoever sets the password could read the subscriber's memory with it.
    caller.require(Ability.ADMINISTER if email else Ability.MANAGE)
    access.check_agent(caller, agent)
    check_external_id(external_id, "subscriber")
    subscribers = Subscriber.objects.select_for_update(no_key=True)
    subscriber, _ = subscribers.get_or_create(agent=agent, external_id=external_id)
    subscriber.name, subscriber.registered = name or subscriber.name, True
    if email:
        if subscriber.login_id:
            raise Conflict("This subscriber already has a login.", field="email")
        subscriber.login = new_login(email, password)
    subscriber.clean_fields()
    subscriber.save()
    audit.stored(caller, "subscriber.register", [subscriber.id], agent_id=agent.id)
    return subscriber


def new_login(email: str, password: str) -> Login:
    validate_email(email)
    validate_password(password)
    if Login.objects.filter(email=email.lower()).exists():
        raise Conflict("A login with this email exists already.", field="email")
    return Login.objects.create_user(email, password)
