from celery import shared_task

from apps.teams import services


@shared_task(name="teams.delete_expired")
def delete_expired() -> None:
    services.delete_expired()
