"""The data folder, and the secret key kept in it."""

import os
import secrets
import tempfile
from contextlib import suppress
from pathlib import Path

from memoryhub import environment
from memoryhub.errors import StartupError

SECRET_KEY_FILE = "secret_key"


def data_folder() -> Path:
    """The data folder, made private if it is new. An existing one keeps its permissions."""
    folder = environment.path("HOME", Path("~/.memoryhub"))
    try:
        folder.mkdir(mode=0o700, parents=True, exist_ok=True)
        tempfile.TemporaryFile(dir=folder).close()
    except OSError as error:
        raise StartupError(
            f"Cannot write to the data folder {folder} ({error.strerror}). "
            "Set MEMORYHUB_HOME to a folder you can write to."
        ) from None
    return folder


def stored_secret_key(folder: Path) -> str:
    path = folder / SECRET_KEY_FILE
    if not path.exists():
        # Linked into place whole, so that processes starting together agree on one key.
        with tempfile.NamedTemporaryFile("w", dir=folder) as draft:
            draft.write(secrets.token_urlsafe(50))
            draft.flush()
            os.fsync(draft.fileno())
            with suppress(FileExistsError):
                os.link(draft.name, path)
    try:
        return path.read_text().strip()
    except OSError as error:
        raise StartupError(f"Cannot read {path} ({error.strerror}).") from None
