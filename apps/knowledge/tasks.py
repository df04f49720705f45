from celery import shared_task

from apps.jobs import services as jobs
from apps.knowledge import files, services
from apps.knowledge.services import vectors
from apps.knowledge.services.lifecycle import PARSE

jobs.handler(PARSE)(services.process)
jobs.handler(vectors.EMBED)(vectors.embed)


@shared_task(name="knowledge.tidy")
def tidy() -> None:
    services.fail_abandoned()
    vectors.clear_abandoned()
    files.sweep()
