"""Sends files as knowledge, and waits until they are parsed."""

import os
import time
from collections.abc import Iterator
from dataclasses import dataclass
from http import HTTPStatus
from pathlib import Path
from typing import Any

import click

from memoryhub.cli.remote.connection import Connection, Failure, given
from memoryhub.cli.remote.output import printable

POLL_SECONDS = 2
# These are not about one file, so every other file would fail alike.
HOPELESS = {None, HTTPStatus.UNAUTHORIZED, HTTPStatus.FORBIDDEN, HTTPStatus.NOT_FOUND}
SENT = ("added", "replaced", "moved")


@dataclass
class Upload:
    path: str
    action: str = "added"
    known_as: str | None = None  # its path on the server
    status: str = "failed"
    id: str | None = None
    job: str | None = None
    error: str | None = None
    warning: str | None = None

    def note(self, document: dict[str, Any]) -> None:
        self.id, self.job, self.status = document["id"], document["job"], document["status"]
        self.error, self.warning = document["error"], document["warning"]


def files_in(path: Path) -> Iterator[Upload]:
    if not path.is_dir():
        yield Upload(str(path))
        return
    try:
        for child in sorted(path.iterdir()):
            # A link could publish a file from outside the folder to all of the agent's users.
            is_plain = not child.is_symlink() and (child.is_dir() or child.is_file())
            if is_plain and not child.name.startswith((".", "~$")):  # Office locks a file with ~$.
                yield from files_in(child)
    except OSError as error:
        yield Upload(str(path), error=unreadable(error))


def unreadable(error: OSError) -> str:
    return f"Cannot be read ({error.strerror})."


def as_text(name: str) -> str:
    return os.fsencode(name).decode(errors="replace")


def send_all(
    server: Connection, route: str, uploads: list[Upload], fields: dict[str, Any], seconds: int
) -> None:
    from rich.console import Console
    from rich.progress import MofNCompleteColumn, Progress

    console = Console(stderr=True)
    columns = (*Progress.get_default_columns(), MofNCompleteColumn())
    sent = [each for each in uploads if each.action in SENT and not each.error]
    try:
        with Progress(*columns, console=console, disable=not console.is_terminal) as bar:
            # Replacements first: a new file may hold what a replaced document held until now.
            for each in bar.track(sorted(sent, key=lambda it: not it.id), description="Uploading"):
                _send(server, route, each, fields)
            parsing = [each for each in sent if each.job and seconds]
            for each in bar.track(parsing, description="Parsing") if parsing else ():
                pages = bar.add_task("Scanned pages", visible=False)
                for done, total in _wait(server, route, each, seconds):
                    bar.update(pages, completed=done, total=total, visible=True)
                bar.remove_task(pages)
    finally:
        for each in uploads:
            if problem := each.error or (each.action in SENT and each.warning):
                click.echo(printable(f"{each.path}: {problem}"), err=True)


def _send(server: Connection, route: str, upload: Upload, fields: dict[str, Any]) -> None:
    path, method = Path(upload.path), "PUT" if upload.id else "POST"
    fields = given(fields | {"path": upload.known_as} | ({"public": None} if upload.id else {}))
    try:
        with path.open("rb") as file:
            address = f"{route}/{upload.id}" if upload.id else route
            files = {"file": (as_text(path.name), file)}
            upload.note(server.send(method, address, data=fields, files=files))
    except OSError as error:
        upload.status, upload.error = "failed", unreadable(error)
    except Failure as failure:
        if failure.status in HOPELESS:
            raise
        upload.status, upload.error = "failed", failure.message


def _wait(
    server: Connection, route: str, upload: Upload, seconds: int
) -> Iterator[tuple[int, int]]:
    """Yields how many scanned pages have been read, of how many. Each one renews the wait."""
    deadline, progress = time.monotonic() + seconds, None
    while (left := deadline - time.monotonic()) > 0:
        wait = round(min(left, POLL_SECONDS), 3)
        server.send("GET", f"/api/v1/jobs/{upload.job}", params={"wait": wait})
        upload.note(document := server.send("GET", f"{route}/{upload.id}"))
        if upload.status in ("ready", "failed"):
            return
        if document["progress"] not in (None, progress):
            deadline, progress = time.monotonic() + seconds, document["progress"]
            yield document["progress"]["done"], document["progress"]["total"]
    upload.error = f"Uploaded, but still {upload.status} after {seconds} s."
