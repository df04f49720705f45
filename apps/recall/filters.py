"""Narrow a recall to one repository, one order, one period or some kinds of note."""

from collections.abc import Collection, Mapping
from dataclasses import dataclass, field
from datetime import datetime
from typing import Any

from apps.index.ranking.analysis import metadata_terms


@dataclass(frozen=True)
class Filters:
    metadata: Mapping[str, Any] = field(default_factory=dict)
    since: datetime | None = None
    until: datetime | None = None
    note_kinds: Collection[str] = ()
    strict: bool = False  # whether what has no value for a key is left out too

    def __bool__(self) -> bool:
        return bool(self.metadata or self.since or self.until or self.note_kinds)

    def admit(self, at: datetime, metadata: Mapping[str, Any], note_kind: str = "") -> bool:
        if (self.since and at < self.since) or (self.until and at > self.until):
            return False
        is_of_kind = note_kind in self.note_kinds if note_kind else not self.strict
        return (is_of_kind or not self.note_kinds) and all(
            metadata_terms(key, metadata[key]) == metadata_terms(key, value)
            if key in metadata
            else not self.strict
            for key, value in self.metadata.items()
        )
