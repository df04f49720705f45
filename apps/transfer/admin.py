"""The buttons that export, on the pages of the apps below."""

from typing import Any

from apps.transfer import services
from apps.workspaces.admin_site.base import Button, ScopedAdmin
from apps.workspaces.identities import Identity
from apps.workspaces.models import Agent, Subject, Workspace


@Button("Export", "export", at_once=True, of=Agent)
def export_agent(admin: ScopedAdmin, request: Any, agent: Agent) -> Any:
    return services.download(services.export_agent(request.caller, agent))


@Button("Export", "export", at_once=True, of=Subject)
def export_user(admin: ScopedAdmin, request: Any, user: Subject) -> Any:
    return services.download(services.export_subject(request.caller, Identity.of(user)))


@Button("Export everything", "export", on_list=True, at_once=True, of=Workspace)
def export_workspace(admin: ScopedAdmin, request: Any) -> Any:
    return services.download(services.export_workspace(request.caller))
