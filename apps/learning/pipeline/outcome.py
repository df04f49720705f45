"""What a pass did, as a job's result holds it: ids and fixed words."""

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any
from uuid import UUID

Result = dict[str, Any]

_LISTS = ("saved", "fields", "forgotten", "rejected")
_UNREMARKABLE = ("nothing_durable", "not_the_user")


@dataclass
class Outcome:
    extractor: str = ""
    tokens_used: int = 0
    reason: str = ""  # what kept the whole pass from learning
    entries: list[tuple[str, UUID | None, Result]] = field(default_factory=list)

    def add(self, heading: str, source_id: UUID | None, **entry: Any) -> None:
        self.entries.append((heading, source_id, entry))

    def reject(self, source_id: UUID | None, reason: str) -> None:
        self.add("rejected", source_id, reason=reason)

    def added_to(
        self, earlier: Result, concerns: Callable[[UUID | None], bool] = lambda _: True
    ) -> Result:
        """An earlier result, with the entries whose source concerns it."""
        result: Result = {heading: list(earlier.get(heading, ())) for heading in _LISTS}
        for heading, source_id, entry in self.entries:
            if concerns(source_id):
                result[heading].append({**entry, "message": source_id})
        reasons = [entry["reason"] for entry in result["rejected"]]
        telling = (reason for reason in reasons if reason not in _UNREMARKABLE)
        did_something = result["saved"] or result["fields"] or result["forgotten"]
        return result | {
            "reason": None if did_something else self.reason or next(telling, "nothing_durable"),
            "extractor": self.extractor or earlier.get("extractor"),
            "tokens_used": earlier.get("tokens_used", 0) + self.tokens_used * concerns(None),
        }
