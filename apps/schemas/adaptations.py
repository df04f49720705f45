"""How a profile has changed, in sentences."""

from collections.abc import Iterable

from apps.schemas.fields import readable
from apps.schemas.models import FieldChange, Source

LONGEST_SHOWN = 200


def summarise(changes: Iterable[FieldChange]) -> str:
    return "\n".join(map(sentence, changes))


def sentence(change: FieldChange) -> str:
    if change.new is None:
        what = f"was cleared (it was {_quoted(change.old)})"
    elif change.old is None:
        what = f"was set to {_quoted(change.new)}"
    else:
        what = f"changed from {_quoted(change.old)} to {_quoted(change.new)}"
    why = change.reason or change.quote
    how = Source(change.source).label + (f": {_quoted(why)}" if why else "")
    return f"{change.said_at:%Y-%m-%d}: {change.value.name} {what}; {how}."


def _quoted(value: object) -> str:
    text = " ".join(readable(value).split())
    return f"“{text[:LONGEST_SHOWN]}{'…' if len(text) > LONGEST_SHOWN else ''}”"
