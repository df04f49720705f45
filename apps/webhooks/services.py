from collections.abc import Collection
from contextlib import suppress

from django.db import transaction
from django.db.models import QuerySet
from django.utils import timezone

from apps.audit import ledger
from apps.audit import services as audit
from apps.core.errors import Conflict, Refused
from apps.webhooks import addresses
from apps.webhooks.models import Delivery, Webhook
from apps.workspaces import access
from apps.workspaces.callers import Ability, Caller

MOST_WEBHOOKS = 20


def webhooks(caller: Caller) -> QuerySet[Webhook]:
    caller.require(Ability.ADMINISTER)
    return caller.workspace.webhooks.all()


def deliveries(caller: Caller) -> QuerySet[Delivery]:
    return Delivery.objects.filter(webhook__in=webhooks(caller))


def create_webhook(caller: Caller, *, url: str, events: Collection[str]) -> Webhook:
    if webhooks(caller).count() >= MOST_WEBHOOKS:
        raise Refused(f"A workspace may have {MOST_WEBHOOKS} webhooks.", code="too_many")
    with suppress(OSError):  # the name may not exist yet, and each delivery checks it anew
        addresses.allowed_addresses(addresses.parsed(url))
    with transaction.atomic():
        webhook = caller.workspace.webhooks.create(url=url, events=sorted(set(events)))
        audit.stored(caller, "webhook.create", [webhook.id])
    return webhook


@transaction.atomic
def delete_webhook(caller: Caller, webhook: Webhook) -> None:
    ids = [webhook.id]
    access.one(webhooks(caller), id=webhook.id).delete()
    audit.deleted(caller, "webhook.delete", ids)
    ledger.record(ledger.Kind.WEBHOOK, ids, workspace_id=caller.workspace_id)


@transaction.atomic
def retry_delivery(caller: Caller, delivery: Delivery) -> None:
    failed = deliveries(caller).filter(id=delivery.id, status=Delivery.Status.FAILED)
    if not failed.update(status=Delivery.Status.QUEUED, attempts=0, due_at=timezone.now()):
        raise Conflict("Only a failed delivery can be retried.")
    audit.changed(caller, "delivery.retry", [delivery.id])
