import secrets
from datetime import datetime, timedelta

from django.db import transaction
from django.utils import timezone

from apps.audit import ledger
from apps.audit.actors import acting
from apps.core import idempotency, statements
from apps.core.errors import Invalid
from apps.core.tokens import digest_of
from apps.workspaces import access, selectors
from apps.workspaces.callers import Ability, Caller
from apps.workspaces.identities import Identity
from apps.workspaces.models import Agent, ApiKey, Workspace
from apps.workspaces.services.subscribers import ensure_subscriber

LAST_USED_PRECISION = timedelta(minutes=1)

_BY_DIGEST = f"""
    SELECT {statements.columns(ApiKey, "k")}, {statements.columns(Workspace, "w")},
        {statements.columns(Agent, "a")},
        k.pinned_digest <> '' AND EXISTS (
            SELECT FROM workspaces_linkedidentity l
            WHERE l.agent_id = k.agent_id AND l.digest = k.pinned_digest
        )
    FROM workspaces_apikey k
    JOIN workspaces_workspace w ON w.id = k.workspace_id
    LEFT JOIN workspaces_agent a ON a.id = k.agent_id
    WHERE k.digest = %s
"""


@transaction.atomic
def create_key(
    caller: Caller,
    *,
    name: str,
    agent: Agent | None = None,
    read_only: bool = False,
    reaches_subscribers: bool = False,
    pin: Identity | None = None,
    pin_to_own_user: bool = False,
    expires_at: datetime | None = None,
) -> tuple[ApiKey, str]:
    """The key and its secret, which is not stored. Without an agent it is a management key."""
    caller.require(Ability.MANAGE if agent and not reaches_subscribers else Ability.ADMINISTER)
    if expires_at and expires_at <= timezone.now():
        raise Invalid("'expires_at' must be in the future.", field="expires_at")
    secret = f"mh_{secrets.token_urlsafe(32)}"
    key = ApiKey(
        workspace=caller.workspace,
        agent=agent,
        name=name,
        prefix=secret[:9],
        digest=digest_of(secret),
        read_only=read_only,
        reaches_subscribers=reaches_subscribers,
        expires_at=expires_at,
    )
    if agent:
        access.check_agent(caller, agent)
        pin = pin or (Identity.named(agent, key.own_user) if pin_to_own_user else None)
    if pin:
        access.check_identity(caller, pin)
        pin = pin.as_named  # so that it keeps to its own side if a link is taken back
        key.pinned_digest, key.pinned_user, key.pinned_channel = pin.digest, pin.user, pin.channel
        key.pinned_subscriber = ensure_subscriber(caller, pin)
    key.clean_fields()
    with acting(caller):
        key.save()
    return key, secret


@transaction.atomic
def revoke_key(caller: Caller, key: ApiKey) -> ApiKey:
    key = access.one(selectors.keys(caller), id=key.id)
    if not key.revoked_at:
        key.revoked_at = timezone.now()
        ledger.record(ledger.Kind.KEY, [key.id])
    with acting(caller):
        key.save(update_fields=["revoked_at"])
    idempotency.mention([key.id])  # the answer names the pinned user
    return key


def authenticate_key(secret: str) -> Caller | None:
    if not (rows := statements.run(_BY_DIGEST, [digest_of(secret)])):
        return None
    key, workspace, agent = statements.instances(rows[0], ApiKey, Workspace, Agent)
    if not key.is_usable:
        return None
    key.workspace, key.agent = workspace, agent
    if agent:
        agent.workspace = workspace
    note_use(key)
    caller, is_linked = Caller.for_key(key), rows[0][-1]
    return access.with_pin_followed(caller) if is_linked else caller


def note_use(key: ApiKey) -> None:
    now = timezone.now()
    if not key.last_used_at or now - key.last_used_at > LAST_USED_PRECISION:
        ApiKey.objects.filter(id=key.id).update(last_used_at=now)
