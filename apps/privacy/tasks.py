from celery import shared_task

from apps.core.locks import try_lock
from apps.jobs import services as jobs
from apps.privacy import binning, holds, retention
from apps.privacy.erasure import EMPTY_BIN
from apps.privacy.services import replaying

jobs.handler(EMPTY_BIN)(binning.empty)


@shared_task(name="privacy.clean_up")
def clean_up() -> None:
    with try_lock("privacy.clean_up") as free:
        if free:
            retention.clean_up()
            replaying.catch_up()


@shared_task(name="privacy.end_holds")
def end_holds() -> None:
    holds.end_those_due()
    binning.adopt_orphans()
