from celery import shared_task

from apps.jobs import services as jobs
from apps.learning.curation import running as curation
from apps.learning.passes import after_turn, review
from apps.learning.services import passes

jobs.handler("learning.after_turn")(after_turn.run)
jobs.handler("learning.review")(review.run)
jobs.handler("learning.curate")(curation.run)


@shared_task(name="learning.queue_reviews")
def queue_reviews() -> None:
    passes.queue_due_reviews()


@shared_task(name="learning.queue_curation")
def queue_curation() -> None:
    passes.queue_daily_curation()
