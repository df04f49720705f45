"""What a pass did, as a job's result holds it: ids and fixed words."""

from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, field
from typing import Any
from uuid import UUID

from apps.learning.transcripts import Findings
from apps.memories.statements import Action, Change, Statement

Result = dict[str, Any]

_LISTS = ("saved", "fields", "forgotten", "open_requests", "rejected")
_TOLD = (
    *(Action.ADD, Action.ADD_AS_HISTORY, Action.CONFIRM),
    *(Action.REWORD, Action.SUPERSEDE, Action.DISPUTE),
)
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

    def note_findings(
        self, findings: Findings, statements: Iterable[Statement], stale: Mapping[UUID, str]
    ) -> None:
        self.extractor = findings.reader
        for passed in findings.passed:
            self.reject(*passed)
        for said in statements:
            if said.id in stale:
                self.reject(said.source_id, stale[said.id])

    def note_changes(self, done: Iterable[Change]) -> None:
        for change in done:
            source_id = change.said.source_id if change.said else None
            if change.action is Action.SKIP:
                self.reject(source_id, change.reason)
            elif change.action is Action.FILL:
                self.add("fields", source_id, value_id=change.note_id, action=change.reason)
            elif change.action in _TOLD:
                self.add("saved", source_id, note_id=change.note_id, action=change.action.value)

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
