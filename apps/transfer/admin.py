"""The buttons that export, on the pages of the apps below."""

from collections.abc import Callable
from typing import IO, Any

from django.template.defaultfilters import pluralize

from apps.transfer import services
from apps.transfer.services.exporting import users_left_out
from apps.workspaces.admin_site import prompts
from apps.workspaces.admin_site.base import Button, ScopedAdmin
from apps.workspaces.identities import Identity
from apps.workspaces.models import Agent, Subject, Workspace


@Button("Export", "export", of=Agent)
def export_agent(admin: ScopedAdmin, request: Any, agent: Agent) -> Any:
    return _ask(admin, request, lambda: services.export_agent(request.caller, agent), agent)


@Button("Export", "export", at_once=True, of=Subject)
def export_user(admin: ScopedAdmin, request: Any, user: Subject) -> Any:
    return services.download(services.export_subject(request.caller, Identity.of(user)))


@Button("Export the workspace", "export", on_list=True, of=Workspace)
def export_workspace(admin: ScopedAdmin, request: Any) -> Any:
    return _ask(admin, request, lambda: services.export_workspace(request.caller))


def _ask(
    admin: ScopedAdmin, request: Any, export: Callable[[], IO[bytes]], agent: Agent | None = None
) -> Any:
    says = "The file holds people's memory in clear, and no members, keys or audit log."
    if count := users_left_out(request.caller, agent):
        says += (
            f" It leaves out {count:,} visitor{pluralize(count)} of subscribers, whose memory no "
            "member may read. To include them, use a management key or “memoryhub export”."
        )
    page: dict[str, Any] = {
        "title": f"Export {agent.name if agent else 'the workspace'}",
        "submit": "Download",
    }
    return prompts.ask(admin, request, lambda: services.download(export()), says=says, **page)
