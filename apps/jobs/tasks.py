"""A task's name is stored in the messages on the queue, so it does not follow the module's."""

from datetime import timedelta

from celery import shared_task
from django.utils import timezone

from apps.jobs import services
from apps.jobs.models import Job

KEEP_FINISHED_JOBS = timedelta(days=14)


@shared_task(name="core.run_job")
def run_job(job_id: str) -> None:
    services.deliver(job_id)


@shared_task(name="core.sweep_jobs")
def sweep_jobs() -> None:
    services.sweep()


@shared_task(name="jobs.prune")
def prune() -> None:
    Job.objects.filter(finished_at__lt=timezone.now() - KEEP_FINISHED_JOBS).delete()
