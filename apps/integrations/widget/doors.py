"""Which of an agent's public doors are open, and to which sites."""

import re
import secrets
from contextlib import suppress
from copy import copy
from dataclasses import dataclass
from typing import Any
from uuid import UUID

from django.core import signing
from django.db import transaction
from django.db.models import QuerySet

from apps.audit import ledger
from apps.audit import services as audit
from apps.core.errors import Invalid, NotFound
from apps.core.limits import repaired
from apps.core.tokens import digest_of
from apps.integrations.models import PublicAccess
from apps.knowledge.models import Document
from apps.knowledge.selectors import knowledge
from apps.memories.models import ProjectStatement
from apps.memories.selectors import project_context
from apps.workspaces import access
from apps.workspaces.callers import Ability, Caller
from apps.workspaces.models import Agent, Subscriber

_ORIGIN = re.compile(r"(https?)://([\w.-]+|\[[0-9a-f:]+\])(?::(\d{1,5}))?/?")
_USUAL_PORTS = {"http": "80", "https": "443"}
_ID_CHARS, _FIRST_RELEASE_ID_CHARS = 32, 24
_SWITCHES = {
    "page": "page_enabled",
    "plain": "plain_widget_enabled",
    "subscriber": "subscriber_widget_enabled",
}


@dataclass(frozen=True)
class Door:
    """One way in to one agent. A visitor's token is good at that door alone."""

    public: PublicAccess
    name: str
    subscriber: Subscriber | None = None

    def new_token(self) -> str:
        return self._signer.sign(secrets.token_urlsafe(32))

    def visitor_of(self, token: str) -> str:
        """A hash of the token, as a backup holds the visitors' ids and the key that signs."""
        try:
            secret = self._signer.unsign(token)
        except signing.BadSignature:
            detail = "'token' is not from this chat. Open the chat without one to get another."
            raise Invalid(detail, code="bad_token", field="token") from None
        # A token from version 0.1.0 is the id itself.
        return secret if len(secret) == _FIRST_RELEASE_ID_CHARS else digest_of(secret)[:_ID_CHARS]

    @property
    def _signer(self) -> signing.Signer:
        under = self.subscriber.id if self.subscriber else ""
        return signing.Signer(salt=f"visitor:{self.public.agent_id}:{self.name}:{under}")


def find_door(agent_id: UUID, name: str = "subscriber", subscriber_id: UUID | None = None) -> Door:
    """A door that is closed looks like one that does not exist."""
    found = PublicAccess.objects.filter(agent_id=agent_id, **{_SWITCHES[name]: True})
    public = found.select_related("agent__workspace").first()
    if public and name != "subscriber":
        return Door(public, name)
    if public and subscriber_id:
        for subscriber in public.agent.subscribers.filter(id=subscriber_id, registered=True):
            return Door(public, name, subscriber)
    raise NotFound("There is no public chat at this address.")


def settings_of(caller: Caller, agent: Agent) -> PublicAccess:
    caller.require(Ability.READ_SETTINGS)
    access.check_agent(caller, agent)
    return PublicAccess.objects.filter(agent=agent).first() or PublicAccess(agent_id=agent.id)


def reach_of_visitors(
    caller: Caller, agent: Agent
) -> tuple[QuerySet[Document], QuerySet[ProjectStatement]]:
    access.check_agent(caller, agent)
    visitor = Caller.for_visitor(agent, None)
    return knowledge(visitor, agent).order_by("name"), project_context(visitor).order_by("id")


@transaction.atomic
def update_settings(caller: Caller, agent: Agent, **changes: Any) -> PublicAccess:
    caller.require(Ability.MANAGE)
    access.one(access.agents(caller).select_for_update(no_key=True), id=agent.id)
    public = settings_of(caller, agent)
    before = copy(public)
    for name in PublicAccess.SETTINGS:
        setattr(public, name, changes.get(name, getattr(public, name)))
    public.allowed_origins = list(dict.fromkeys(map(_as_browsers_send, public.allowed_origins)))
    public.clean_fields()
    public.save()
    _record_what_was_withdrawn(caller, before, public)
    switches = {name: int(getattr(public, name)) for name in PublicAccess.SWITCHES}
    counts = switches | {"allowed_origins": len(public.allowed_origins)}
    audit.changed(caller, "public_access.change", [public.id], agent_id=agent.id, counts=counts)
    return public


def _record_what_was_withdrawn(caller: Caller, before: PublicAccess, now: PublicAccess) -> None:
    """A backup that has a withdrawn greeting or instruction comes back with its doors closed."""
    is_reworded = before.greeting not in now.greeting or before.instructions not in now.instructions
    closed = [
        name
        for name in PublicAccess.SWITCHES
        if is_reworded or (getattr(before, name) and not getattr(now, name))
    ]
    gone = [ledger.keyed(it) for it in before.allowed_origins if it not in now.allowed_origins]
    ledger.record_closing(caller.workspace_id, now, *closed, origins=gone)


def _as_browsers_send(origin: str) -> str:
    if parts := _ORIGIN.fullmatch(origin.strip().lower()):
        scheme, host, port = parts.groups()
        with suppress(UnicodeError):
            address = f"{scheme}://{host.encode('idna').decode()}"
            return address if port in (None, _USUAL_PORTS[scheme]) else f"{address}:{port}"
    raise Invalid(
        f"'{repaired(origin[:80])}' is not an origin. Write one like https://shop.example.com, "
        "with no path and no wildcard.",
        field="allowed_origins",
    )
