from typing import Any

from django import forms
from django.contrib import admin
from django.db.models import Exists, OuterRef, QuerySet, Subquery
from django.db.models.functions import Left

from apps.conversations.models import Thread
from apps.memories import selectors, services, trust
from apps.memories.admin import bulk
from apps.memories.models import Evidence, Note, ProjectStatement
from apps.workspaces.admin_site import cells, prompts
from apps.workspaces.admin_site.base import Button, ScopedAdmin
from apps.workspaces.admin_site.lists import Filters, choice
from apps.workspaces.callers import Caller
from apps.workspaces.pages.forms import EditForm
from apps.workspaces.pages.times import when

LATEST_SHOWN = 50
SOURCES = [(source, source.capitalize()) for source in Note.Source.values]


class NoteFilters(Filters):
    status = choice("Status", Note.Status.choices)
    scope = choice("Scope", Note.Scope.choices)
    kind = choice("Kind", Note.Kind.choices)
    source = choice("Source", SOURCES)


class NoteForm(EditForm, prompts.TextForm):
    kind = forms.ChoiceField(choices=Note.Kind.choices)
    scope = forms.ChoiceField(
        choices=Note.Scope.choices,
        help_text="“Project” makes it a promotion candidate. The label itself shares nothing.",
    )


def status_of(note: Note) -> Any:
    lapsed = Note.RULE.has_expired(note, note.subject.agent)
    return cells.badge("expired" if lapsed and note.status == Note.Status.ACTIVE else note.status)


class NoteList(ScopedAdmin):
    agent_path, user_path, audited_as = "subject__agent_id", "subject_id", "note"
    search_fields = ["text", "title", "key", "subject__external_id"]
    search_help_text = "Text, key or user"

    def rows(self, caller: Caller) -> QuerySet[Note]:
        quotes = Evidence.objects.filter(note=OuterRef("id"), reworded=False)
        found = selectors.notes(caller).select_related("subject__agent")
        return found.annotate(quote=Subquery(quotes.values(start=Left("quote", 121))[:1]))

    @admin.display(description="Provenance")
    def provenance(self, note: Any) -> Any:
        source = note.get_source_display()
        return cells.aside(source, cells.prose(f"“{note.quote}”", 120)) if note.quote else source


class Candidates(NoteList):
    title = "Promotion candidates"
    intro = (
        "Notes that look useful to everyone. Each stays private to its user until you promote it "
        "into project context."
    )
    empty = "Active notes with the scope “project” appear here."
    list_display = [
        *(cells.text_column("text", "Content"), cells.user_and_agent, "provenance"),
        *(cells.time_column("said_at", "Said"), "promotion"),
    ]

    def listed(self, rows: QuerySet[Note]) -> QuerySet[Note]:
        promoted = Exists(ProjectStatement.objects.filter(promoted_from=OuterRef("id")))
        return rows.filter(~promoted, scope=Note.Scope.PROJECT, status=Note.Status.ACTIVE)

    @admin.display(description="Next step")
    def promotion(self, note: Note) -> Any:
        return cells.link(Note, note.id, "Edit and promote", view="promote")


@admin.register(Note)
class NoteAdmin(NoteList):
    title = "Memories"
    empty = "Notes appear as agents hand over conversations. Try an agent's playground."
    filters = NoteFilters
    other_lists = {"candidates": Candidates}
    actions: list[Any] = [bulk.retire, bulk.reactivate]
    list_display = [
        *(cells.text_column("text", "Content"), cells.user_and_agent, "provenance", "state"),
        *(cells.badge_column("scope"), cells.time_column("said_at", "Said")),
    ]

    @admin.display(description="Status")
    def state(self, note: Note) -> Any:
        return status_of(note)

    def heading(self, note: Note) -> str:
        return note.title

    def facts(self, caller: Caller, note: Note) -> dict[str, Any]:
        standing = trust.trust_of([note])[note.id]
        promotions = note.promotions.values_list("id", flat=True)
        return {
            "Content": cells.prose(note.text),
            **cells.whose(note.subject),
            "Status": status_of(note),
            "Replaced by": cells.link(Note, note.superseded_by_id, "Its successor"),
            "May be revised by": cells.link(Note, note.revised_by_id, "A later note"),
            "Pinned": "Served on every turn, and never expires" if note.pinned else "",
            "Scope": cells.badge(note.scope),
            "Promoted": cells.lines(cells.link(ProjectStatement, id_) for id_ in promotions),
            "Kind": note.get_kind_display(),
            "Source": note.get_source_display(),
            "Trust": cells.aside(standing.level, " ".join(r.text for r in standing.reasons)),
            "Key": note.key,
            "Entities": ", ".join(note.entities),
            "Catalog objects": ", ".join(note.catalog_objects),
            "Metadata": cells.lines(f"{name}: {value}" for name, value in note.metadata.items()),
            "Said": when(note.said_at),
            "True until": note.valid_until and when(note.valid_until),
            "Use": f"Recalls: {note.recall_count:,} · Citations: {note.citation_count:,} · "
            f"Confirmations: {note.confirmations:,}",
        }

    def tables(self, request: Any, note: Note) -> list[cells.Table]:
        evidence = note.evidence.filter(reworded=False).select_related("message")
        quotes = [
            [
                cells.prose(each.quote),
                cells.link(Thread, each.message.thread_id, "Open") if each.message else "",
                when(each.said_at),
            ]
            for each in evidence.reverse()[:LATEST_SHOWN]
        ]
        earlier = [
            [
                cells.link(Note, old.id, cells.excerpt(old.text)),
                "merged" if old.merged else "replaced",
            ]
            for old in note.predecessors.order_by("-id")[:LATEST_SHOWN]
        ]
        history = [
            [cells.prose(step.text), step.event, step.actor_kind, when(step.created_at)]
            for step in note.history.reverse()[:LATEST_SHOWN]
        ]
        return [
            cells.Table("The words it came from", ["Quote", "Thread", "Said"], quotes),
            cells.Table("Earlier notes", ["Note", "How"], earlier),
            cells.Table("History", ["Wording", "Event", "By", "When"], history),
        ]

    @Button("Edit", "edit", when=lambda note: note.status != Note.Status.SUPERSEDED)
    def edit(self, request: Any, note: Note) -> Any:
        def save(**changes: Any) -> Any:
            services.edit_note(request.caller, note, **changes)
            return self.done(request, "Saved.", note)

        now = {"text": note.text, "kind": note.kind, "scope": note.scope}
        return prompts.ask(self, request, save, form=NoteForm, initial=now, title="Edit a note")

    @Button("Promote", "promote", when=lambda note: note.scope == Note.Scope.PROJECT)
    def promote(self, request: Any, note: Note) -> Any:
        def share(text: str) -> Any:
            return self.done(
                request, "Promoted.", services.promote_note(request.caller, note, text)
            )

        return prompts.ask(
            self,
            request,
            share,
            form=prompts.TextForm,
            initial={"text": note.text},
            title="Promote into project context",
            says="Every agent will be told this in every conversation, with every user. Take out "
            "anything personal: the statement stays when its user is forgotten.",
            submit="Promote",
        )

    @Button("Retire", "retire", at_once=True, when=lambda note: note.status == Note.Status.ACTIVE)
    def retire_one(self, request: Any, note: Note) -> Any:
        return self.done(request, "Retired.", services.retire_note(request.caller, note))

    @Button("Reactivate", "reactivate", at_once=True, when=lambda note: note.status == "retired")
    def reactivate_one(self, request: Any, note: Note) -> Any:
        return self.done(request, "Reactivated.", services.reactivate_note(request.caller, note))
