"""Keys, single-use links and visitors' tokens are stored only as hashes."""

import hashlib


def digest_of(token: str) -> str:
    # A token is long and random, so a fast hash is enough.
    return hashlib.sha256(token.encode()).hexdigest()
