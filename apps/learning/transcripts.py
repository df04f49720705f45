"""What a reader is shown and what it gives back. Plain data, with no Django in it."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from datetime import datetime
from typing import Any, Literal, NamedTuple, Protocol
from uuid import UUID

from apps.language.reader import Field
from apps.memories.statements import Statement


@dataclass(frozen=True)
class Utterance:
    """A message or a feedback comment. Secrets are already masked."""

    id: UUID
    role: Literal["user", "assistant", "system", "tool", "feedback"]
    text: str
    at: datetime  # in the sender's own offset
    by_owner: bool = False  # only the thread owner's words may become notes
    is_new: bool = True  # older ones are there to explain a short answer or "forget that"
    name: str = ""
    from_mcp: bool = False
    tool_failed: bool = False
    thumbs_down: bool = False


@dataclass(frozen=True)
class KnownNote:
    """A note as a language model is shown it, and as a browser carries it."""

    id: UUID
    text: str
    kind: str
    said_at: datetime
    slot: str = ""
    value: str = ""
    entities: tuple[str, ...] = ()
    source_ids: tuple[UUID, ...] = ()  # the utterances it quotes


class Turn(NamedTuple):
    """Something the owner said, with what led up to it."""

    said: Utterance
    asked: str  # the assistant's words just before
    earlier: tuple[Utterance, ...]  # the owner's last few messages, oldest first


@dataclass(frozen=True)
class Transcript:
    """One thread as a reader sees it, oldest utterance first."""

    utterances: tuple[Utterance, ...]
    fields: tuple[Field, ...] = ()
    sensitive_allowed: bool = False
    notes: tuple[KnownNote, ...] = ()  # the active notes that may bear on it
    focus: str = ""
    earlier_requests: tuple[str, ...] = ()  # the owner's recent words in other threads
    speaker: str = ""  # the owner's name, where it is known
    values: Mapping[str, Any] = field(default_factory=dict)  # of the profile fields
    nearest: Mapping[UUID, tuple[UUID, ...]] = field(default_factory=dict)  # notes, by utterance

    def turns(self) -> Iterator[Turn]:
        asked, earlier = "", tuple[Utterance, ...]()
        for said in self.utterances:
            if said.by_owner:
                yield Turn(said, asked, earlier)
                asked, earlier = "", (*earlier[-5:], said)
            elif said.role == "assistant" and said.text.strip():
                asked = said.text


class Passed(NamedTuple):
    """Why an utterance, or a part of it, gave nothing. The reason is a fixed word."""

    source_id: UUID | None
    reason: str


class Forgetting(NamedTuple):
    """A request to forget as a language model read it, with what it took to be meant."""

    source_id: UUID
    quote: str
    scope: str
    notes: tuple[UUID, ...]
    fields: tuple[str, ...]
    messages: tuple[UUID, ...]


@dataclass(frozen=True)
class Findings:
    reader: Literal["builtin", "model"]
    statements: tuple[Statement, ...] = ()
    passed: tuple[Passed, ...] = ()
    tokens_used: int = 0
    requests: tuple[Forgetting, ...] = ()


class Reader(Protocol):
    """Turns messages into statements that may be learned. It knows no database."""

    is_slow: bool  # it waits on another server
    needs_notes: bool  # it is shown the person's notes

    def after_turn(self, transcript: Transcript) -> Findings:
        """What lasts in the new utterances."""

    def review(self, transcript: Transcript) -> Findings:
        """Possible lessons from the whole thread, the best first."""
