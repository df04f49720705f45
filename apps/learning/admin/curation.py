from typing import Any

from django import forms
from django.contrib import admin
from django.db.models import QuerySet

from apps.learning import reasons, selectors
from apps.learning.models import CurationRun, CurationStep
from apps.learning.services import request_curation
from apps.memories.models import Note
from apps.workspaces.admin_site import cells, prompts
from apps.workspaces.admin_site.base import Button, ScopedAdmin
from apps.workspaces.admin_site.lists import Filters, choice
from apps.workspaces.callers import Caller
from apps.workspaces.models import Agent
from apps.workspaces.pages.base import page_from
from apps.workspaces.pages.times import when


class RunFilters(Filters):
    dry_run = choice("Kind", [("False", "Applied"), ("True", "Dry run")])


def _note(note: Note) -> Any:
    return cells.link(Note, note.id, cells.excerpt(note.text))


def _outcome(step: CurationStep) -> Any:
    if step.refusal:
        return reasons.explain(step.refusal)
    return cells.aside(
        _note(step.result) if step.result else "", "undone" if step.undone_at else ""
    )


@admin.register(CurationRun)
class CurationAdmin(ScopedAdmin):
    title = "Curation runs"
    intro = "A run is kept for each user whose notes curation changed, or in a dry run would have."
    empty = "Curation runs daily. To run it now, open an agent and choose Curate."
    filters = RunFilters
    agent_path, user_path, audited_as = "subject__agent_id", "subject_id", "curation"
    list_display = [cells.time_column("created_at", "When"), cells.user_and_agent, "kind", "effect"]

    def rows(self, caller: Caller) -> QuerySet[CurationRun]:
        return selectors.all_curation_runs(caller).select_related("subject__agent")

    @admin.display(description="Kind")
    def kind(self, run: CurationRun) -> Any:
        return cells.badge("dry run" if run.dry_run else "applied")

    @admin.display(description="Active notes")
    def effect(self, run: CurationRun) -> str:
        return f"{run.active_before:,} → {run.active_after:,}"

    def facts(self, caller: Caller, run: CurationRun) -> dict[str, Any]:
        return {
            **cells.whose(run.subject),
            "Kind": self.kind(run),
            "Active notes": self.effect(run),
            "When": when(run.created_at),
        }

    def tables(self, request: Any, run: CurationRun) -> list[cells.Table]:
        steps = run.steps.select_related("result").prefetch_related("sources__note")
        page = page_from(request, steps, oldest_first=True)
        rows = [
            [step.action, cells.lines(_note(s.note) for s in step.sources.all()), _outcome(step)]
            for step in page.rows
        ]
        return [cells.Table("Steps", ["Action", "Notes", "Result"], rows, page.next_cursor)]


class CurationForm(forms.Form):
    dry_run = forms.BooleanField(
        required=False, initial=True, help_text="Record what would happen, and change nothing."
    )


@Button("Curate", "curate", of=Agent)
def curate(admin: ScopedAdmin, request: Any, agent: Agent) -> Any:
    def queue(dry_run: bool) -> Any:
        job = request_curation(request.caller, agent, dry_run=dry_run)
        return admin.done(request, "Queued. What it finds appears under Curation runs.", job)

    says = "Curation merges duplicates and supersedes corrected notes. It also runs daily."
    title = "Curate this agent's notes"
    return prompts.ask(
        admin, request, queue, form=CurationForm, title=title, says=says, submit="Curate"
    )
