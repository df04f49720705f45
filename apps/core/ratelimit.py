"""Per-minute limits that hold across processes.

A process draws its allowance from the database in small lots, so few requests pay for a write.
"""

import threading
import time

from django.db import connection
from django.utils.crypto import salted_hmac

from apps.core.errors import RateLimited
from apps.core.models import RateWindow

LOTS_PER_LIMIT = 200

_guard = threading.Lock()
_in_hand: dict[int, dict[str, int]] = {}


def spend(bucket: str, per_minute: int) -> None:
    """Count one request, or refuse it. Call it outside a transaction."""
    minute, second = divmod(int(time.time()), 60)
    with _guard:
        if minute not in _in_hand:
            _in_hand.clear()
        allowances = _in_hand.setdefault(minute, {})
        if allowances.get(bucket, 0) > 0:
            allowances[bucket] -= 1
            return
    granted = _draw(bucket, minute, per_minute)
    if granted <= 0:
        raise RateLimited(
            f"The limit of {per_minute:,} requests a minute is used up.", retry_after=60 - second
        )
    with _guard:
        allowances[bucket] = allowances.get(bucket, 0) + granted - 1


def prune() -> None:
    RateWindow.objects.filter(minute__lt=int(time.time()) // 60).delete()


def _draw(bucket: str, minute: int, per_minute: int) -> int:
    lot = max(1, per_minute // LOTS_PER_LIMIT)
    hidden = salted_hmac("ratelimit", bucket, algorithm="sha256").hexdigest()  # may be an address
    with connection.cursor() as cursor:
        cursor.execute(
            "INSERT INTO core_ratewindow (bucket, minute, drawn) VALUES (%s, %s, %s) "
            "ON CONFLICT (bucket, minute) "
            "DO UPDATE SET drawn = core_ratewindow.drawn + excluded.drawn RETURNING drawn",
            [hidden, minute, lot],
        )
        (drawn,) = cursor.fetchone()
    return int(min(lot, per_minute - (drawn - lot)))
