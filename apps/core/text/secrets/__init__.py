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
    return sorted(found, key=lambda secret: secret.start)
