from celery import shared_task

from apps.core.locks import try_lock
from apps.privacy import retention


@shared_task(name="privacy.clean_up")
def clean_up() -> None:
    with try_lock("privacy.clean_up") as free:
        if free:
            retention.clean_up()
