from datetime import timedelta

from celery import shared_task
from django.utils import timezone

from apps.webhooks import sending
from apps.webhooks.models import Delivery

KEEP_DELIVERIES = timedelta(days=14)


@shared_task(name="webhooks.send")
def send() -> None:
    sending.start_sending()


@shared_task(name="webhooks.prune")
def prune() -> None:
    Delivery.objects.filter(created_at__lt=timezone.now() - KEEP_DELIVERIES).delete()
