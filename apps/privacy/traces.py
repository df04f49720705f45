"""What the ledger keeps of an erasure, so that it can be made again without knowing the words."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any, TypedDict
from uuid import UUID

from django.db.models import Model
from django.utils.crypto import salted_hmac

from apps.conversations.models import Thread
from apps.language.marks import FORGOTTEN
from apps.memories import wording


class Cut(TypedDict):
    model: str
    id: str
    column: str
    length: int  # of the text that was cut
    kept: list[Sequence[int]]  # the start and end of each stretch between two marks


@dataclass
class Traces:
    rows: list[UUID] = field(default_factory=list)
    cuts: list[Cut] = field(default_factory=list)
    texts: list[str] = field(default_factory=list)  # of notes and profile values; only hashed

    def add_cut(self, row: Model, column: str, left: str) -> None:
        text, position = getattr(row, column), 0
        kept: list[Sequence[int]] = []
        for stretch in left.split(FORGOTTEN):
            start = text.find(stretch, position)
            position = position if start < 0 else start + len(stretch)
            kept.append((0, 0) if start < 0 else (start, position))
        label = row._meta.label
        self.cuts.append(
            Cut(model=label, id=str(row.pk), column=column, length=len(text), kept=kept)
        )

    def as_dict(self, digest: str = "") -> dict[str, Any]:
        hashes = sorted({text_hash(digest, text) for text in self.texts})
        return {"rows": self.rows, "cuts": self.cuts, "hashes": hashes}


def text_hash(digest: str, text: str) -> str:
    """Keyed with the secret key, so neither the database nor the ledger can test a guess."""
    return salted_hmac(f"ledger:{digest}", wording.digest(text), algorithm="sha256").hexdigest()[
        :32
    ]


def thread_named(thread: Thread) -> str:
    """In hexadecimal, since a text's hash ignores case and punctuation."""
    return f"thread {thread.name.encode().hex()}"


def message_named(thread: str, external_id: str) -> str:
    return f"message {thread.encode().hex()} {external_id.encode().hex()}"


def cut_again(text: str, cut: Cut) -> str:
    """A text of another length is not the one that was cut: it was saved after that."""
    if len(text) != cut["length"]:
        return text
    return FORGOTTEN.join(text[start:end] for start, end in cut["kept"])
