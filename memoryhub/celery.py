import os
from typing import Any

from celery import Celery, signals
from kombu.transport import TRANSPORT_ALIASES

os.environ.setdefault("DJANGO_SETTINGS_MODULE", "memoryhub.settings")
os.environ.setdefault("CELERY_SKIP_CHECKS", "true")  # `memoryhub doctor` runs them.
TRANSPORT_ALIASES["pgmq"] = "memoryhub.broker.transport:Transport"

app = Celery("memoryhub")
app.config_from_object("django.conf:settings", namespace="CELERY")
app.autodiscover_tasks()


@signals.setup_logging.connect
def keep_djangos_logging(**kwargs: Any) -> None:
    """Celery leaves logging alone when this signal has a receiver."""
