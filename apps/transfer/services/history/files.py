"""Streams the JSON values of a file, or of the conversation files in a zip."""

import io
import json
import re
import shutil
import tempfile
import zlib
from collections.abc import Generator, Iterator
from pathlib import PurePosixPath
from typing import IO, Any
from zipfile import ZIP_DEFLATED, ZIP_STORED, BadZipFile, ZipFile

from django.conf import settings

from apps.core import limits
from apps.core.errors import Invalid, TooLarge
from apps.transfer.services.layout import at

VALUE_CHARS = 64 * limits.MIB
MOST_UNPACKED, ALWAYS_UNPACKED = 50, 64 * limits.MIB  # times the zip's size, and bytes

_CONVERSATIONS = re.compile(r"conversations(-\d+)?\.json")
_INNER_ZIP = re.compile(r"conversations.*\.zip")  # as OpenAI's privacy portal packs them
_NOT_SPACE = re.compile(r"\S")
_LONGEST_TOKEN = 16  # an error this near the end of what was read may only be that end

Place = tuple[str, int]  # as in "line 3"


def is_zip(file: IO[bytes]) -> bool:
    file.seek(0)
    return file.read(2) == b"PK"


def values(file: IO[bytes]) -> Generator[tuple[Place, Any], None, None]:
    if not is_zip(file):
        file.seek(0)
        yield from _values_of(file)
        return
    count, room = 0, max(ALWAYS_UNPACKED, MOST_UNPACKED * file.seek(0, io.SEEK_END))
    has_conversations = False
    try:
        for name, member in _Unpacker(room).members(file):
            has_conversations = True
            for _, value in _values_of(member, f" of {name}"):
                count += 1
                yield ("conversation", count), value
    except (BadZipFile, zlib.error, EOFError, OSError, NotImplementedError, UnicodeError):
        raise Invalid("The zip is damaged or cut short. Download it again.") from None
    if not has_conversations:
        raise Invalid("The zip holds no conversations.json, as ChatGPT's and Claude's exports do.")


class _Unpacker:
    def __init__(self, room: int) -> None:
        self._room = room

    def members(self, file: IO[bytes], *, is_inner: bool = False) -> Iterator[tuple[str, Any]]:
        with ZipFile(file) as archive:
            for entry in sorted(archive.infolist(), key=lambda it: it.filename):
                name = PurePosixPath(entry.filename).name.lower()
                is_packed = not is_inner and _INNER_ZIP.fullmatch(name)
                if not (is_packed or _CONVERSATIONS.fullmatch(name)):
                    continue
                # Only for these methods does zipfile stop at the size that an entry declares.
                if entry.flag_bits & 1 or entry.compress_type not in (ZIP_STORED, ZIP_DEFLATED):
                    raise Invalid("The zip is encrypted or repacked. Send it as it was downloaded.")
                self._room -= entry.file_size
                if self._room < 0:
                    raise TooLarge(
                        f"The zip unpacks to over {MOST_UNPACKED} times its size, which no export "
                        "does. Nothing was imported."
                    )
                with archive.open(entry) as member:
                    if not is_packed:
                        yield name, member
                        continue
                    with tempfile.TemporaryFile(dir=settings.DATA_DIR) as inner:
                        shutil.copyfileobj(member, inner)
                        yield from self.members(inner, is_inner=True)


def _values_of(file: IO[bytes], where: str = "") -> Iterator[tuple[Place, Any]]:
    """The items of one list, or else values that follow one another, as in JSON Lines."""
    encoding = json.detect_encoding(file.read(4))
    file.seek(0)
    text = io.TextIOWrapper(file, encoding)
    stream = _Stream(text, where)
    try:
        if not stream.take("["):
            while stream.peek():
                yield ("line", stream.line), stream.value()
            return
        count = 0
        while not stream.take("]"):
            if count and not stream.take(","):
                stream.refuse("Expecting ',' or ']'")
            count += 1
            yield ("item", count), stream.value()
        if stream.peek():
            stream.refuse("There is more after the list")
    except UnicodeError:
        raise Invalid(f"The text{where} is not UTF-8 or UTF-16. Nothing was imported.") from None
    finally:
        if not file.closed:
            text.detach()  # or it would close the file


class _Stream:
    """On the standard decoder, since the streaming ones refuse an emoji that was cut in half."""

    def __init__(self, text: IO[str], where: str) -> None:
        self._text, self._where, self._buffer, self._place = text, where, "", 0
        self._decoder = json.JSONDecoder(parse_constant=lambda _: None)
        self.line = 1

    def peek(self) -> str:
        """The next character that is not white space, if there is one."""
        while not (found := _NOT_SPACE.search(self._buffer, self._place)):
            self._move_to(len(self._buffer))
            if not self._read_on():
                return ""
        self._move_to(found.start())
        return found[0]

    def take(self, mark: str) -> bool:
        if is_next := self.peek() == mark:
            self._place += 1
        return is_next

    def value(self) -> Any:
        self.peek()
        while True:
            try:
                value, end = self._decoder.raw_decode(self._buffer, self._place)
            except json.JSONDecodeError as error:
                is_at_end = len(self._buffer) - error.pos < _LONGEST_TOKEN
                if not ((is_at_end or error.msg.startswith("Unterminated")) and self._read_on()):
                    self._move_to(error.pos)
                    self.refuse(error.msg.removesuffix(" at").removesuffix(" starting"))
            except (RecursionError, ValueError):
                self.refuse("It is nested too deeply, or a number is too long")
            else:
                self._move_to(end)
                return value

    def refuse(self, reason: str) -> None:
        with at("line", self.line):
            detail = f"The text{self._where} is cut short or is not valid JSON: {reason}."
            raise Invalid(detail, code="malformed_json")

    def _move_to(self, place: int) -> None:
        self.line += self._buffer.count("\n", self._place, place)
        self._place = place

    def _read_on(self) -> bool:
        rest = self._buffer[self._place :]
        if len(rest) >= VALUE_CHARS:
            with at("line", self.line):
                raise TooLarge(f"One conversation may have {limits.describe_size(VALUE_CHARS)}.")
        if more := self._text.read(max(limits.MIB, len(rest))):
            self._buffer, self._place = rest + more, 0
        return bool(more)
