from celery import shared_task

from apps.dashboard.services import tallies


@shared_task(name="dashboard.tally_recalls")
def tally_recalls() -> None:
    tallies.tally_recalls()
