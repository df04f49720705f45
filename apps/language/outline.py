"""A text's sentences, and which of them are code or sensitive: found once, and stored as bytes."""

import re
import struct
import zlib
from bisect import bisect_right
from dataclasses import dataclass
from functools import partial
from typing import NamedTuple

from apps.language import reader
from apps.language.sentences import sentence_spans

CODE = re.compile(r"```.*?(?:```|\Z)", re.S)
_HEAD, _SENTENCE = struct.Struct("<I?"), struct.Struct("<II??")


class Sentence(NamedTuple):
    start: int
    end: int
    is_code: bool
    is_sensitive: bool


_as_sentence = partial(tuple.__new__, Sentence)  # `_make` takes four times as long


@dataclass(frozen=True, slots=True)
class Outline:
    text: str
    sentences: list[Sentence]
    is_examined: bool = False  # for sensitive sentences, which takes a model

    @classmethod
    def of(cls, text: str) -> "Outline":
        fences = [edge for block in CODE.finditer(text) for edge in block.span()]
        spans = sentence_spans(text)
        return cls(text, [Sentence(a, b, _is_within(fences, a), False) for a, b in spans])

    @classmethod
    def unpacked(cls, text: str, packed: bytes) -> "Outline | None":
        """None unless the bytes were made from this very text."""
        if not packed:
            return None
        checksum, is_examined = _HEAD.unpack_from(packed)
        if checksum != _checksum(text):
            return None
        rows = _SENTENCE.iter_unpack(packed[_HEAD.size :])
        return cls(text, list(map(_as_sentence, rows)), is_examined)

    def __bytes__(self) -> bytes:
        head = _HEAD.pack(_checksum(self.text), self.is_examined)
        return head + b"".join(_SENTENCE.pack(*each) for each in self.sentences)

    def examined(self, *, by_user: bool) -> "Outline":
        """An assistant writes pages, and repeats what it was told in its opening."""
        is_final = reader.is_ready()
        topics = reader.topics_by_sentence(self.text, opening_only=not by_user)
        marked = [
            each._replace(is_sensitive=bool(topic))
            for each, topic in zip(self.sentences, topics, strict=True)
        ]
        return Outline(self.text, marked, is_examined=is_final)


def _is_within(edges: list[int], place: int) -> bool:
    return bisect_right(edges, place) % 2 == 1


def _checksum(text: str) -> int:
    return zlib.crc32(text.encode(errors="replace"))
