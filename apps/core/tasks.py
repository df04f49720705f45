from celery import shared_task

from apps.core import idempotency, ratelimit


@shared_task(name="core.prune")
def prune() -> None:
    idempotency.prune()
    ratelimit.prune()
