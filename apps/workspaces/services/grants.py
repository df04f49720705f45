"""A grant is a pinned key that a member gave an MCP host. It has OAuth tokens and no secret.

It names its user by a hash alone, and lasts only while the member could grant it again.
"""

import secrets
from datetime import timedelta
from uuid import UUID

from django.db import transaction
from django.db.models import QuerySet
from django.utils import timezone

from apps.audit import services as audit
from apps.audit.actors import acting
from apps.core.tokens import digest_of
from apps.workspaces import access, selectors
from apps.workspaces.callers import Ability, Caller
from apps.workspaces.identities import Identity
from apps.workspaces.models import ApiKey, Member
from apps.workspaces.services.keys import note_use, revoke_key
from apps.workspaces.services.subjects import ensure_subject

UNCLAIMED_LIFETIME = timedelta(minutes=10)
IDLE_LIFETIME = timedelta(days=90)


@transaction.atomic
def grant(member: Member, who: Identity, *, name: str, read_only: bool) -> ApiKey:
    # Locked, so that a change of role either is seen here or sees this grant.
    member = access.one(Member.objects.select_for_update(no_key=True), id=member.id)
    caller = Caller.for_member(member)
    caller.require(Ability.MANAGE)
    subject, pin = ensure_subject(caller, who), who.as_named
    access.check_identity(caller, pin)
    with acting(caller):
        key = ApiKey.objects.create(
            workspace=caller.workspace,
            agent=who.agent,
            name=name,
            digest=digest_of(secrets.token_urlsafe(32)),
            granted_by=member,
            read_only=read_only,
            pinned_digest=pin.digest,
            pinned_channel=pin.channel,
            pinned_subscriber=subject.subscriber,
            expires_at=timezone.now() + UNCLAIMED_LIFETIME,
        )
    audit.stored(caller, "key.grant", [key.id], agent_id=who.agent.id, subject_id=subject.id)
    return key


def authenticate_grant(key_id: UUID) -> Caller | None:
    for key in _with_parties(ApiKey.objects.filter(id=key_id)):
        if caller := _holder(key):
            note_use(key)
            return caller
    return None


def renew(caller: Caller) -> None:
    """Call it in the transaction that gives the grant's holder new tokens."""
    key = ApiKey.objects.filter(id__in=[caller.id])
    key.update(expires_at=timezone.now() + IDLE_LIFETIME)
    audit.changed(caller, "key.renew", key.values_list("id", flat=True))


def end(keys: QuerySet[ApiKey], caller: Caller | None = None) -> None:
    """Revoke the grants among these keys."""
    for key in keys.filter(ApiKey.IS_GRANT, revoked_at=None):
        revoke_key(caller or Caller.system(key.workspace), key)


def end_those_beyond(caller: Caller, member: Member) -> None:
    """Revoke what the member may no longer grant."""
    beyond = [key.id for key in _with_parties(member.grants.all()) if not _holder(key)]
    end(member.grants.filter(id__in=beyond), caller)


def _with_parties(keys: QuerySet[ApiKey]) -> QuerySet[ApiKey]:
    related = ("workspace", "agent__workspace", "pinned_subscriber", "granted_by__workspace")
    return selectors.with_pinned_name(keys).select_related(*related, "granted_by__login")


def _holder(key: ApiKey) -> Caller | None:
    member, name = key.granted_by, key.pinned_name  # type: ignore[attr-defined]
    if not (key.is_usable and name and member and member.login.is_active):
        return None
    key.pinned_user = name  # never saved
    caller, granter = access.with_pin_followed(Caller.for_key(key)), Caller.for_member(member)
    is_within = caller.pin and granter.can(Ability.MANAGE) and access.reaches(granter, caller.pin)
    return caller if is_within else None
