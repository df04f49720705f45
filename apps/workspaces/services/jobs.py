from collections.abc import Iterable
from uuid import UUID

from django.db import transaction

from apps.audit import services as audit
from apps.core.errors import Conflict
from apps.jobs import services as jobs
from apps.jobs.models import Job
from apps.workspaces import access
from apps.workspaces.callers import Ability, Caller


@transaction.atomic
def retry_job(caller: Caller, job_id: UUID) -> Job:
    job = access.one(access.jobs(caller), id=job_id)
    caller.require(Ability.WRITE_MEMORY if job.subject_id else Ability.WRITE_SHARED)
    if job.status != Job.Status.FAILED:
        raise Conflict(f"Only a failed job can be retried, and this one is {job.status}.")
    jobs.retry(job)
    audit.changed(caller, "job.retry", [job.id], agent_id=job.agent_id, subject_id=job.subject_id)
    job.refresh_from_db()
    return job


@transaction.atomic
def retry_jobs(caller: Caller, failed: Iterable[Job]) -> list[Job]:
    """All of them or none."""
    return [retry_job(caller, job.id) for job in failed]
