from typing import Any

from django.contrib import admin
from django.db.models import QuerySet

from apps.conversations.models import Thread
from apps.core.limits import rounded_size
from apps.knowledge import selectors, services
from apps.knowledge.models import Document
from apps.workspaces.admin_site import cells, prompts
from apps.workspaces.admin_site.base import Button, ScopedAdmin
from apps.workspaces.admin_site.lists import Filters, choice
from apps.workspaces.callers import Caller
from apps.workspaces.pages.base import page_from
from apps.workspaces.pages.times import when

_PROGRESS = [
    *(cells.badge_column("status"), "passages_found"),
    cells.time_column("uploaded_at", "Uploaded"),
]


class DocumentFilters(Filters):
    status = choice("Status", Document.Status.choices)


class DocumentList(ScopedAdmin):
    filters = DocumentFilters
    search_fields = ["name"]
    search_help_text = "File name"

    @admin.display(description="Passages")
    def passages_found(self, document: Document) -> Any:
        return cells.aside(f"{document.passage_count:,}", rounded_size(document.size))


class Attachments(DocumentList):
    title = "Attachments"
    empty = "Files that users attach to a thread appear here."
    agent_path, user_path, audited_as = "subject__agent_id", "subject_id", "attachment"
    list_display = [cells.text_column("name", "File"), cells.user_and_agent, *_PROGRESS]

    def rows(self, caller: Caller) -> QuerySet[Document]:
        return selectors.attachments(caller).select_related("subject__agent")


@admin.register(Document)
class DocumentAdmin(DocumentList):
    title = "Knowledge"
    empty = "Upload documents on the agent's Knowledge page in the dashboard."
    agent_path, audited_as = "agent_id", "document"
    other_lists = {"attachments": Attachments}
    list_display = [cells.text_column("name", "Document"), "agent", *_PROGRESS]

    def rows(self, caller: Caller) -> QuerySet[Document]:
        both = selectors.all_knowledge(caller) | selectors.attachments(caller)
        return both.select_related("agent", "subject__agent")

    def listed(self, rows: QuerySet[Document]) -> QuerySet[Document]:
        return rows.filter(agent__isnull=False)

    def parent_of(self, document: Document | None) -> tuple[str, str]:
        if document and document.subject_id:
            return f"{self.list_address}attachments/?user={document.subject_id}", Attachments.title
        return super().parent_of(document)

    def heading(self, document: Document) -> str:
        return document.name

    def facts(self, caller: Caller, document: Document) -> dict[str, Any]:
        return {
            "User": cells.user_link(document.subject) if document.subject else "",
            "Agent": cells.agent_link(document.owning_agent),
            "Thread": cells.link(Thread, document.thread_id, "The thread it is attached to"),
            "Status": cells.aside(cells.badge(document.status), document.error),
            "Format": document.format,
            "Size": rounded_size(document.size),
            "Uploaded": when(document.uploaded_at),
        }

    def tables(self, request: Any, document: Document) -> list[cells.Table]:
        page = page_from(request, document.passages.all(), oldest_first=True)
        passages = [[cells.prose(each.text), each.location] for each in page.rows]
        return [cells.Table("Passages", ["Text", "Where"], passages, page.next_cursor)]

    @Button("Retry", "retry", at_once=True, when=lambda row: row.status == Document.Status.FAILED)
    def retry(self, request: Any, document: Document) -> Any:
        return self.done(request, "Queued.", services.retry_document(request.caller, document))

    @Button("Delete", "delete", tone="danger")
    def delete(self, request: Any, document: Document) -> Any:
        return prompts.ask_to_remove(
            self,
            request,
            lambda: services.delete_document(request.caller, document),
            title="Delete this file?",
            says="The file and its passages are erased.",
            quotes=[document.name],
            submit="Delete",
        )
