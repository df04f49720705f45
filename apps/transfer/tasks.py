from celery import shared_task

from apps.memories.models import Note
from apps.transfer.services import expiry, importing, uploads

uploads.handler(importing.IMPORT)(importing.run)


@shared_task(name="transfer.retire_expired")
def retire_expired() -> None:
    expiry.retire_expired(Note.objects.all())
