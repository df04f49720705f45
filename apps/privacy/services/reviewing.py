from django.db import transaction
from django.utils import timezone

from apps.audit import services as audit
from apps.core.errors import Conflict
from apps.privacy import selectors
from apps.privacy.models import Receipt
from apps.workspaces import access
from apps.workspaces.callers import Ability, Caller


@transaction.atomic
def mark_reviewed(caller: Caller, receipt: Receipt) -> Receipt:
    """The shared items that an erasure left have been seen to. The first mark stands."""
    caller.require(Ability.ADMINISTER)
    receipt = access.one(selectors.receipts(caller).select_for_update(), id=receipt.id)
    if not receipt.shared:
        raise Conflict("This erasure left no shared items to review.", code="nothing_to_review")
    if receipt.reviewed_at is None:
        receipt.reviewed_at, receipt.reviewer_id = timezone.now(), caller.id
        receipt.save(update_fields=["reviewed_at", "reviewer_id"])
        counts = {"shared": len(receipt.shared)}
        audit.changed(
            caller, "receipt.mark_reviewed", [receipt.id], agent_id=receipt.agent_id, counts=counts
        )
    return receipt
