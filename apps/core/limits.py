"""Size limits, and the checks on text that someone asks us to keep."""

import json
from typing import Any

from apps.core.errors import Invalid, Refused, TooLarge
from apps.core.text.secrets import find_secret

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


def describe_size(size: int) -> str:
    for unit, name in ((MIB, "MiB"), (KIB, "KiB")):
        if size % unit == 0:
            return f"{size // unit} {name}"
    return f"{size} bytes"


def check_size(text: str, limit: int, field: str) -> None:
    if len(text.encode(errors="replace")) > limit:
        raise TooLarge(f"'{field}' is over the limit of {describe_size(limit)}.", field=field)


def check_storable(text: str, field: str) -> None:
    """PostgreSQL holds neither a null character nor half a surrogate pair."""
    if repaired(text) != text:
        raise Invalid(f"'{field}' holds a null character or broken Unicode.", field=field)


def repaired(text: str) -> str:
    """For running text, which is not worth losing over an emoji that was cut in half."""
    whole = text.encode("utf-16", "surrogatepass").decode("utf-16", "replace")
    return whole.replace("\x00", "")


def check_no_secret(text: str, field: str) -> None:
    if kind := find_secret(text):
        raise Refused(
            f"'{field}' holds a secret ({kind}), and secrets are never stored. Leave it out.",
            code="secret",
            field=field,
        )


def check_no_labelled_secret(label: str, text: str, field: str) -> None:
    """Some values are secrets only by their name, such as a word stored under "db_password"."""
    check_no_secret(f"{label.replace('_', ' ')}: {text[:NAME_CHARS]}", field)


def check_value(value: Any, field: str, limit: int = VALUE_BYTES) -> None:
    """Refuse text or JSON that is too large, cannot be stored or holds a secret."""
    text = value if isinstance(value, str) else json.dumps(value, ensure_ascii=False)
    check_size(text, limit, field)
    for string in strings(value):
        check_storable(string, field)
    check_no_secret(text, field)


def strings(value: Any) -> list[str]:
    if isinstance(value, dict):
        return strings([*value, *value.values()])
    if isinstance(value, list | tuple):
        return [string for item in value for string in strings(item)]
    return [value] if isinstance(value, str) else []
