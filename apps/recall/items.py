"""What recall hands out, whichever store it came from, and the short handles that cite it."""

import base64
import re
from collections.abc import Mapping
from dataclasses import dataclass, field
from datetime import datetime
from enum import StrEnum
from typing import Any
from uuid import UUID


class Kind(StrEnum):
    NOTE = "note"
    MESSAGE = "message"
    PASSAGE = "passage"
    PROFILE = "profile"
    ENTRY = "entry"
    PROJECT = "project"
    SUMMARY = "summary"


LETTERS = {
    Kind.NOTE: "m",
    Kind.MESSAGE: "t",
    Kind.PASSAGE: "d",
    Kind.PROFILE: "p",
    Kind.ENTRY: "e",
    Kind.PROJECT: "c",
    Kind.SUMMARY: "s",
}
HANDLE_BYTES = 5  # the random end of an id, which makes eight characters
_DIGITS = "abcdefghijklmnopqrstuvwxyz234567"
_PAIRS = [first + second for first in _DIGITS for second in _DIGITS]
_HANDLE = re.compile(r"([a-z]):([a-z2-7]{8})")


@dataclass(slots=True)
class Item:
    kind: Kind
    id: UUID
    text: str
    at: datetime
    label: str = ""  # what the block says before the text: a speaker, a document, a key
    details: dict[str, Any] = field(default_factory=dict)
    score: float = 1.0  # what is served whatever the query has the full score
    why: Mapping[str, float] = field(default_factory=dict)
    source: UUID | None = None  # the message that a note last came from
    company: list["Item"] = field(
        default_factory=list, repr=False, compare=False
    )  # not without these

    @property
    def cite(self) -> str:
        return f"[{LETTERS[self.kind]}:{_code(self.id)}]"

    def as_dict(self) -> dict[str, Any]:
        return {
            "kind": self.kind.value,
            "id": self.id,
            "text": self.text,
            "score": round(self.score, 4),
            "cite": self.cite,
            "at": self.at,
            **self.details,
            **({"explain": self.why} if self.why else {}),
        }


def _code(item_id: UUID) -> str:
    """The id's end in base 32, two characters at a time: the library's encoder is slow."""
    high, low = divmod(item_id.int & (1 << 40) - 1, 1 << 20)
    return _PAIRS[high >> 10] + _PAIRS[high & 1023] + _PAIRS[low >> 10] + _PAIRS[low & 1023]


def read_handle(handle: str) -> tuple[Kind, str] | None:
    """The kind that a handle such as `m:7f3k2abc` names, and how its id ends, in hex."""
    if match := _HANDLE.fullmatch(handle):
        for kind, letter in LETTERS.items():
            if letter == match[1]:
                return kind, base64.b32decode(match[2].upper()).hex()
    return None
