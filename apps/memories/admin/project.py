from typing import Any

from django.contrib import admin
from django.db.models import QuerySet

from apps.memories import selectors, services
from apps.memories.models import Note, ProjectStatement
from apps.workspaces.admin_site import cells, prompts
from apps.workspaces.admin_site.base import Button, ScopedAdmin
from apps.workspaces.callers import Caller
from apps.workspaces.pages.times import when


@admin.register(ProjectStatement)
class ProjectAdmin(ScopedAdmin):
    title = "Project context"
    intro = "Short statements that every agent of this workspace is told, with every user."
    empty = "Add a statement, or promote one of the candidates."
    audited_as = "project"
    search_fields = ["text"]
    list_display = [
        *(cells.text_column("text", "Statement"), "origin"),
        cells.time_column("updated_at", "Updated"),
    ]

    def rows(self, caller: Caller) -> QuerySet[Any]:
        return selectors.project_context(caller).annotate(author=cells.actor_name("author_id"))

    @admin.display(description="Promoted from")
    def origin(self, statement: ProjectStatement) -> Any:
        return cells.link(Note, statement.promoted_from_id, "A note")

    def heading(self, statement: ProjectStatement) -> str:
        return "Statement"

    def facts(self, caller: Caller, statement: Any) -> dict[str, Any]:
        return {
            "Statement": cells.prose(statement.text),
            "Promoted from": self.origin(statement),
            "Added by": statement.author,
            "Updated": when(statement.updated_at),
        }

    @Button("Add a statement", "add", on_list=True, tone="primary")
    def add(self, request: Any) -> Any:
        def save(text: str) -> Any:
            services.add_statement(request.caller, text)
            return self.done(request, "Added.")

        form = prompts.TextForm
        return prompts.ask(self, request, save, form=form, title="Add a statement", says=self.intro)

    @Button("Edit", "edit")
    def edit(self, request: Any, statement: ProjectStatement) -> Any:
        def save(text: str) -> Any:
            services.edit_statement(request.caller, statement, text)
            return self.done(request, "Saved.", statement)

        form, now = prompts.TextForm, {"text": statement.text}
        return prompts.ask(self, request, save, form=form, initial=now, title="Edit a statement")

    @Button("Remove", "delete", tone="danger")
    def remove(self, request: Any, statement: ProjectStatement) -> Any:
        return prompts.ask_to_remove(
            self,
            request,
            lambda: services.remove_statement(request.caller, statement),
            title="Remove this statement?",
            says="Agents will no longer be told it.",
            quotes=[statement.text],
        )
