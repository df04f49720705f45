"""Size limits, and the checks on text that someone asks us to keep."""

import re
from typing import Any

from apps.core.errors import Invalid, TooLarge

KIB = 1024
MIB = 1024 * KIB

VALUE_BYTES = 16 * KIB  # a note, an entry or a profile value
MESSAGE_BYTES = 256 * KIB
MESSAGES_PER_CALL = 1000
JSON_BODY_BYTES = 8 * MIB
IMPORT_BYTES = 512 * MIB
JSON_DEPTH = 32
NAME_CHARS = 255  # an external id, a thread name or a key
QUERY_BYTES = 8 * KIB

_UNSTORABLE = re.compile(r"[\x00\ud800-\udfff]")


def describe_size(size: int) -> str:
    for unit, name in ((MIB, "MiB"), (KIB, "KiB")):
        if size % unit == 0:
            return f"{size // unit} {name}"
    return f"{size} bytes"


def rounded_size(size: int) -> str:
    """For people to read, in the units that the limits are stated in."""
    for unit, name in ((MIB, "MiB"), (KIB, "KiB")):
        if size >= unit:
            return f"{round(size / unit, 1):g}\N{NO-BREAK SPACE}{name}"
    return f"{size}\N{NO-BREAK SPACE}byte{'' if size == 1 else 's'}"


def check_size(text: str, limit: int, field: str) -> None:
    if len(text.encode(errors="replace")) > limit:
        raise TooLarge(f"'{field}' is over the limit of {describe_size(limit)}.", field=field)


def is_storable(text: str) -> bool:
    """PostgreSQL holds neither a null character nor half a surrogate pair."""
    return not _UNSTORABLE.search(text)


def check_storable(text: str, field: str) -> None:
    """For names and values, which must come back exactly as they were sent."""
    if not is_storable(text):
        raise Invalid(f"'{field}' holds a null character or broken Unicode.", field=field)


def repaired(text: str) -> str:
    """For running text as it comes in, which is not worth losing over an emoji cut in half."""
    return _UNSTORABLE.sub("\ufffd", text.replace("\x00", ""))


def strings(value: Any) -> list[str]:
    if isinstance(value, dict):
        return strings([*value, *value.values()])
    if isinstance(value, list | tuple):
        return [string for item in value for string in strings(item)]
    return [value] if isinstance(value, str) else []
