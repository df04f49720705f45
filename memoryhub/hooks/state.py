"""The hooks' private folder: where to connect, and how far each session has been sent."""

import hashlib
import json
import os
import time
from contextlib import suppress
from pathlib import Path
from typing import Any

SESSION_SECONDS = 30 * 24 * 3600

Json = dict[str, Any]


def default_folder() -> Path:
    """Not under ~/.config or ~/.claude, which people keep in git."""
    base = os.environ.get("XDG_STATE_HOME") or Path.home() / ".local/state"
    return Path(base, "memoryhub").absolute()


def connection_file(folder: Path, project: Path | None) -> Path:
    return folder / (f"project-{_hashed(str(project.resolve()))}.json" if project else "user.json")


def connection_for(folder: Path, directory: Path) -> Json:
    """The nearest project's, or else the user's."""
    files = (connection_file(folder, it) for it in (directory, *directory.parents, None))
    return next(filter(None, map(read, files)), {})


def session_file(folder: Path, session_id: str) -> Path:
    return folder / f"session-{_hashed(session_id)}.json"


def prune_sessions(folder: Path) -> None:
    for file in folder.glob("session-*"):
        with suppress(FileNotFoundError):
            if file.stat().st_mtime < time.time() - SESSION_SECONDS:
                file.unlink()


def read(file: Path) -> Json:
    try:
        return dict(json.loads(file.read_bytes()))
    except FileNotFoundError:
        return {}


def write(file: Path, values: Json) -> None:
    replace(file, json.dumps(values).encode(), mode=0o600)


def replace(file: Path, content: bytes, *, mode: int) -> None:
    """Nobody ever reads half of it."""
    draft = file.with_name(f".{file.name}.{os.getpid()}")
    try:
        draft.touch(0o600)
        draft.write_bytes(content)
        draft.chmod(mode)
        draft.replace(file)
    finally:
        draft.unlink(missing_ok=True)


def _hashed(name: str) -> str:
    return hashlib.sha256(os.fsencode(name)).hexdigest()[:24]
