from typing import Any

from django.db import transaction

from apps.audit import services as audit
from apps.core.errors import Conflict, Invalid
from apps.core.locks import lock_or_create
from apps.workspaces import access
from apps.workspaces.callers import Ability, Caller
from apps.workspaces.identities import Identity, check_external_id
from apps.workspaces.models import Agent, Standing, Subscriber
from apps.workspaces.services.passwords import new_login


def ensure_subscriber(caller: Caller, who: Identity) -> Subscriber | None:
    if not who.subscriber:
        return None
    subscriber, created = _locked(who.agent, who.subscriber)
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
    """Register a new subscriber, or one that a write made. An email gives a new one a login."""
    caller.require(Ability.ADMINISTER if email else Ability.MANAGE)
    access.check_agent(caller, agent)
    check_external_id(external_id, "subscriber")
    if bool(email) != bool(password):
        missing = "password" if email else "email"
        raise Invalid("A login needs both an email address and a password.", field=missing)
    subscriber, is_new = _locked(agent, external_id)
    if subscriber.registered or (email and not is_new):
        raise Conflict(
            "A subscriber with this id exists. Renaming them and giving them a login are steps "
            "of their own.",
            code="subscriber_exists",
            field="external_id",
        )
    subscriber.name, subscriber.registered = name, True
    subscriber.clean_fields()
    subscriber.save()
    audit.stored(caller, "subscriber.register", [subscriber.id], agent_id=agent.id)
    return give_login(caller, subscriber, email=email, password=password) if email else subscriber


@transaction.atomic
def rename_subscriber(caller: Caller, subscriber: Subscriber, *, name: str) -> Subscriber:
    subscriber = _managed(caller, subscriber)
    subscriber.name = name
    subscriber.clean_fields()
    subscriber.save(update_fields=["name"])
    audit.changed(caller, "subscriber.rename", [subscriber.id], agent_id=subscriber.agent_id)
    return subscriber


@transaction.atomic
def give_login(caller: Caller, subscriber: Subscriber, *, email: str, password: str) -> Subscriber:
    # Whoever sets the password could read the subscriber's memory with it.
    caller.require(Ability.ADMINISTER)
    subscriber = _managed(caller, subscriber)
    if subscriber.login_id:
        raise Conflict("This subscriber already has a login.", field="email")
    subscriber.login, subscriber.registered = new_login(email, password), True
    subscriber.save(update_fields=["login", "registered"])
    own = subscriber.subjects.filter(standing=Standing.SUBSCRIBER).values_list("id", flat=True)
    ids: dict[str, Any] = {"agent_id": subscriber.agent_id, "subject_ids": own}
    audit.changed(caller, "subscriber.give_login", [subscriber.id], **ids)
    return subscriber


def _managed(caller: Caller, subscriber: Subscriber) -> Subscriber:
    caller.require(Ability.MANAGE)
    found = Subscriber.objects.filter(agent__in=access.agents(caller))
    return access.one(found.select_for_update(no_key=True), id=subscriber.id)


def _locked(agent: Agent, external_id: str) -> tuple[Subscriber, bool]:
    """Locked against their erasure, and whether they are new."""
    return lock_or_create(Subscriber.objects.all(), {}, agent=agent, external_id=external_id)
