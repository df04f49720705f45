from django.db import transaction

from apps.audit import services as audit
from apps.core.errors import Conflict, Invalid
from apps.core.locks import lock_or_create
from apps.workspaces import access
from apps.workspaces.callers import Ability, Caller
from apps.workspaces.identities import Identity, check_external_id
from apps.workspaces.models import Agent, Subscriber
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
    """Register a subscriber, or complete one that a write made. An email gives them a login."""
    # Whoever sets the password could read the subscriber's memory with it.
    caller.require(Ability.ADMINISTER if email else Ability.MANAGE)
    access.check_agent(caller, agent)
    check_external_id(external_id, "subscriber")
    if bool(email) != bool(password):
        missing = "password" if email else "email"
        raise Invalid("A login needs both an email address and a password.", field=missing)
    subscriber, _ = _locked(agent, external_id)
    subscriber.name, subscriber.registered = name or subscriber.name, True
    if email:
        if subscriber.login_id:
            raise Conflict("This subscriber already has a login.", field="email")
        subscriber.login = new_login(email, password)
    subscriber.clean_fields()
    subscriber.save()
    audit.stored(caller, "subscriber.register", [subscriber.id], agent_id=agent.id)
    return subscriber


def _locked(agent: Agent, external_id: str) -> tuple[Subscriber, bool]:
    """Locked against their erasure, and whether they are new."""
    return lock_or_create(Subscriber.objects.all(), {}, agent=agent, external_id=external_id)
