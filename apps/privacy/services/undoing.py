"""Undoing an erasure that was read from a message, or making it final sooner."""

from typing import Any

from django.db import transaction
from django.db.models import QuerySet
from django.utils import timezone

from apps.audit import ledger
from apps.audit import services as audit
from apps.core.errors import Conflict, Gone
from apps.memories.services.summaries import withdraw_summaries
from apps.privacy import holds, selectors
from apps.privacy.erasure import Erasure
from apps.privacy.models import Hold, Receipt
from apps.privacy.services.facts import Target, erase_facts
from apps.privacy.services.joining import take_in_returned
from apps.privacy.services.personal import PersonalErasure, Repeat
from apps.privacy.services.rebuilding import weigh_the_news
from apps.privacy.services.repeating import erase_again
from apps.privacy.services.restoring import put_back
from apps.workspaces import access
from apps.workspaces.callers import Ability, Caller
from apps.workspaces.identities import Identity

_WHOLE = (Receipt.Kind.USER, Receipt.Kind.THREAD)


@transaction.atomic
def undo(caller: Caller, receipt: Receipt) -> Receipt:
    """Serve again what an erasure took. Undoing it twice changes nothing more."""
    receipt, hold = _lock(caller, receipt)
    if receipt.undone_at:
        return receipt
    if not (hold and receipt.undoable_until):
        raise Gone("This erasure is final, and cannot be undone.", code="final")
    for later in Hold.objects.filter(agent_id=hold.agent_id, digest__in=hold.linked_digests):
        raise Conflict(
            "One of this user's identities has had an erasure since. Undo that first.",
            code="later_erasure",
            receipt_id=str(later.receipt_id),
        )
    ledger.record(ledger.Kind.UNDONE, receipt_id=receipt.id)
    return reverse(caller, hold)


@transaction.atomic
def make_final(caller: Caller, receipt: Receipt) -> Receipt:
    """Earlier holds on the person end with it, since they may contain what it took."""
    receipt, hold = _lock(caller, receipt)
    if receipt.undone_at:
        raise Conflict("This erasure was undone. Forget it again instead.", code="undone")
    if hold:
        holds.end(Erasure(caller), _beside(hold).filter(receipt_id__lte=receipt.id))
    return Receipt.objects.get(id=receipt.id)


def reverse(caller: Caller, hold: Hold) -> Receipt:
    """Later erasures of facts are lifted and made again, so that they reach what comes back."""
    receipt = hold.receipt
    later = _beside(hold).filter(receipt_id__gt=receipt.id).select_related("receipt")
    opened = [(each, holds.unseal(each)) for each in later.order_by("-receipt_id")]
    lifted = [(each, held) for each, held in opened if each.receipt.kind not in _WHOLE]
    order = [*lifted, (hold, holds.unseal(hold))]
    for each, held in opened:
        if each.receipt.kind in _WHOLE:
            _check_apart(each, held, [it for other, it in order if other.id < each.id])
    for each, held in order:
        subject = put_back(caller, each, held.changes)
    for each, held in reversed(lifted):
        target, request = Target.from_json(held.asked), held.request
        repeat = Repeat(each.receipt_id, each.receipt.final_at)
        erasure = PersonalErasure(
            caller, Identity.of(subject), subject, request=request, repeat=repeat
        )
        erase_facts(erasure, subject, target, request, until=each.receipt.created_at)
        for entry in selectors.standing_erasures().filter(
            receipt_id=each.receipt_id, kind=ledger.Kind.FACT
        )[:1]:
            erase_again(erasure, subject, entry)
        erasure.close(Receipt.Kind(each.receipt.kind), **held.asked)
        erasure.enter_in_ledger(each.receipt)
    take_in_returned(caller, subject)
    weigh_the_news(subject, receipt.created_at)
    hold.delete()
    withdraw_summaries(subject)
    receipt.final_at, receipt.undone_at = None, timezone.now()
    receipt.save(update_fields=["final_at", "undone_at"])
    ids: dict[str, Any] = {"agent_id": subject.agent_id, "subject_id": subject.id}
    audit.changed(caller, "erasure.undo", [receipt.id], counts=receipt.erased, **ids)
    return receipt


def _check_apart(later: Hold, held: holds.Held, earlier: list[holds.Held]) -> None:
    """What rests on a thread or a user that was erased later cannot come back before that does."""
    gone = {row["id"] for _, row in held.changes.deleted}
    rows = [row for it in earlier for _, row in it.changes.deleted]
    rows += [row for it in earlier for _, row, _ in it.changes.changed]
    named = (value for row in rows for name, value in row.items() if name.endswith("id"))
    if later.receipt.kind == Receipt.Kind.USER or not gone.isdisjoint(map(str, named)):
        raise Conflict(
            f"A later erasure took the {later.receipt.kind} that this belongs to. Undo that first.",
            code="later_erasure",
            receipt_id=str(later.receipt_id),
        )


def _lock(caller: Caller, receipt: Receipt) -> tuple[Receipt, Hold | None]:
    caller.require(Ability.WRITE_MEMORY)
    visible = selectors.receipts(caller).filter(id=receipt.id)
    if access.one(visible).standing:
        access.one(selectors.read_from_chat(caller), id=receipt.id)
    for hold in Hold.objects.filter(receipt=receipt):
        list(hold.agent.subjects.filter(digest=hold.digest).select_for_update(no_key=True))
        list(_beside(hold).order_by("id").select_for_update())
    return Receipt.objects.get(id=receipt.id), Hold.objects.filter(receipt=receipt).first()


def _beside(hold: Hold) -> QuerySet[Hold]:
    return Hold.objects.filter(Hold.is_on(hold.agent_id, hold.digest))
