import json
from typing import Any

from django.contrib import admin
from django.db.models import QuerySet
from django.utils.html import format_html

from apps.jobs.models import Job
from apps.learning import reasons
from apps.workspaces import access, services
from apps.workspaces.admin_site import cells
from apps.workspaces.admin_site.base import Button, ScopedAdmin
from apps.workspaces.admin_site.lists import Filters, choice
from apps.workspaces.callers import Caller
from apps.workspaces.models import Agent, Subject
from apps.workspaces.pages.times import when


class JobFilters(Filters):
    status = choice("Status", Job.Status.choices)


@admin.register(Job)
class JobAdmin(ScopedAdmin):
    title = "Jobs"
    intro = "Learning, parsing and curation. A job holds ids and counts, and is kept for two weeks."
    empty = "Jobs appear when agents hand over messages or documents."
    filters = JobFilters
    agent_path, user_path = "agent_id", "subject_id"
    search_fields = ["kind"]
    search_help_text = "Kind, such as review"
    list_display = [
        *("kind", cells.badge_column("status"), "outcome", "attempts"),
        cells.time_column("created_at", "Queued"),
    ]

    def rows(self, caller: Caller) -> QuerySet[Job]:
        return access.jobs(caller)

    @admin.display(description="Outcome")
    def outcome(self, job: Job) -> str:
        if job.total and job.status in Job.UNFINISHED:
            return f"{100 * job.done // job.total}% done"
        saved = len(job.result.get("saved") or ())
        explained = reasons.SENTENCES.get(job.result.get("reason", ""), "")
        return job.error or (f"Notes saved: {saved}" if saved else explained)

    def heading(self, job: Job) -> str:
        return job.kind

    def facts(self, caller: Caller, job: Job) -> dict[str, Any]:
        result = json.dumps(job.result, indent=2)
        return {
            "Status": cells.badge(job.status),
            "Outcome": self.outcome(job),
            "Attempts": job.attempts,
            "Agent": cells.link(Agent, job.agent_id),
            "User": cells.link(Subject, job.subject_id),
            "Queued": when(job.created_at),
            "Finished": job.finished_at and when(job.finished_at),
            "Result": format_html("<pre>{}</pre>", result) if job.result else "",
        }

    @Button("Retry", "retry", at_once=True, when=lambda job: job.status == Job.Status.FAILED)
    def retry(self, request: Any, job: Job) -> Any:
        return self.done(request, "Queued again.", services.retry_job(request.caller, job.id))
