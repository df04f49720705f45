"""Setting a password, and the links that let someone who has lost theirs set a new one."""

import secrets
from datetime import datetime, timedelta
from typing import Any, NamedTuple
from uuid import UUID

from django.conf import settings
from django.contrib.auth.password_validation import validate_password
from django.contrib.auth.tokens import PasswordResetTokenGenerator
from django.core.mail import send_mail
from django.core.validators import validate_email
from django.db import transaction
from django.db.models import Q
from django.template.loader import render_to_string
from django.utils import timezone

from apps.audit import services as audit
from apps.core import ratelimit
from apps.core.errors import Conflict, Gone
from apps.core.tokens import digest_of
from apps.jobs import services as jobs
from apps.jobs.models import Job
from apps.workspaces import access
from apps.workspaces.callers import Ability, Caller
from apps.workspaces.models import Login, Member, Role, Subscriber, Workspace

MAIL_RESET_LINK = "workspaces.mail_reset_link"


class ResetLink(NamedTuple):
    path: str
    expires_at: datetime


class _Tokens(PasswordResetTokenGenerator):
    """A link also lapses when the login's workspaces, or their admins, change."""

    def _make_hash_value(self, user: Any, timestamp: int) -> str:
        admins = Member.objects.filter(workspace__in=_workspaces_of(user), role=Role.ADMIN)
        ids = sorted(str(id_) for id_ in admins.values_list("id", flat=True))
        return f"{super()._make_hash_value(user, timestamp)}{ids}"


def new_login(email: str, password: str) -> Login:
    validate_email(email)
    validate_password(password)
    if Login.objects.filter(email=email.lower()).exists():
        raise Conflict("A login with this email exists already.", field="email")
    return Login.objects.create_user(email, password)


@transaction.atomic
def make_reset_link(caller: Caller, holder: Member | Subscriber) -> ResetLink:
    """Whoever has the link can take the login, so it must open nothing beyond this workspace."""
    caller.require(Ability.ADMINISTER)
    if isinstance(holder, Member):
        holder = access.one(caller.workspace.members.all(), id=holder.id)
    else:
        access.check_agent(caller, holder.agent)
    if holder.login is None:
        raise Conflict("This subscriber has no login.", code="no_login")
    link = _link_for(holder.login)  # made first: a workspace joined after the check voids it
    if _workspaces_of(holder.login) != [caller.workspace]:
        raise Conflict(
            "This login also belongs to another workspace, so no admin may reset it. Its owner "
            "can ask for a link by email, or the server's operator can set a new password.",
            code="shared_login",
        )
    audit.stored(caller, "login.reset_link", [holder.id, holder.login.id])
    return link


def request_reset_mail(email: str) -> None:
    """Answers alike whether or not there is such a login."""
    email = email.strip().lower()
    ratelimit.spend(f"reset-mail:{email}", 2)
    for login in Login.objects.filter(email=email, is_active=True):
        for workspace in _workspaces_of(login)[:1]:
            jobs.enqueue(MAIL_RESET_LINK, workspace_id=workspace.id, login_id=login.id)


def mail_reset_link(job: Job) -> dict[str, Any]:
    login = Login.objects.filter(id=job.payload["login_id"]).first()
    if login is None:
        return {"sent": 0}
    link = settings.PUBLIC_URL + _link_for(login).path
    body = render_to_string("account/reset_mail.txt", {"link": link})
    return {"sent": send_mail("Set a new memoryhub password", body, None, [login.email])}


def open_reset_link(login_id: UUID, token: str) -> Login:
    login = Login.objects.filter(id=login_id, is_active=True, reset_digest=digest_of(token)).first()
    if login is None or not _Tokens().check_token(login, token.partition(".")[0]):
        raise Gone("This link was used or replaced, or has expired. Ask for a new one.")
    return login


@transaction.atomic
def reset_password(login_id: UUID, token: str, password: str) -> Login:
    Login.objects.select_for_update(no_key=True).filter(id=login_id).first()
    login = open_reset_link(login_id, token)
    set_password(login, password, event="login.reset_password")
    return login


@transaction.atomic
def set_password(login: Login, password: str, *, event: str = "login.change_password") -> None:
    """It ends the login's other sessions and voids its reset links."""
    validate_password(password, login)
    login.set_password(password)
    login.save(update_fields=["password"])
    members = {member.workspace_id: member for member in login.memberships.all()}
    for workspace in _workspaces_of(login):
        member = members.get(workspace.id)
        actor = Caller.for_member(member) if member else Caller.system(workspace)
        audit.changed(actor, event, [login.id])


@transaction.atomic
def void_reset_links() -> None:
    for login in Login.objects.exclude(reset_digest=""):
        Login.objects.filter(id=login.id).update(reset_digest="")
        for workspace in _workspaces_of(login):
            audit.changed(Caller.system(workspace), "login.void_reset_link", [login.id])


def _link_for(login: Login) -> ResetLink:
    """A backup holds all that Django's token is made of, so a random part is added to it."""
    token = f"{_Tokens().make_token(login)}.{secrets.token_hex(16)}"
    Login.objects.filter(id=login.id).update(reset_digest=digest_of(token))
    expires_at = timezone.now() + timedelta(seconds=settings.PASSWORD_RESET_TIMEOUT)
    return ResetLink(f"/password/reset/{login.id}/{token}", expires_at)


def _workspaces_of(login: Login) -> list[Workspace]:
    as_member = Q(id__in=login.memberships.values("workspace_id"))
    as_subscriber = Q(id__in=login.subscriptions.values("agent__workspace_id"))
    return list(Workspace.objects.filter(as_member | as_subscriber).order_by("id"))
