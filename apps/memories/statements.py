"""What goes into the deciding function and what comes out. Plain data, with no Django in it."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from datetime import datetime
from enum import StrEnum
from functools import cached_property
from typing import Any
from uuid import UUID

from apps.core.ids import uuid7
from apps.language.reader import Sense
from apps.memories import wording

ACTIVE, SUPERSEDED, RETIRED = "active", "superseded", "retired"


@dataclass(frozen=True)
class Statement:
    """Something said or written about a person, whichever way it came in."""

    text: str  # empty when the words only fill profile fields
    said_at: datetime
    source: str = "extracted"  # one of ``Note.Source``
    sense: Sense | None = None  # None while the built-in model cannot be had
    details: Mapping[str, Any] = field(default_factory=dict)  # other columns of its note
    values: Mapping[str, Any] = field(default_factory=dict)  # profile values, by field
    valid_from: datetime | None = None

    quote: str = ""
    source_id: UUID | None = None  # the message or comment in which the quote stands
    is_comment: bool = False
    follows: UUID | None = None  # the same person's message before that one
    via: UUID | None = None  # the linked identity that it came through
    carries: UUID | None = None  # a note whose words are part of the text

    # What a language model or a person has said of it in so many words.
    repeats: UUID | None = None
    replaces: tuple[UUID, ...] = ()
    conflicts_with: tuple[UUID, ...] = ()
    edits: UUID | None = None
    raw: bool = False  # it may not replace another note that was written directly

    id: UUID = field(default_factory=uuid7)  # of its note, if it gets one of its own


@dataclass(frozen=True)
class Known:
    """A note, as far as deciding needs to know it."""

    id: UUID
    text: str
    sense: Sense | None
    said_at: datetime
    last_said_at: datetime
    valid_from: datetime
    source: str = "extracted"
    kind: str = "fact"
    key: str = ""
    metadata: Mapping[str, Any] = field(default_factory=dict)
    status: str = ACTIVE
    successor: UUID | None = None
    until: datetime | None = None  # when it stopped being true, or was retired
    reviser: UUID | None = None
    source_ids: frozenset[UUID] = frozenset()
    parts: tuple["Known", ...] = ()  # the notes that it was merged from
    kept_beside: frozenset[UUID] = frozenset()  # a person decided that both hold

    @classmethod
    def of(cls, said: Statement) -> "Known":
        return cls(
            id=said.id,
            text=said.text,
            sense=said.sense,
            said_at=said.said_at,
            last_said_at=said.said_at,
            valid_from=min(said.valid_from or said.said_at, said.said_at),
            source=said.source,
            source_ids=frozenset(filter(None, [said.source_id])),
            **{name: it for name, it in said.details.items() if name in _DECIDING_DETAILS},
        )

    @cached_property
    def digest(self) -> str:
        return wording.digest(self.text)

    @property
    def is_written(self) -> bool:
        """A program or a person chose its words, and nothing tells since when they hold."""
        return self.source in ("key", "member", "user", "system")


_DECIDING_DETAILS = ("kind", "key", "metadata")


class Action(StrEnum):
    """The values are the words that a job's result uses."""

    ADD = "added"
    ADD_AS_HISTORY = "outdated"
    CONFIRM = "confirmed"
    REWORD = "updated"
    SUPERSEDE = "superseded"
    DISPUTE = "contradicted"
    LINK = "linked"
    FILL = "filled"
    SKIP = "skipped"
    RESTORE = "restored"
    RETIRE = "retired"
    AMEND = "amended"
    MERGE = "merged"
    UNMERGE = "unmerged"


@dataclass(frozen=True)
class Change:
    action: Action
    note_id: UUID
    said: Statement | None = None  # what brought it about
    other_id: UUID | None = None  # the note's successor, reviser or rival
    valid_from: datetime | None = None
    until: datetime | None = None
    details: Mapping[str, Any] = field(default_factory=dict)  # the columns to amend
    reason: str = ""  # why a statement was skipped or a note retired, or what became of a value
