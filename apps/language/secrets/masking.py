"""Runs every detector over one text, and puts markers in place of what they find."""

import re
from collections.abc import Iterable

from ..letters import flattened
from .commands import secrets_in_commands
from .cued import cued_secrets
from .labelled import labelled_secrets
from .numbers import known_numbers
from .passwords import stated_passwords
from .phrases import recovery_phrases, security_answers
from .shapes import shaped_secrets
from .spans import MASKED, Kind, Secret

_MASK = re.compile(rf"\[redacted (?:{'|'.join(Kind)})\]")
_UUID = re.compile(r"\b[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}\b", re.I | re.A)
# Masking one secret can expose the edge of another that was written hard against it.
_MAX_ROUNDS = 4
# Each gets the text and its flattened form. Of two that find the same secret, the first names it.
_DETECTORS = (
    shaped_secrets,
    known_numbers,
    labelled_secrets,
    recovery_phrases,
    security_answers,
    stated_passwords,
    secrets_in_commands,
    cued_secrets,
)


def find_secret(text: str) -> str | None:
    """The kind of the first secret in words, such as "card number", or None."""
    secrets = find_secrets(text)
    return secrets[0].kind.value if secrets else None


def mask_secrets(text: str) -> str:
    """The text with each secret replaced by a marker such as `[redacted password]`."""
    for _ in range(_MAX_ROUNDS):
        secrets = find_secrets(text)
        if not secrets:
            break
        text = masked(text, secrets)
    return text


def masked(text: str, secrets: Iterable[Secret]) -> str:
    pieces, position = [], 0
    for start, end, kind in sorted(secrets, key=lambda secret: secret.start):
        if start >= position:
            pieces += [text[position:start], f"[redacted {kind}]"]
        position = max(position, end)
    return "".join(pieces) + text[position:]


def find_secrets(text: str) -> list[Secret]:
    text = _MASK.sub(lambda mask: MASKED * len(mask[0]), text)
    flat = flattened(text)
    found = [secret for detect in _DETECTORS for secret in detect(text, flat)]
    found = [secret for secret in found if not _is_part_of_a_uuid(text, secret)]
    return sorted(found, key=lambda secret: secret.start)


def _is_part_of_a_uuid(text: str, secret: Secret) -> bool:
    """One in a thousand passes a checksum by chance, or has digits after a label such as `cc`."""
    nearby = _UUID.finditer(text, max(0, secret.end - 37), secret.start + 37)
    return any(
        id_.start() <= secret.start and secret.end <= id_.end() and id_.span() != secret[:2]
        for id_ in nearby
    )
