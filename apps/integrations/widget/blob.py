"""The memory that a browser carries. It is encrypted, signed and of use with one agent only."""

import base64
from dataclasses import asdict, dataclass, field, replace
from datetime import UTC, datetime
from secrets import token_hex
from typing import Any
from uuid import UUID

import orjson
from cryptography.fernet import Fernet, InvalidToken
from django.utils import timezone
from django.utils.crypto import salted_hmac

from apps.core import limits
from apps.core.errors import Invalid
from apps.core.tokens import digest_of
from apps.learning.transcripts import KnownNote, Utterance
from apps.workspaces.models import Agent

VERSION = "v1"
BLOB_BYTES = 64 * limits.KIB
MOST_NOTES = 100
RECENT_MESSAGES = 10
RECENT_MESSAGE_BYTES = 1500
# Base64 adds a third. It is not compressed, or its length would hint at the private fields.
_CONTENT_BYTES = BLOB_BYTES * 3 // 4 - 128


@dataclass(frozen=True)
class Value:
    value: Any
    said_at: datetime


@dataclass
class Carried:
    notes: list[KnownNote] = field(default_factory=list)
    values: dict[str, Value] = field(default_factory=dict)
    # They explain a short answer or a bare "forget that", and are what the model replies to.
    recent: list[Utterance] = field(default_factory=list)
    owner: str = field(default_factory=token_hex)  # by which older copies of it are known
    sealed_at: datetime = field(default_factory=timezone.now)


def seal(agent: Agent, memory: Carried) -> str:
    """What does not fit is dropped from ``memory`` too, the least recently stated first."""
    memory.sealed_at = timezone.now()
    memory.notes = sorted(memory.notes, key=lambda note: note.said_at)[-MOST_NOTES:]
    memory.recent = [_shortened(said) for said in memory.recent[-RECENT_MESSAGES:]]
    while len(content := _encoded(memory)) > _CONTENT_BYTES:
        if len(memory.recent) > 2 or (memory.recent and not memory.notes):
            del memory.recent[0]
        elif memory.notes:
            del memory.notes[0]
        else:
            del memory.values[min(memory.values, key=lambda name: memory.values[name].said_at)]
    return f"{VERSION}.{_cipher(agent).encrypt(content).decode()}"


def unseal(agent: Agent, blob: str | None) -> Carried:
    """Without what has expired. No blob means starting empty."""
    if not blob:
        return Carried()
    limits.check_size(blob, BLOB_BYTES, "memory")
    version, _, token = blob.partition(".")
    try:
        if version != VERSION:
            raise InvalidToken
        content = orjson.loads(_cipher(agent).decrypt(token))
    except (InvalidToken, ValueError):
        raise Invalid(
            "'memory' was altered, or was not made by this agent and this version. Leave it out "
            "to start empty.",
            code="bad_memory",
            field="memory",
        ) from None
    since = agent.retained_since()
    notes = (KnownNote(**_typed(note)) for note in content["notes"])
    values = {name: Value(**_typed(value)) for name, value in content["values"].items()}
    recent = (Utterance(**_typed(said)) for said in content["recent"])
    return Carried(
        [note for note in notes if note.said_at >= since],
        {name: value for name, value in values.items() if value.said_at >= since},
        [said for said in recent if said.at >= since],
        # A blob from version 0.1.0 has neither.
        content.get("owner") or digest_of(blob),
        datetime.fromisoformat(content["sealed_at"])
        if "sealed_at" in content
        else datetime.fromtimestamp(_cipher(agent).extract_timestamp(token), UTC),
    )


def _cipher(agent: Agent) -> Fernet:
    key = salted_hmac("widget.memory", str(agent.id), algorithm="sha256").digest()
    return Fernet(base64.urlsafe_b64encode(key))


def _encoded(memory: Carried) -> bytes:
    return orjson.dumps(asdict(memory))


def _shortened(said: Utterance) -> Utterance:
    text = said.text.encode()[:RECENT_MESSAGE_BYTES].decode(errors="ignore")
    return replace(said, text=text, is_new=False)


def _typed(row: dict[str, Any]) -> dict[str, Any]:
    readers: dict[str, Any] = {
        "id": UUID,
        "at": datetime.fromisoformat,
        "said_at": datetime.fromisoformat,
        "entities": tuple,
        "source_ids": lambda ids: tuple(map(UUID, ids)),
    }
    return {name: readers[name](it) if name in readers else it for name, it in row.items()}
