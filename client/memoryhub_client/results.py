"""What calls return. Fields that a newer server adds are in `raw`."""

from dataclasses import dataclass, field, fields
from datetime import datetime
from types import UnionType
from typing import Any, Self, dataclass_transform, get_args, get_origin


@dataclass_transform(kw_only_default=True, field_specifiers=(field,))
@dataclass(kw_only=True)
class Result:
    raw: dict[str, Any] = field(default_factory=dict, repr=False, compare=False)

    def __init_subclass__(cls) -> None:
        dataclass(kw_only=True)(cls)

    @classmethod
    def parse(cls, raw: dict[str, Any]) -> Self:
        known = {f.name: _parsed(f.type, raw[f.name]) for f in fields(cls) if f.name in raw}
        return cls(**{**known, "raw": raw})


def _parsed(kind: Any, value: Any) -> Any:
    if value is None:
        return None
    if isinstance(kind, UnionType):
        return _parsed(get_args(kind)[0], value)
    if get_origin(kind) is list:
        return [_parsed(get_args(kind)[0], item) for item in value]
    if kind is datetime:
        return datetime.fromisoformat(value)
    return kind.parse(value) if hasattr(kind, "parse") else value


class Item(Result):
    """`kind` is note, message, passage, profile, entry or project."""

    kind: str
    id: str
    text: str
    score: float
    cite: str
    at: datetime | None = None
    message_id: str | None = None
    thread_id: str | None = None
    document_id: str | None = None
    superseded: bool = False
    explain: dict[str, Any] | None = None


class Context(Result):
    """`text` is ready for a system prompt."""

    text: str
    tokens: int
    items: list[Item]
    omitted: dict[str, Any]


class Fixes(Result):
    """`text` is ready for the model, and empty if no fix is known."""

    text: str
    items: list[Item]


class Citation(Item):
    number: int
    url: str


class CitedAnswer(Result):
    text: str
    citations: list[Citation]
    dropped: int
    blocks: list[dict[str, Any]] | None = None


class Answer(Result):
    answer: str
    citations: list[Citation]


class Accepted(Result):
    """Work that goes on in the background. `job` is None when there is none to do."""

    job: str | None


class Turn(Accepted):
    thread_id: str | None


class Feedback(Accepted):
    id: str


class Job(Result):
    id: str
    kind: str
    status: str
    result: dict[str, Any]
    error: str = ""


class Thread(Result):
    id: str
    thread: str
    throwaway: bool
    last_active_at: datetime


class Message(Result):
    id: str
    message_id: str
    role: str
    name: str
    content: str
    at: datetime


class Evidence(Result):
    quote: str
    said_at: datetime
    message_id: str | None = None
    thread_id: str | None = None


class Revision(Result):
    event: str
    text: str
    at: datetime


class Note(Result):
    """`history` is None in a list."""

    id: str
    title: str
    text: str
    kind: str
    status: str
    key: str
    entities: list[str]
    metadata: dict[str, Any]
    source: str
    evidence: list[Evidence]
    superseded_by: str | None
    created_at: datetime
    updated_at: datetime
    pinned: bool = False
    history: list[Revision] | None = None


class Profile(Result):
    values: dict[str, Any]
    stage: str | None
    goals: dict[str, str]


class ProfileChange(Result):
    field: str
    event: str
    old: Any
    new: Any
    source: str
    reason: str
    quote: str
    said_at: datetime


class Schema(Result):
    fields: list[dict[str, Any]]
    stages: list[str]
    goals: list[str]
    version: int


class Document(Accepted):
    """`status` is queued, parsing, ready or failed; `error` says what to do about a failure."""

    id: str
    name: str
    size: int
    status: str
    reason: str | None
    error: str | None
    thread_id: str | None
    public: bool
    warning: str | None
    path: str
    sha256: str
    progress: dict[str, Any] | None


class Entry(Result):
    key: str
    content: str
    category: str
    version: int
    updated_at: datetime
    expires_at: datetime | None


class Stored(Result):
    stored: int
    evicted: int


class Statement(Result):
    id: str
    text: str
    public: bool


class Toolset(Result):
    tools: list[dict[str, Any]]
    system_prompt: str


class Receipt(Result):
    """`erased` counts by store. `shared` lists what stays, for an admin to review."""

    receipt_id: str
    erased: dict[str, int]
    shared: list[dict[str, str]]
    final_at: datetime | None = None  # set for as long as it can be undone
    undone_at: datetime | None = None


class Identity(Result):
    user: str
    channel: str
    subscriber: str | None = None


class UserInfo(Result):
    id: str
    user: str
    channel: str
    subscriber: str | None
    paused: bool


class AgentInfo(Result):
    """The other settings are in `raw`."""

    id: str
    slug: str
    name: str
    memory_enabled: bool
    retention_days: int | None


class TeamMember(Result):
    agent: str
    can_write: bool
    is_lead: bool


class TeamInfo(Result):
    id: str
    slug: str
    name: str
    kind: str
    members: list[TeamMember]
    entry_count: int


class NewKey(Result):
    id: str
    key: str = field(repr=False)
