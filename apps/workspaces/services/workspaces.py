from typing import Any

from django.core.validators import validate_email
from django.db import transaction

from apps.audit import ledger
from apps.audit import services as audit
from apps.audit.actors import acting
from apps.core.errors import Conflict, Invalid
from apps.workspaces.callers import Ability, Caller
from apps.workspaces.models import Login, Member, Role, Workspace
from apps.workspaces.services.keys import create_key
from apps.workspaces.services.settings import assign

SETTINGS = ("name", "memory_enabled", "audit_retention_days", "daily_token_cap")


@transaction.atomic
def create_workspace(*, name: str, email: str, password: str) -> tuple[Workspace, str]:
    """A workspace, its admin and a management key. A login that exists must match its password."""
    email = email.strip().lower()
    validate_email(email)
    if not password:
        raise Invalid("The password may not be empty.", field="password")
    workspace = Workspace()
    assign(workspace, {"name": name.strip()}, SETTINGS)
    login = Login.objects.filter(email=email).first()
    if login and not login.check_password(password):
        raise Conflict("A login with this email exists, and has another password.", field="email")
    workspace.save()
    login = login or Login.objects.create_user(email, password)
    Member.objects.create(workspace=workspace, login=login, role=Role.ADMIN)
    _, secret = create_key(Caller.system(workspace), name="First management key")
    return workspace, secret


@transaction.atomic
def update_workspace(caller: Caller, **changes: Any) -> Workspace:
    caller.require(Ability.ADMINISTER)
    workspace = Workspace.objects.select_for_update(no_key=True).get(id=caller.workspace_id)
    name = workspace.name
    with ledger.watching(workspace.id, workspace, "memory_enabled"):
        assign(workspace, changes, SETTINGS)
    with acting(caller):
        workspace.save()
    if workspace.name != name:
        audit.changed(caller, "workspace.rename", [workspace.id])
    return workspace
