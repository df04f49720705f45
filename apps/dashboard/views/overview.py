from uuid import UUID

from django.contrib import messages
from django.http import HttpResponse
from django.shortcuts import render
from django.template.defaultfilters import pluralize

from apps.dashboard.selectors import overview as selectors
from apps.dashboard.selectors.jobs import failed_jobs
from apps.dashboard.views.setup.first_steps import guide
from apps.workspaces import services
from apps.workspaces.callers import Ability
from apps.workspaces.pages.base import PageRequest, go_to, page, reload

JOBS_SHOWN = 5
JOBS_RETRIED_AT_ONCE = 500
JOB_NAMES = {
    "learning.after_turn": "Learning from a turn",
    "learning.review": "Reviewing a conversation",
    "learning.curate": "Curation",
    "transfer.import": "An import",
    "privacy.erase": "A large erasure",
}


@page(Ability.READ_SETTINGS)
def overview(request: PageRequest) -> HttpResponse:
    caller = request.caller
    found = selectors.overview(caller)
    agents = {row.agent.id: row.agent for row in found.agents}
    totals = found.totals
    is_new = not (totals["notes"] or any(found.activity.learned)) and caller.can(Ability.MANAGE)
    context = {
        "overview": found,
        "totals": totals,
        "recalled": sum(found.activity.recalled),
        "under_way": [
            (job, JOB_NAMES.get(job.kind, job.kind), 100 * job.done // job.total)
            for job in selectors.long_jobs(caller)[:JOBS_SHOWN]
        ],
        "jobs": [
            (job, JOB_NAMES.get(job.kind, job.kind), job.agent_id and agents.get(job.agent_id))
            for job in failed_jobs(caller)[:JOBS_SHOWN]
        ],
        "is_new": is_new,
        **guide(request),
    }
    return render(request, "overview/overview.html", context)


@page(Ability.MANAGE, methods=("POST",))
def retry_job(request: PageRequest, job_id: UUID) -> HttpResponse:
    services.retry_job(request.caller, job_id)
    messages.success(request, "The job is queued again.")
    return reload(request, "overview")


@page(Ability.MANAGE, methods=("POST",))
def retry_jobs(request: PageRequest) -> HttpResponse:
    failed = failed_jobs(request.caller).reverse()[:JOBS_RETRIED_AT_ONCE]
    count = len(services.retry_jobs(request.caller, failed))
    messages.success(request, f"{count} job{pluralize(count, ' is,s are')} queued again.")
    return go_to(request, "overview")
