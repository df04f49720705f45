"""Keys and single-use links are stored only as hashes."""

import hashlib


def digest_of(token: str) -> str:
    # A token has 256 random bits, so a fast hash is enough.
    return hashlib.sha256(token.encode(errors="replace")).hexdigest()
