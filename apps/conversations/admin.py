from typing import Any

from django.contrib import admin
from django.db.models import QuerySet

from apps.conversations import selectors
from apps.conversations.models import Thread
from apps.workspaces.admin_site import cells
from apps.workspaces.admin_site.base import ScopedAdmin
from apps.workspaces.callers import Caller
from apps.workspaces.pages.base import ROWS_PER_PAGE, page_from
from apps.workspaces.pages.times import when


@admin.register(Thread)
class ThreadAdmin(ScopedAdmin):
    title = "Threads"
    empty = "A thread appears when an agent hands over its first messages."
    agent_path, user_path, audited_as = "subject__agent_id", "subject_id", "thread"
    search_fields = ["name"]
    search_help_text = "Thread name"
    list_display = [
        *(cells.text_column("name", "Thread"), cells.user_and_agent, "messages_sent"),
        cells.time_column("last_active_at", "Last active"),
    ]

    def rows(self, caller: Caller) -> QuerySet[Thread]:
        return selectors.threads(caller).select_related("subject__agent")

    @admin.display(description="Messages")
    def messages_sent(self, thread: Thread) -> Any:
        return cells.aside(f"{thread.length:,}", "throwaway" if thread.throwaway else "")

    def heading(self, thread: Thread) -> str:
        return thread.name

    def facts(self, caller: Caller, thread: Thread) -> dict[str, Any]:
        return {
            **cells.whose(thread.subject),
            "Last active": when(thread.last_active_at),
            "Throwaway": "Yes: nothing is learned from it." if thread.throwaway else "",
        }

    def tables(self, request: Any, thread: Thread) -> list[cells.Table]:
        page = page_from(request, thread.messages.all(), oldest_first=True)
        said = [
            [cells.aside(each.role, each.name), cells.prose(each.content), when(each.at)]
            for each in page.rows
        ]
        rated = [
            [f"thumbs {each.rating}", cells.prose(each.comment), when(each.created_at)]
            for each in thread.feedback.order_by("-id")[:ROWS_PER_PAGE]
        ]
        return [
            cells.Table("Messages", ["From", "Message", "When"], said, page.next_cursor),
            cells.Table("Feedback", ["Rating", "Comment", "When"], rated),
        ]
