"""Encrypts a backup under a passphrase: a marker, a salt, and then the encrypted archive."""

import os
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial
from pathlib import Path
from typing import IO

from cryptography.cobblestone import Cobblestone256Decryptor, Cobblestone256Encryptor
from cryptography.exceptions import InvalidTag
from cryptography.hazmat.primitives.kdf.scrypt import Scrypt
from django.conf import settings

from memoryhub.errors import StartupError

MARKER = b"memoryhub encrypted backup 1\n"
SALT_BYTES = 16


@contextmanager
def writing(target: IO[bytes]) -> Iterator[IO[bytes]]:
    """With a passphrase, nothing reaches the target's disk in clear."""
    if not settings.BACKUP_PASSPHRASE:
        yield target
        return
    with scratch_file() as plain:
        yield plain
        plain.seek(0)
        salt = os.urandom(SALT_BYTES)
        target.write(MARKER + salt)
        _pass_through(Cobblestone256Encryptor(_key(salt), MARKER), plain, target)


@contextmanager
def reading(source: Path) -> Iterator[IO[bytes]]:
    with source.open("rb") as file, scratch_file() as plain:
        if file.read(len(MARKER)) != MARKER:
            file.seek(0)
            yield file
            return
        if not settings.BACKUP_PASSPHRASE:
            raise StartupError(f"{source} is encrypted. Set MEMORYHUB_BACKUP_PASSPHRASE.")
        try:
            _pass_through(Cobblestone256Decryptor(_key(file.read(SALT_BYTES)), MARKER), file, plain)
        except InvalidTag:
            raise StartupError(
                f"{source} is damaged, or MEMORYHUB_BACKUP_PASSPHRASE is not its passphrase."
            ) from None
        plain.seek(0)
        yield plain


def scratch_file() -> IO[bytes]:
    return tempfile.TemporaryFile(dir=settings.DATA_DIR)


def _key(salt: bytes) -> bytes:
    return Scrypt(salt, length=32, n=2**17, r=8, p=1).derive(settings.BACKUP_PASSPHRASE.encode())


def _pass_through(
    cipher: Cobblestone256Encryptor | Cobblestone256Decryptor, source: IO[bytes], target: IO[bytes]
) -> None:
    for piece in iter(partial(source.read, 2**20), b""):
        target.write(cipher.update(piece))
    target.write(cipher.finalize())
