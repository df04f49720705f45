"""Who belongs to a workspace, and the invitations by which they come to."""

import secrets
from datetime import timedelta

from django.db import transaction
from django.db.models import F
from django.utils import timezone

from apps.audit import ledger
from apps.audit import services as audit
from apps.audit.actors import acting
from apps.core import idempotency
from apps.core.errors import Conflict, Forbidden, Gone
from apps.core.locks import lock_until_commit
from apps.core.tokens import digest_of
from apps.workspaces import access, selectors
from apps.workspaces.callers import Ability, Caller
from apps.workspaces.models import FormerMember, Invitation, Login, Member, Role
from apps.workspaces.services import grants
from apps.workspaces.services.passwords import new_login

INVITATION_LIFETIME = timedelta(days=7)


@transaction.atomic
def invite(caller: Caller, *, email: str, role: str) -> tuple[Invitation, str]:
    """The invitation and the path of its link, which is not stored. It replaces an earlier one."""
    _lock_members(caller)
    token = secrets.token_urlsafe(32)
    invitation = Invitation(
        workspace=caller.workspace,
        email=email.strip().lower(),
        role=role,
        digest=digest_of(token),
        author_id=caller.id,
        expires_at=timezone.now() + INVITATION_LIFETIME,
    )
    invitation.clean_fields()
    if selectors.members(caller).filter(login__email=invitation.email).exists():
        raise Conflict("This person is a member already.", field="email")
    for earlier in caller.workspace.invitations.filter(email=invitation.email):
        _close(earlier)
    invitation.save()
    audit.stored(caller, "invitation.create", [invitation.id])
    return invitation, f"/invitations/{token}"


@transaction.atomic
def revoke_invitation(caller: Caller, invitation: Invitation) -> None:
    invitation = access.one(selectors.invitations(caller).select_for_update(), id=invitation.id)
    audit.deleted(caller, "invitation.revoke", [invitation.id])
    _close(invitation)


def open_invitation(token: str) -> Invitation:
    usable = Invitation.objects.filter(expires_at__gt=timezone.now()).select_related("workspace")
    for invitation in usable.filter(digest=digest_of(token)):
        return invitation
    raise Gone("This invitation was used, was withdrawn or has expired. Ask for a new one.")


@transaction.atomic
def accept_invitation(token: str, *, login: Login | None = None, password: str = "") -> Member:
    """As the invited ``login``, or with the ``password`` of a login to be made."""
    _lock_members(Caller.system(open_invitation(token).workspace))
    invitation = open_invitation(token)
    if login and login.email != invitation.email:
        raise Forbidden("This invitation is for another email address.")
    member = Member(
        workspace=invitation.workspace,
        login=login or new_login(invitation.email, password),
        role=invitation.role,
    )
    caller = Caller.for_member(member)
    with acting(caller):
        member.save()
    audit.deleted(caller, "invitation.accept", [invitation.id])
    _close(invitation)
    return member


@transaction.atomic
def change_role(caller: Caller, member: Member, role: str) -> Member:
    _lock_members(caller)
    member = access.one(selectors.members(caller), id=member.id)
    if role != Role.ADMIN:
        _step_down(caller, member)
    member.role = role
    member.clean_fields()
    with acting(caller):
        member.save(update_fields=["role"])
    grants.end_those_beyond(caller, member)
    ledger.record(ledger.Kind.ROLE, [member.id], details={"role": role})
    idempotency.mention([member.id])
    return member


@transaction.atomic
def remove_member(caller: Caller, member: Member) -> None:
    """Their login goes too, unless something else uses it. Their email stays for the audit log."""
    _lock_members(caller)
    member = access.one(selectors.members(caller), id=member.id)
    _step_down(caller, member)
    grants.end(member.grants.all(), caller)
    ledger.record(ledger.Kind.MEMBER, [member.id])
    idempotency.scrub([member.id])
    caller.workspace.former_members.create(id=member.id, email=member.login.email)
    with acting(caller):
        member.delete()
    selectors.unused_logins().filter(id=member.login_id).delete()


def prune_invitations() -> None:
    Invitation.objects.filter(expires_at__lte=timezone.now()).delete()


def _close(invitation: Invitation) -> None:
    """Its link must stay dead after a restore, or a removed member could use it again."""
    ledger.record(ledger.Kind.INVITATION, [invitation.id])
    invitation.delete()


def prune_former_members() -> None:
    """Once the audit log's retention has passed, no entry needs their name."""
    kept_for = F("workspace__audit_retention_days") * timedelta(days=1)
    FormerMember.objects.filter(created_at__lt=timezone.now() - kept_for).delete()


def _lock_members(caller: Caller) -> None:
    caller.require(Ability.ADMINISTER)
    lock_until_commit(f"members:{caller.workspace_id}")


def _step_down(caller: Caller, member: Member) -> None:
    if member.role != Role.ADMIN:
        return
    if not selectors.members(caller).filter(role=Role.ADMIN).exclude(id=member.id).exists():
        raise Conflict(
            "This is the workspace's last admin. Make someone else an admin first.",
            code="last_admin",
        )
    # Otherwise a link that they kept would let them back in.
    for invitation in selectors.invitations(caller).filter(author_id=member.id):
        revoke_invitation(caller, invitation)
