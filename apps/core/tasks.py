from datetime import timedelta

from celery import shared_task
from django.utils import timezone

from apps.core import idempotency, jobs, ratelimit
from apps.core.models import Job

KEEP_FINISHED_JOBS = timedelta(days=14)


@shared_task(name="core.run_job")
def run_job(job_id: str) -> None:
    jobs.deliver(job_id)


@shared_task(name="core.sweep_jobs")
def sweep_jobs() -> None:
    jobs.sweep()


@shared_task(name="core.prune")
def prune() -> None:
    Job.objects.filter(finished_at__lt=timezone.now() - KEEP_FINISHED_JOBS).delete()
    idempotency.prune()
    ratelimit.prune()
