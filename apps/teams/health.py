"""Signs that a team's agents add keys where they should be replacing them."""

import re
from collections import defaultdict
from collections.abc import Mapping
from datetime import datetime, timedelta
from typing import NamedTuple

from apps.language.terms import fold, stem

STALE_AFTER = timedelta(days=30)
MANY = 3

_WORD = re.compile(r"[^\W\d_]+")
_CAMEL_HUMP = re.compile(r"(?<=[a-z])(?=[A-Z])")
_REVISION_WORDS = frozenset(
    "v version rev new old final latest current copy draft update updated".split()
)


class Concern(NamedTuple):
    code: str
    detail: str
    keys: list[str]


def concerns(written_at: Mapping[str, datetime], now: datetime) -> list[Concern]:
    """Takes each key with the time it was last written."""
    alike = defaultdict(list)
    for key in sorted(written_at):
        alike[_topic(key)].append(key)
    advice = "Every agent reads them all. Keep one key and rewrite it."
    found = [
        Concern("similar_keys", f"{len(keys)} keys look like versions of one. {advice}", keys)
        for keys in alike.values()
        if len(keys) >= MANY
    ]
    stale = sorted(key for key, at in written_at.items() if now - at > STALE_AFTER)
    if len(stale) >= MANY:
        detail = (
            f"{len(stale)} entries have not been written for {STALE_AFTER.days} days. "
            "Delete those that no longer hold."
        )
        found.append(Concern("stale_keys", detail, stale))
    return found


def _topic(key: str) -> frozenset[str]:
    """What is left of a key without its numbers, dates and words such as "final"."""
    words = _WORD.findall(fold(_CAMEL_HUMP.sub(" ", key)))
    return frozenset(stem(word) for word in words if word not in _REVISION_WORDS)
