from celery import shared_task

from apps.index import upkeep


@shared_task(name="index.fill_vectors")
def fill_vectors() -> int:
    return upkeep.fill_vectors(seconds=25)


@shared_task(name="index.prune_changes")
def prune_changes() -> int:
    return upkeep.prune_changes()
