"""A host registers with the whole installation, and a member then lets it into a workspace."""

from uuid import UUID, uuid4

from django.db import transaction
from django.db.models import TextField
from django.db.models.functions import Cast
from oauth2_provider.models import Application

from apps.audit import services as audit
from apps.audit.models import Entry
from apps.workspaces.callers import Caller
from apps.workspaces.identities import Identity
from apps.workspaces.models import ApiKey, Member, Workspace
from apps.workspaces.services import grants

IDLE_HOSTS_KEPT = 1000  # anyone may register one
REGISTERED = "host.register"


@transaction.atomic
def register(name: str, redirect_uris: list[str], *, has_secret: bool) -> tuple[Application, str]:
    """The host and its secret, of which only a hash is stored."""
    host_id = uuid4()
    host = Application(
        client_id=str(host_id),
        name=name,
        redirect_uris=" ".join(redirect_uris),
        client_type=Application.CLIENT_CONFIDENTIAL,
        authorization_grant_type=Application.GRANT_AUTHORIZATION_CODE,
        registration_source=Application.RegistrationSource.DCR,
    )
    if not has_secret:
        host.client_type = Application.CLIENT_PUBLIC
        host.client_secret, host.hash_client_secret = "", False
    secret = host.client_secret
    host.full_clean()
    host.save()
    audit.stored(Caller.system(Workspace(id=Entry.NO_WORKSPACE)), REGISTERED, [host_id])
    return host, secret


@transaction.atomic
def allow(member: Member, host: Application, who: Identity, *, read_only: bool) -> ApiKey:
    key = grants.grant(member, who, name=name_of(host), read_only=read_only)
    ids = [UUID(host.client_id), key.id]
    audit.stored(Caller.for_member(member), "host.allow", ids, agent_id=who.agent.id)
    return key


def name_of(host: Application) -> str:
    return host.name or "An MCP host"


@transaction.atomic
def prune() -> None:
    """A registration's entry goes with it, or strangers could fill the log."""
    idle = Application.objects.filter(refreshtoken=None).order_by("-updated")
    Application.objects.filter(id__in=idle.values("id")[IDLE_HOSTS_KEPT:]).delete()
    entries = Entry.objects.filter(workspace_id=Entry.NO_WORKSPACE, event=REGISTERED)
    named = entries.alias(host=Cast("object_ids__0", TextField()))
    named.exclude(host__in=Application.objects.values("client_id")).delete()
