"""Sends what is due, signed by the Standard Webhooks scheme."""

import asyncio
import base64
import hmac
import ssl
import threading
import time
from datetime import timedelta
from functools import cache
from uuid import UUID

import httpx
from django.db import connection, transaction
from django.utils import timezone

from apps.core.errors import Problem
from apps.core.locks import release_connection
from apps.core.network import Address
from apps.webhooks import addresses
from apps.webhooks.models import Delivery
from apps.workspaces.api import json

RETRY_AFTER = [timedelta(seconds=it) for it in (5, 30, 300, 1800, 7200, 18_000, 36_000, 36_000)]
PRESUMED_LOST_AFTER = timedelta(minutes=2)
SECONDS_TO_ANSWER, SECONDS_TO_CONNECT = 15, 5
MOST_AT_ONCE = 16

_busy: set[UUID] = set()
_busy_lock = threading.Lock()


def start_sending() -> None:
    """Each webhook gets a thread, so that a slow receiver holds up no job and no other webhook."""
    due = Delivery.objects.filter(due_at__lte=timezone.now())
    for webhook_id in due.values_list("webhook_id", flat=True).distinct():
        with _busy_lock:
            if webhook_id not in _busy and len(_busy) < MOST_AT_ONCE:
                threading.Thread(target=_in_thread, args=[webhook_id], daemon=True).start()
                _busy.add(webhook_id)


def _in_thread(webhook_id: UUID) -> None:
    try:
        send_due(webhook_id)
    finally:
        with _busy_lock:
            _busy.discard(webhook_id)
        connection.close()


def send_due(webhook_id: UUID) -> None:
    """Oldest first. It stops at a failure, to spare a receiver that is down."""
    while delivery := _claim(webhook_id):
        release_connection()
        arrived, outcome = _attempt(delivery)
        row = Delivery.objects.filter(id=delivery.id)
        if arrived or delivery.attempts > len(RETRY_AFTER):
            status = Delivery.Status.DONE if arrived else Delivery.Status.FAILED
            row.update(outcome=outcome, status=status, due_at=None)
        else:
            row.update(outcome=outcome, due_at=timezone.now() + RETRY_AFTER[delivery.attempts - 1])
        if not arrived:
            return


@transaction.atomic
def _claim(webhook_id: UUID) -> Delivery | None:
    due = Delivery.objects.filter(webhook_id=webhook_id, due_at__lte=timezone.now())
    free = due.select_related("webhook").select_for_update(skip_locked=True, of=["self"])
    if delivery := free.order_by("due_at").first():
        delivery.attempts += 1
        delivery.due_at = timezone.now() + PRESUMED_LOST_AFTER
        delivery.save(update_fields=["attempts", "due_at"])
    return delivery


def _attempt(delivery: Delivery) -> tuple[bool, str]:
    try:
        url = addresses.parsed(delivery.webhook.url)
        posting = _post(url, addresses.allowed_addresses(url), delivery)
        status = asyncio.run(asyncio.wait_for(posting, SECONDS_TO_ANSWER))
    except Problem as problem:
        return False, problem.detail
    except TimeoutError:
        return False, f"No answer within {SECONDS_TO_ANSWER} seconds."
    except (OSError, httpx.HTTPError) as error:
        if refusal := _refused_certificate(error):
            return False, f"Its certificate was refused: {refusal.verify_message.rstrip('.')}."
        return False, f"It could not be reached ({type(error).__name__})."
    remark = " Redirects are not followed." if 300 <= status < 400 else ""
    return 200 <= status < 300, f"It answered {status}.{remark}"


async def _post(url: httpx.URL, allowed: list[Address], delivery: Delivery) -> int:
    event = {"type": delivery.event, "timestamp": delivery.created_at, "data": delivery.data}
    body = json.dumps(event)
    headers = {"Host": url.netloc.decode(), "Content-Type": "application/json"}
    headers |= {"User-Agent": "memoryhub", **_signature(delivery, body)}
    options = {"sni_hostname": url.raw_host.decode(), "timeout": {"connect": SECONDS_TO_CONNECT}}
    # A bare transport follows no redirect, uses no proxy, logs no address and reads no body.
    async with httpx.AsyncHTTPTransport(verify=_trust()) as transport:
        failures: list[httpx.HTTPError] = []
        for address in allowed:
            pinned = url.copy_with(host=str(address))
            request = httpx.Request(
                "POST", pinned, headers=headers, content=body, extensions=options
            )
            try:
                return (await transport.handle_async_request(request)).status_code
            except (httpx.ConnectError, httpx.ConnectTimeout) as error:
                failures.append(error)
    raise next(filter(_refused_certificate, failures), failures[0])


def _refused_certificate(error: BaseException | None) -> ssl.SSLCertVerificationError | None:
    while error is not None and not isinstance(error, ssl.SSLCertVerificationError):
        error = error.__cause__ or error.__context__
    return error


def _signature(delivery: Delivery, body: bytes) -> dict[str, str]:
    id_, now = str(delivery.id), str(int(time.time()))
    digest = hmac.digest(delivery.webhook.signing_key, f"{id_}.{now}.".encode() + body, "sha256")
    signature = f"v1,{base64.b64encode(digest).decode()}"
    return {"webhook-id": id_, "webhook-timestamp": now, "webhook-signature": signature}


@cache
def _trust() -> ssl.SSLContext:
    return httpx.create_ssl_context()
