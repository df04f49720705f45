"""Keeps what an erasure took under seal, until it is undone or becomes final."""

import zlib
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from typing import Any
from uuid import UUID

import orjson
from cryptography.exceptions import InvalidTag
from cryptography.hazmat.primitives.ciphers.aead import AESGCM
from django.apps import apps
from django.core.files.storage import default_storage
from django.db import transaction
from django.db.models import QuerySet
from django.utils import timezone
from django.utils.crypto import salted_hmac

from apps.audit import ledger
from apps.audit import services as audit
from apps.core.errors import Gone
from apps.privacy import tables
from apps.privacy.erasure import Erasure
from apps.privacy.models import Hold, Receipt, Seal
from apps.privacy.snapshots import Changes
from apps.workspaces.callers import Caller
from apps.workspaces.identities import Identity
from apps.workspaces.models import Channel, Subject

# Every seal has a key of its own and is written once, so one nonce serves them all.
_NONCE = bytes(12)


@dataclass
class Held:
    changes: Changes
    asked: dict[str, Any]  # what the erasure was told to take, for when it must be made again
    request: UUID | None


def of(who: Identity | Subject) -> QuerySet[Hold]:
    return Hold.objects.filter(Hold.is_on(who.agent.id, who.digest))


def seal(receipt: Receipt, who: Identity, held: Held, linked: list[str]) -> None:
    """Call it before the erasure commits, while the files that it lets go of are still there."""
    under = Identity.named(who.agent, who.subscriber, Channel.WEB).digest if who.subscriber else ""
    hold, _ = Hold.objects.get_or_create(
        {"linked_digests": linked},
        receipt=receipt,
        agent=who.agent,
        digest=who.digest,
        subscriber_digest=under,
    )
    hold.seals.all().delete()
    _put(hold, "", zlib.compress(orjson.dumps(held), 1))
    for name in _files_of(held.changes):
        with suppress(FileNotFoundError), default_storage.open(name) as file:
            _put(hold, name, file.read())
    # An earlier hold may contain what this erasure took, so it must not outlast this one.
    earlier = Receipt.objects.filter(hold__in=of(who), id__lt=receipt.id)
    earlier.filter(final_at__gt=receipt.final_at).update(final_at=receipt.final_at)


def unseal(hold: Hold) -> Held:
    held = orjson.loads(zlib.decompress(sealed_file(hold, "") or b""))
    return Held(
        Changes(**held["changes"]), held["asked"], held["request"] and UUID(held["request"])
    )


def sealed_file(hold: Hold, name: str) -> bytes | None:
    for part in hold.seals.filter(file=name):
        try:
            return _cipher(part).decrypt(_NONCE, bytes(part.data), None)
        except InvalidTag:
            raise Gone("This erasure cannot be undone: the secret key has changed since.") from None
    return None


def end(erasure: Erasure, holds: QuerySet[Hold]) -> None:
    """Make these erasures final."""
    for hold in holds.select_for_update(of=["self"]).select_related("receipt").order_by("id"):
        receipt = hold.receipt
        Receipt.objects.filter(id=receipt.id).update(final_at=None)
        hold.delete()
        erasure.counts["holds"] += 1
        ledger.record(ledger.Kind.FINAL, receipt_id=receipt.id)
        ids: dict[str, Any] = {"agent_id": receipt.agent_id, "subject_id": receipt.subject_id}
        audit.changed(erasure.caller, "erasure.final", [receipt.id], **ids)


def end_those_due() -> None:
    due = Hold.objects.filter(receipt__final_at__lte=timezone.now())
    for hold in due.select_related("agent__workspace"):
        with transaction.atomic():
            end(Erasure(Caller.system(hold.agent.workspace)), due.filter(id=hold.id))


def _files_of(changes: Changes) -> Iterator[str]:
    for label, row in changes.deleted:
        yield from filter(None, (row[name] for name in tables.file_fields(apps.get_model(label))))


def _put(hold: Hold, file: str, data: bytes) -> None:
    part = Seal(hold=hold, file=file)
    part.data = _cipher(part).encrypt(_NONCE, data, None)
    part.save(force_insert=True)


def _cipher(part: Seal) -> AESGCM:
    return AESGCM(salted_hmac("privacy.seal", part.id.bytes, algorithm="sha256").digest())
