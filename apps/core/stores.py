from apps.core import idempotency
from apps.core.models import IdempotencyRecord, RateWindow
from apps.core.registry import Owner, declare, exempt

declare(
    IdempotencyRecord,
    Owner.SUBJECT,
    "refers_to",
    store="stored_answers",
    exported=False,
    erase=idempotency.scrub,
)
declare(IdempotencyRecord, Owner.WORKSPACE, "workspace_id", store="stored_answers", exported=False)
exempt(RateWindow, because="It holds counters under keyed hashes, for an hour at most.")
