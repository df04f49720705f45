"""What an extractor is shown and what it may propose. Plain data, with no Django in it.

An extractor has two methods from a ``Reading`` to an ``Extraction``: ``after_turn`` for what is
durable in the new utterances, and ``review`` for at most one lesson from the whole thread.
It only proposes. The pipeline checks every proposal and applies those that pass.
"""

from dataclasses import dataclass
from datetime import datetime
from typing import Any, Literal
from uuid import UUID

NoteKind = Literal["fact", "preference", "correction", "definition", "project", "recovery"]


@dataclass(frozen=True)
class Utterance:
    """A message or a feedback comment. Secrets are already masked."""

    id: UUID
    role: Literal["user", "assistant", "system", "tool", "feedback"]
    text: str
    at: datetime
    by_owner: bool = False  # only the thread owner's words may become notes
    is_new: bool = True  # older ones are there to explain a short answer or "forget that"
    name: str = ""
    from_mcp: bool = False
    tool_failed: bool = False
    thumbs_down: bool = False


@dataclass(frozen=True)
class KnownNote:
    id: UUID
    text: str
    kind: str
    said_at: datetime
    slot: str = ""
    value: str = ""
    entities: tuple[str, ...] = ()
    source_ids: tuple[UUID, ...] = ()  # the utterances it quotes


@dataclass(frozen=True)
class FieldSpec:
    name: str
    type: Literal["text", "number", "boolean", "date", "choice", "list"]
    description: str = ""
    choices: tuple[str, ...] = ()
    current: Any = None


@dataclass(frozen=True)
class Reading:
    """One thread as an extractor sees it, oldest utterance first."""

    utterances: tuple[Utterance, ...]
    notes: tuple[KnownNote, ...] = ()  # the subject's active notes that may bear on it
    fields: tuple[FieldSpec, ...] = ()
    focus: str = ""
    earlier_requests: tuple[str, ...] = ()  # the owner's recent words in other threads


@dataclass(frozen=True)
class SaveNote:
    source_id: UUID
    quote: str  # an exact span of that utterance
    text: str  # a short statement that stands alone
    kind: NoteKind = "fact"
    entities: tuple[str, ...] = ()
    slot: str = ""  # what it is about, such as "employer" or "pet"
    value: str = ""  # what fills the slot; the same slot and value is a repeat
    exclusive: bool = False  # a person has one of these at a time, so a new value replaces
    repeats: UUID | None = None
    replaces: tuple[UUID, ...] = ()
    conflicts_with: tuple[UUID, ...] = ()  # neither clearly wins
    valid_from: datetime | None = None
    useful_to_all: bool = False


@dataclass(frozen=True)
class SetField:
    source_id: UUID
    quote: str
    name: str
    value: Any


@dataclass(frozen=True)
class Outdate:
    """The user said these notes stopped being true, and nothing takes their place."""

    source_id: UUID
    quote: str
    note_ids: tuple[UUID, ...]


@dataclass(frozen=True)
class Forget:
    """The user asked for particular things to be forgotten."""

    source_id: UUID
    quote: str
    note_ids: tuple[UUID, ...] = ()
    field_names: tuple[str, ...] = ()
    about: str = ""  # their description of it, for words that never became a note
    is_topic: bool = False  # ``about`` covers more than the notes: "all I said about my divorce"
    message_ids: tuple[UUID, ...] = ()  # messages that go whole


@dataclass(frozen=True)
class ForgetEverything:
    source_id: UUID
    quote: str


Proposal = SaveNote | SetField | Outdate | Forget | ForgetEverything


@dataclass(frozen=True)
class Passed:
    """Why an utterance gave nothing. The reason is a fixed word, never content."""

    source_id: UUID | None
    reason: str


@dataclass(frozen=True)
class Extraction:
    proposals: tuple[Proposal, ...] = ()
    passed: tuple[Passed, ...] = ()
    tokens_used: int = 0
    # One new utterance repeats or withdraws what another proposed, so only the net is here.
    condensed: bool = False
