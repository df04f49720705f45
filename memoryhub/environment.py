"""Strict readers for MEMORYHUB_* variables. An empty variable counts as unset."""

import ipaddress
import os
from collections.abc import Sequence
from contextlib import suppress
from importlib.util import find_spec
from pathlib import Path
from typing import Any
from urllib.parse import urlsplit

from memoryhub.errors import StartupError

PREFIX = "MEMORYHUB_"
# Read by the client and the remote commands, often in the same shell as the server.
SERVER_URL, API_KEY = f"{PREFIX}URL", f"{PREFIX}API_KEY"
BOOLEANS = {"1": True, "true": True, "yes": True, "0": False, "false": False, "no": False}

# Every variable that has been asked for, so that a misspelt one can be pointed out.
known_names: set[str] = set()


def malformed(name: str, expected: str) -> StartupError:
    # The value is left out: it may hold a password.
    return StartupError(f"{PREFIX}{name} must be {expected}.")


def text(name: str, default: str = "") -> str:
    known_names.add(PREFIX + name)
    return os.environ.get(PREFIX + name, "").strip() or default


def boolean(name: str, default: bool) -> bool:
    try:
        return BOOLEANS[text(name, str(default)).lower()]
    except KeyError:
        raise malformed(name, "true or false") from None


def integer(name: str, default: int, *, minimum: int = 1) -> int:
    value = text(name, str(default))
    if not (value.isascii() and value.isdigit()) or int(value) < minimum:
        raise malformed(name, f"a whole number, {minimum} or more")
    return int(value)


def choice(name: str, default: str, options: Sequence[str]) -> str:
    value = text(name, default).lower()
    if value not in options:
        raise malformed(name, f"one of {', '.join(options)}")
    return value


def items(name: str) -> list[str]:
    return [item.strip() for item in text(name).split(",") if item.strip()]


def path(name: str, default: Path) -> Path:
    return Path(text(name, str(default))).expanduser().resolve()


def networks(name: str) -> list[ipaddress.IPv4Network | ipaddress.IPv6Network]:
    try:
        return [ipaddress.ip_network(item, strict=False) for item in items(name)]
    except ValueError:
        raise malformed(name, "addresses or networks such as 10.0.0.0/8, comma-separated") from None


def url(name: str, schemes: Sequence[str] = ("http", "https")) -> str:
    value = text(name)
    try:
        parts = urlsplit(value)
        valid = parts.scheme in schemes and parts.hostname and parts.port != 0
    except ValueError:
        valid = False
    if value and not valid:
        raise malformed(name, f"a URL that starts with {' or '.join(f'{s}://' for s in schemes)}")
    return value


def origin(name: str) -> str:
    value = url(name).rstrip("/")
    if any(urlsplit(value)[2:]):
        raise malformed(name, "a URL without a path, such as https://memory.example.com")
    return value


def postgres_url(name: str) -> dict[str, Any]:
    """The libpq parameters in a PostgreSQL URL; empty when the variable is unset."""
    value = text(name)
    if not value:
        return {}

    from psycopg import ProgrammingError
    from psycopg.conninfo import conninfo_to_dict

    try:
        parameters = conninfo_to_dict(value)
    except ProgrammingError:
        parameters = {}
    if not value.startswith(("postgres://", "postgresql://")) or not parameters.get("dbname"):
        raise malformed(name, "a URL such as postgresql://user:password@host:5432/database")
    return parameters


def require_extra(name: str, *, extra: str, module: str) -> None:
    with suppress(ModuleNotFoundError):  # of a package above it
        if find_spec(module):
            return
    raise StartupError(f"{PREFIX}{name} needs an extra: pip install '.[{extra}]'.")


def unknown_names() -> list[str]:
    """MEMORYHUB_* variables that are set but mean nothing. Load the settings first."""
    known = {*known_names, SERVER_URL, API_KEY}
    return sorted(name for name in os.environ if name.startswith(PREFIX) and name not in known)
