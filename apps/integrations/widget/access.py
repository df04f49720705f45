"""Which of an agent's public doors are open, and to which sites."""

import re
from contextlib import suppress
from typing import Any

from django.db import transaction

from apps.audit import services as audit
from apps.core.errors import Invalid
from apps.core.limits import repaired
from apps.integrations.models import PublicAccess
from apps.workspaces import access
from apps.workspaces.callers import Ability, Caller
from apps.workspaces.models import Agent

_ORIGIN = re.compile(r"(https?)://([\w.-]+|\[[0-9a-f:]+\])(?::(\d{1,5}))?/?")
_USUAL_PORTS = {"http": "80", "https": "443"}


def settings_of(caller: Caller, agent: Agent) -> PublicAccess:
    caller.require(Ability.READ_SETTINGS)
    access.check_agent(caller, agent)
    return PublicAccess.objects.filter(agent=agent).first() or PublicAccess(agent_id=agent.id)


@transaction.atomic
def update_settings(caller: Caller, agent: Agent, **changes: Any) -> PublicAccess:
    caller.require(Ability.MANAGE)
    access.one(access.agents(caller).select_for_update(no_key=True), id=agent.id)
    public = settings_of(caller, agent)
    for name in PublicAccess.SETTINGS:
        setattr(public, name, changes.get(name, getattr(public, name)))
    public.allowed_origins = list(dict.fromkeys(map(_as_browsers_send, public.allowed_origins)))
    public.clean_fields()
    public.save()
    switches = {name: int(getattr(public, name)) for name in PublicAccess.SWITCHES}
    counts = switches | {"allowed_origins": len(public.allowed_origins)}
    audit.changed(caller, "public_access.change", [public.id], agent_id=agent.id, counts=counts)
    return public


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
