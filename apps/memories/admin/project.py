from typing import Any

from django import forms
from django.contrib import admin
from django.db.models import QuerySet

from apps.memories import selectors, services
from apps.memories.models import Note, ProjectStatement
from apps.workspaces.admin_site import cells, prompts
from apps.workspaces.admin_site.base import Button, ScopedAdmin
from apps.workspaces.callers import Caller
from apps.workspaces.pages.forms import EditForm
from apps.workspaces.pages.times import when
from apps.workspaces.selectors import actor_name


class StatementForm(prompts.TextForm):
    public = forms.BooleanField(
        required=False, help_text="Anonymous visitors of a public chat may be told it too."
    )


class StatementChangeForm(EditForm, StatementForm):
    pass


@admin.register(ProjectStatement)
class ProjectAdmin(ScopedAdmin):
    title = "Project context"
    intro = "Short statements that every agent is told. Anonymous visitors get only public ones."
    empty = "Add a statement, or promote one of the candidates."
    audited_as = "project"
    search_fields = ["text"]
    list_display = [
        *(cells.text_column("text", "Statement"), "audience", "origin"),
        cells.time_column("updated_at", "Updated"),
    ]

    def rows(self, caller: Caller) -> QuerySet[Any]:
        return selectors.project_context(caller).annotate(author=actor_name("author_id"))

    @admin.display(description="Audience")
    def audience(self, statement: ProjectStatement) -> Any:
        return cells.badge("public" if statement.public else "private")

    @admin.display(description="Promoted from")
    def origin(self, statement: ProjectStatement) -> Any:
        return cells.link(Note, statement.promoted_from_id, "A note")

    def heading(self, statement: ProjectStatement) -> str:
        return "Statement"

    def facts(self, caller: Caller, statement: Any) -> dict[str, Any]:
        return {
            "Statement": cells.prose(statement.text),
            "Audience": self.audience(statement),
            "Promoted from": self.origin(statement),
            "Added by": statement.author,
            "Updated": when(statement.updated_at),
        }

    @Button("Add a statement", "add", on_list=True, tone="primary")
    def add(self, request: Any) -> Any:
        def save(**given: Any) -> Any:
            services.add_statement(request.caller, **given)
            return self.done(request, "Added.")

        form = StatementForm
        return prompts.ask(self, request, save, form=form, title="Add a statement", says=self.intro)

    @Button("Edit", "edit")
    def edit(self, request: Any, statement: ProjectStatement) -> Any:
        def save(**given: Any) -> Any:
            services.edit_statement(request.caller, statement, **given)
            return self.done(request, "Saved.", statement)

        form, now = StatementChangeForm, {"text": statement.text, "public": statement.public}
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
