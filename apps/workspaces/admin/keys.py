from datetime import timedelta
from typing import Any

from django import forms
from django.contrib import admin
from django.db.models import QuerySet
from django.utils import timezone

from apps.workspaces import selectors, services
from apps.workspaces.admin_site import cells, prompts
from apps.workspaces.admin_site.base import Button, ScopedAdmin
from apps.workspaces.admin_site.lists import Filters, choice
from apps.workspaces.callers import Caller
from apps.workspaces.models import ApiKey
from apps.workspaces.pages.times import when


def _of_kind(keys: QuerySet[ApiKey], name: str, kind: str) -> QuerySet[ApiKey]:
    return keys.filter(agent__isnull=kind == "management")


class KeyFilters(Filters):
    kind = choice("Kind", [("management", "Management"), ("agent", "Agent")], method=_of_kind)


class KeyForm(forms.Form):
    name = forms.CharField(max_length=200, help_text="What will use it.")
    days = forms.IntegerField(
        label="Expires after (days)",
        required=False,
        min_value=1,
        max_value=3650,
        help_text="Leave it empty for a key that does not expire.",
    )
    read_only = forms.BooleanField(required=False)


@admin.register(ApiKey)
class KeyAdmin(ScopedAdmin):
    title = "Keys"
    intro = "A management key does what an admin or any agent key can. Agents need only their own."
    empty = "Make a management key here, or an agent's key on its Memory page in the dashboard."
    filters = KeyFilters
    list_display = [
        *(cells.text_column("name"), "start", "reach", "state"),
        cells.time_column("last_used_at", "Last used"),
    ]

    def rows(self, caller: Caller) -> QuerySet[ApiKey]:
        return selectors.keys(caller)

    @admin.display(description="Starts with")
    def start(self, key: ApiKey) -> str:
        return f"{key.prefix}…" if key.prefix else "(OAuth)"

    @admin.display(description="Reaches")
    def reach(self, key: ApiKey) -> Any:
        """Not whom a key is pinned to, who may be a subscriber's visitor."""
        limits = {
            "read-only": key.read_only,
            "pinned to one user": key.pinned_digest,
            "subscribers too": key.reaches_subscribers,
        }
        shown = cells.agent_link(key.agent) if key.agent else cells.badge("management")
        return cells.aside(shown, ", ".join(name for name, applies in limits.items() if applies))

    @admin.display(description="Status")
    def state(self, key: ApiKey) -> Any:
        return cells.badge(
            "active" if key.is_usable else "revoked" if key.revoked_at else "expired"
        )

    def heading(self, key: ApiKey) -> str:
        return key.name

    def facts(self, caller: Caller, key: ApiKey) -> dict[str, Any]:
        return {
            "Starts with": self.start(key),
            "Reaches": self.reach(key),
            "Status": self.state(key),
            "Created": when(key.created_at),
            **({"Allowed by": key.granted_by.login.email} if key.granted_by else {}),
            "Last used": when(key.last_used_at),
            "Expires": when(key.expires_at),
        }

    @Button("New management key", "add", on_list=True, tone="primary")
    def add(self, request: Any) -> Any:
        def make(days: int | None, **options: Any) -> Any:
            expires_at = timezone.now() + timedelta(days=days) if days else None
            _, secret = services.create_key(request.caller, expires_at=expires_at, **options)
            says = "Only its hash is stored. Send it in the header “Authorization: Bearer KEY”."
            return prompts.show_once(self, request, secret, title="Your new key", says=says)

        return prompts.ask(
            self,
            request,
            make,
            form=KeyForm,
            title="New management key",
            says=self.intro,
            submit="Make the key",
        )

    @Button("Revoke", "delete", tone="danger", when=lambda key: not key.revoked_at)
    def revoke(self, request: Any, key: ApiKey) -> Any:
        return prompts.ask_to_remove(
            self,
            request,
            lambda: services.revoke_key(request.caller, key),
            title="Revoke this key?",
            says="Whatever uses it stops working at once.",
            quotes=[key.name],
            submit="Revoke",
        )
