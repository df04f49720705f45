"""Makes a statement of some words. Both readers end here, so both obey the same limits."""

import re
from datetime import UTC, datetime, time
from typing import Any

from apps.core.limits import VALUE_BYTES
from apps.language.dates import first_date, relative_dates
from apps.language.secrets import find_secret
from apps.learning.transcripts import Utterance
from apps.memories.statements import Statement

_MASK = re.compile(r"\[(?:redacted|forgotten|withheld)\b", re.I)


class Rejected(Exception):
    def __init__(self, reason: str) -> None:
        self.reason = reason


def statement(
    said: Utterance, quote: str, text: str, *, is_dated: bool = True, **more: Any
) -> Statement:
    """A relative date gets its day beside it. In a rule or a term, it names no one day."""
    stored = f"{text} {' '.join(map(str, more.get('values', {}).values()))}"
    if max(len(stored.encode()), len(quote.encode())) > VALUE_BYTES:
        raise Rejected("too_large")
    if _MASK.search(stored) or find_secret(stored):
        raise Rejected("secret")
    days = relative_dates(quote, said.at) if is_dated and text else []
    if unnamed := [day for day in dict.fromkeys(days) if day not in text]:
        text = f"{text.rstrip('. ')} ({', '.join(unnamed)})"
    sense = more.get("sense")
    day = first_date(quote, said.at) if days or (sense and sense.topic == "event") else None
    return Statement(
        text,
        said.at,
        valid_from=datetime.combine(day, time(), UTC) if day else None,
        quote=quote,
        source_id=said.id,
        is_comment=said.role == "feedback",
        **more,
    )
