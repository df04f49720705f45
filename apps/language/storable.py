"""The checks on text that someone asks us to keep."""

import json
from typing import Any

from apps.core.errors import Refused
from apps.core.limits import NAME_CHARS, VALUE_BYTES, check_size, check_storable, strings
from apps.language.secrets import find_secret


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
