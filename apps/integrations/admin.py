from typing import Any

from django.apps import apps
from django.contrib import admin
from django.db.models import QuerySet

from apps.integrations.models import Contact
from apps.integrations.widget import contacts
from apps.privacy.admin.forgetting import ask_to_forget
from apps.workspaces.admin_site import cells
from apps.workspaces.admin_site.base import Button, ScopedAdmin
from apps.workspaces.callers import Caller
from apps.workspaces.pages.base import page_from
from apps.workspaces.pages.times import when

# The toolkit's pages know no workspaces. A grant is shown and revoked as a key.
for model in filter(admin.site.is_registered, apps.get_app_config("oauth2_provider").get_models()):
    admin.site.unregister(model)


@admin.register(Contact)
class ContactAdmin(ScopedAdmin):
    title = "Contacts"
    empty = "A contact appears with a visitor's first message in the plain widget."
    agent_path, audited_as = "agent_id", "contact"
    search_fields = ["name", "email"]
    search_help_text = "Name or email"
    list_display = [
        *("visitor", cells.text_column("email")),
        cells.time_column("last_seen_at", "Last seen"),
    ]

    def rows(self, caller: Caller) -> QuerySet[Contact]:
        return contacts.all_contacts(caller).select_related("agent")

    @admin.display(description="Name")
    def visitor(self, contact: Contact) -> Any:
        return cells.aside(self.heading(contact), contact.agent.slug)

    def heading(self, contact: Contact) -> str:
        return contact.name or "Unnamed visitor"

    def facts(self, caller: Caller, contact: Contact) -> dict[str, Any]:
        return {
            "Agent": cells.agent_link(contact.agent),
            "Email": contact.email,
            "First seen": when(contact.created_at),
            "Last seen": when(contact.last_seen_at),
        }

    def tables(self, request: Any, contact: Contact) -> list[cells.Table]:
        page = page_from(request, contact.messages.all(), oldest_first=True)
        said = [[each.role, cells.prose(each.content), when(each.created_at)] for each in page.rows]
        return [cells.Table("Transcript", ["From", "Message", "When"], said, page.next_cursor)]

    @Button("Forget", "delete", tone="danger")
    def forget(self, request: Any, contact: Contact) -> Any:
        return ask_to_forget(
            self,
            request,
            lambda: contacts.forget_contact(request.caller, contact),
            title="Forget this contact?",
            says="Their memory is in their own browser, where only they can erase it.",
            quotes=[self.heading(contact)],
            erases=contacts.preview_forgetting(contact),
        )
