from typing import Any

from django import forms
from django.contrib import admin
from django.db.models import QuerySet
from django.shortcuts import redirect

from apps.workspaces import services
from apps.workspaces.admin_site import prompts
from apps.workspaces.admin_site.base import ScopedAdmin
from apps.workspaces.callers import Caller
from apps.workspaces.models import Workspace
from apps.workspaces.pages.forms import EditForm


class SettingsForm(EditForm, forms.Form):
    memory_enabled = forms.BooleanField(
        label="Master switch: memory is on",
        required=False,
        help_text="Off stops learning and serving per-user memory at once, for every agent. "
        "Teams, fleets, knowledge and project context go on. The switch deletes nothing, and "
        "people can still read and erase. Retention is a promise to users and keeps counting, so "
        "memory still expires while it is off.",
    )
    name = forms.CharField(max_length=200)
    audit_retention_days = forms.IntegerField(
        label="Keep the audit log for (days)",
        required=False,
        min_value=1,
        max_value=36_500,
        help_text="Older entries are deleted within the hour. Empty keeps them all.",
    )
    daily_token_cap = forms.IntegerField(
        label="Language model tokens a day",
        required=False,
        min_value=0,
        help_text="The most that this workspace may spend. Empty means no cap.",
    )


@admin.register(Workspace)
class WorkspaceAdmin(ScopedAdmin):
    """There is one row, so the list is its form."""

    title = "Settings"

    def rows(self, caller: Caller) -> QuerySet[Workspace]:
        return Workspace.objects.filter(id=caller.workspace_id)

    def changelist_view(self, request: Any, extra_context: Any = None) -> Any:
        def save(**changes: Any) -> Any:
            services.update_workspace(request.caller, **changes)
            return self.done(request, "Saved.")

        now = {name: getattr(request.caller.workspace, name) for name in SettingsForm.base_fields}
        page = {"title": self.title, "parent": None, "buttons": self.list_buttons(request)}
        return prompts.ask(self, request, save, form=SettingsForm, initial=now, **page)

    def change_view(self, request: Any, object_id: Any) -> Any:
        self.open(request, object_id)
        return redirect(self.list_address)
