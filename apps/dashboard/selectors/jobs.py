from django.db.models import QuerySet

from apps.jobs.models import Job
from apps.knowledge.services.lifecycle import PARSE
from apps.workspaces import access
from apps.workspaces.callers import Caller
from apps.workspaces.models import Agent, Subject


def failed_jobs(
    caller: Caller, agent: Agent | None = None, subject: Subject | None = None
) -> QuerySet[Job]:
    """Newest first. Parsing is left out: a document shows its own failure, and is retried there."""
    found = access.jobs(caller).filter(status=Job.Status.FAILED).exclude(kind=PARSE)
    if agent:
        found = found.filter(agent_id=agent.id)
    if subject:
        found = found.filter(subject_id=subject.id)
    return found.order_by("-id")
