from typing import Any

from celery.beat import PersistentScheduler, ScheduleEntry
from django.conf import settings

from memoryhub.broker import PERIODIC_HEADER

SHORTEST_EXPIRY_SECONDS = 600


class Scheduler(PersistentScheduler):
    """Keeps periodic tasks from piling up while no worker runs.

    The database broker holds one waiting copy of each. On other brokers old copies expire.
    """

    def apply_async(self, entry: ScheduleEntry, *args: Any, **kwargs: Any) -> Any:
        entry.options["headers"] = {PERIODIC_HEADER: entry.name}
        if settings.BROKER_URL and hasattr(entry.schedule, "seconds"):
            entry.options["expires"] = max(entry.schedule.seconds, SHORTEST_EXPIRY_SECONDS)
        return super().apply_async(entry, *args, **kwargs)
