from collections.abc import Collection
from uuid import UUID

from django.utils import timezone

from apps.core.registry import Owner, declare
from apps.jobs.models import Job


def _close_jobs(subject_ids: Collection[UUID]) -> int:
    """Empty the jobs but keep their ids, so that whoever waits on one gets an answer."""
    return Job.objects.filter(subject_id__in=subject_ids).update(
        subject_id=None,
        payload={},
        result={"erased": True},
        error="",
        status=Job.Status.DONE,
        finished_at=timezone.now(),
    )


declare(Job, Owner.SUBJECT, "subject_id", store="jobs", exported=False, erase=_close_jobs)
declare(Job, Owner.AGENT, "agent_id", store="jobs", exported=False)
declare(Job, Owner.WORKSPACE, "workspace_id", store="jobs", exported=False)
