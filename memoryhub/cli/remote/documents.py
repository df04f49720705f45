import os
import sys
import time
from collections import Counter
from collections.abc import Iterator
from dataclasses import asdict, dataclass
from http import HTTPStatus
from pathlib import Path

import click

from memoryhub.cli.remote.connection import Connection, Failure, agent_option, agent_path, connected
from memoryhub.cli.remote.output import print_json, printable
from memoryhub.cli.startup import json_option

LONGEST_POLL_SECONDS = 25
# These are not about one file, so every other file would fail alike.
HOPELESS = {None, HTTPStatus.UNAUTHORIZED, HTTPStatus.FORBIDDEN, HTTPStatus.NOT_FOUND}


@dataclass
class Upload:
    path: str
    status: str = "failed"
    id: str | None = None
    job: str | None = None
    error: str | None = None


@click.group()
def documents() -> None:
    """Upload an agent's knowledge."""


@documents.command()
@click.argument("paths", nargs=-1, required=True, type=click.Path(exists=True, path_type=Path))
@agent_option
@click.option(
    "--wait",
    "seconds",
    type=click.IntRange(0),
    default=300,
    show_default=True,
    help="Seconds to wait for each file to be parsed. With 0, only upload.",
)
@click.option("--public", is_flag=True, help="Let answers to anonymous visitors draw on them.")
@json_option
@connected
def upload(
    server: Connection,
    paths: tuple[Path, ...],
    agent: str,
    seconds: int,
    public: bool,
    as_json: bool,
) -> None:
    """Upload files, and folders with all that is in them. Safe to run again.

    Hidden files and links inside a folder are left out. Exits with 1 if any file fails.
    """
    from rich.console import Console
    from rich.progress import MofNCompleteColumn, Progress

    uploads = [found for path in paths for found in _files_in(path)]
    if not uploads:
        raise Failure("There are no files to upload.")
    route, console = f"{agent_path(agent)}/documents", Console(stderr=True)
    columns = (*Progress.get_default_columns(), MofNCompleteColumn())
    try:
        with Progress(*columns, console=console, disable=not console.is_terminal) as bar:
            for each in bar.track(uploads, description="Uploading"):
                if not each.error:
                    _send(server, route, each, public)
            if seconds:
                for each in bar.track([one for one in uploads if one.job], description="Parsing"):
                    _wait(server, route, each, seconds)
    finally:
        for each in uploads:
            if each.error:
                click.echo(printable(f"{each.path}: {each.error}"), err=True)
    if as_json:
        print_json({"results": [asdict(each) for each in uploads]})
    else:
        counts = Counter(each.status for each in uploads)
        click.echo(", ".join(f"{count:,} {status}" for status, count in counts.most_common()) + ".")
    sys.exit(1 if any(each.error for each in uploads) else 0)


def _files_in(path: Path) -> Iterator[Upload]:
    if not path.is_dir():
        yield Upload(str(path))
        return
    try:
        for child in sorted(path.iterdir()):
            # A link could publish a file from outside the folder to all of the agent's users.
            is_plain = not child.is_symlink() and (child.is_dir() or child.is_file())
            if is_plain and not child.name.startswith("."):
                yield from _files_in(child)
    except OSError as error:
        yield Upload(str(path), error=f"Cannot be read ({error.strerror}).")


def _send(server: Connection, route: str, upload: Upload, public: bool) -> None:
    fields = {"public": True} if public else {}
    path = Path(upload.path)
    name = os.fsencode(path.name).decode(errors="replace")
    try:
        with path.open("rb") as file:
            document = server.send("POST", route, data=fields, files={"file": (name, file)})
    except OSError as error:
        upload.error = f"Cannot be read ({error.strerror})."
    except Failure as failure:
        if failure.status in HOPELESS:
            raise
        upload.error = failure.message
    else:
        upload.id, upload.job = document["id"], document["job"]
        upload.status, upload.error = document["status"], document["error"]


def _wait(server: Connection, route: str, upload: Upload, seconds: int) -> None:
    deadline = time.monotonic() + seconds
    while (left := deadline - time.monotonic()) > 0:
        wait = round(min(left, LONGEST_POLL_SECONDS), 3)
        job = server.send("GET", f"/api/v1/jobs/{upload.job}", params={"wait": wait})
        if job["status"] in ("done", "failed"):
            break
    document = server.send("GET", f"{route}/{upload.id}")
    upload.status, upload.error = document["status"], document["error"]
    if upload.status not in ("ready", "failed"):
        upload.error = f"Uploaded, but still {upload.status} after {seconds} s."
