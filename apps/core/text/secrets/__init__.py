"""Find and mask secrets, so that none is stored or sent to a model.

Every pattern is bounded or possessive, which keeps the time linear in the length of the text.
"""

import re

from .labelled import labelled_secrets
from .passwords import stated_passwords
from .shapes import shaped_secrets
from .spans import MASKED, Kind, Secret

__all__ = ["find_secret", "mask_secrets"]

_MASK = re.compile(rf"\[redacted (?:{'|'.join(Kind)})\]")
_UUID = re.compile(r"\b[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}\b", re.I | re.A)
# Masking one secret can expose the edge of another that was written hard against it.
_MAX_ROUNDS = 4


def find_secret(text: str) -> str | None:
    """The kind of the first secret in words, such as "card number", or None."""
    secrets = _secrets(text)
    return secrets[0].kind.value if secrets else None


def mask_secrets(text: str) -> str:
    """The text with each secret replaced by a marker such as `[redacted password]`."""
    for _ in range(_MAX_ROUNDS):
        secrets = _secrets(text)
        if not secrets:
            break
        pieces, position = [], 0
        for start, end, kind in secrets:
            if start >= position:
                pieces += [text[position:start], f"[redacted {kind}]"]
            position = max(position, end)
        text = "".join(pieces) + text[position:]
    return text


def _secrets(text: str) -> list[Secret]:
    text = _MASK.sub(lambda mask: MASKED * len(mask[0]), text)
    found = [*shaped_secrets(text), *labelled_secrets(text), *stated_passwords(text)]
    found = [secret for secret in found if not _is_part_of_a_uuid(text, secret)]
    return sorted(found, key=lambda secret: secret.start)


def _is_part_of_a_uuid(text: str, secret: Secret) -> bool:
    """One in a thousand passes a checksum by chance, or has digits after a label such as `cc`."""
    nearby = _UUID.finditer(text, max(0, secret.end - 37), secret.start + 37)
    return any(
        id_.start() <= secret.start and secret.end <= id_.end() and id_.span() != secret[:2]
        for id_ in nearby
    )
