"""The fleet protocol's order: newest created first, then key descending.

A cursor holds its own place in that order, so it still works once its entry has been deleted.
"""

import re
from datetime import UTC, datetime, timedelta
from typing import NamedTuple

from django.db.models import Q, QuerySet
from django.utils.http import urlsafe_base64_decode, urlsafe_base64_encode

from apps.core.errors import Invalid
from apps.core.limits import check_storable
from apps.teams.models import Entry

_EPOCH = datetime(1970, 1, 1, tzinfo=UTC)
_MICROSECOND = timedelta(microseconds=1)
_CURSOR = re.compile(r"after_([0-9]{1,17})_([A-Za-z0-9_-]+)")


class Page(NamedTuple):
    entries: list[Entry]
    next_cursor: str | None


def page(wanted: QuerySet[Entry], *, among: QuerySet[Entry], limit: int, after: str = "") -> Page:
    """``after`` is a cursor or the key of any entry ``among`` the fleet's, wanted or not."""
    if after:
        created_at, key = _place(among, after)
        wanted = wanted.filter(Q(created_at__lt=created_at) | Q(created_at=created_at, key__lt=key))
    found = list(wanted.order_by("-created_at", "-key")[: limit + 1])
    return Page(found[:limit], _cursor(found[limit - 1]) if len(found) > limit else None)


def _cursor(entry: Entry) -> str:
    created = (entry.created_at - _EPOCH) // _MICROSECOND
    return f"after_{created}_{urlsafe_base64_encode(entry.key.encode())}"


def _place(among: QuerySet[Entry], after: str) -> tuple[datetime, str]:
    check_storable(after, "starting_after")
    if cursor := _CURSOR.fullmatch(after):
        try:
            key = urlsafe_base64_decode(cursor[2]).decode()
        except ValueError:
            key = ""
        if key and "\x00" not in key:
            return _EPOCH + int(cursor[1]) * _MICROSECOND, key
    for place in among.filter(key=after).values_list("created_at", "key"):
        return place
    raise Invalid(
        "'starting_after' is neither a next_cursor nor a key of this fleet.", field="starting_after"
    )
