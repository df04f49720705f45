import sys
from collections import Counter
from collections.abc import Callable
from dataclasses import asdict
from pathlib import Path
from typing import Any

import click

from memoryhub.cli.remote import folders
from memoryhub.cli.remote.connection import (
    Connection,
    Failure,
    agent_option,
    agent_path,
    connected,
    given,
)
from memoryhub.cli.remote.output import print_json, printable
from memoryhub.cli.remote.uploads import Upload, files_in, send_all
from memoryhub.cli.startup import json_option


def upload_options(command: Callable[..., None]) -> Any:
    for option in (
        connected,
        json_option,
        click.option("--encoding", help="That of the text files, in place of the guess."),
        click.option(
            "--public", is_flag=True, help="Let answers to anonymous visitors draw on new files."
        ),
        click.option(
            "--wait",
            "seconds",
            type=click.IntRange(0),
            default=300,
            show_default=True,
            help="Seconds to wait for each file to be parsed. With 0, only upload.",
        ),
        agent_option,
    ):
        command = option(command)
    return command


@click.group()
def documents() -> None:
    """Upload an agent's knowledge, and keep it current."""


@documents.command()
@click.argument("paths", nargs=-1, required=True, type=click.Path(exists=True, path_type=Path))
@upload_options
def upload(
    server: Connection,
    paths: tuple[Path, ...],
    agent: str,
    seconds: int,
    public: bool,
    encoding: str | None,
    as_json: bool,
) -> None:
    """Upload files, and folders with all that is in them. Safe to run again.

    Hidden files and links inside a folder are left out. Exits with 1 if any file fails.
    """
    uploads = [found for path in paths for found in files_in(path)]
    if not uploads:
        raise Failure("There are no files to upload.")
    fields = given({"public": public or None, "encoding": encoding})
    send_all(server, f"{agent_path(agent)}/documents", uploads, fields, seconds)
    _finish(uploads, Counter(each.status for each in uploads), as_json)


@documents.command()
@click.argument("folder", type=click.Path(exists=True, file_okay=False, path_type=Path))
@click.option("--delete", is_flag=True, help="Delete the documents whose files have gone.")
@click.option("--dry-run", is_flag=True, help="List what would change, and change nothing.")
@click.option("--as", "name", metavar="NAME", help="What the server calls the folder.")
@upload_options
def sync(
    server: Connection,
    folder: Path,
    delete: bool,
    dry_run: bool,
    name: str | None,
    agent: str,
    seconds: int,
    public: bool,
    encoding: str | None,
    as_json: bool,
) -> None:
    """Add a folder's new files, and replace the documents of those that have changed.

    A document is known by the folder's name and its file's path in it. Only documents that came
    from this folder are ever deleted. Exits with 1 if any file fails.
    """
    route = f"{agent_path(agent)}/documents"
    plan = folders.plan(folder, name, list(server.rows(route)), encoding, delete=delete)
    if not dry_run:
        fields = given({"public": public or None, "encoding": encoding})
        folders.carry_out(server, route, plan, fields, seconds)
    for each in plan:
        if not as_json and not each.error and each.action != "unchanged":
            click.echo(printable(f"{each.action}: {each.path}"))
    if dry_run:
        click.echo("This was a dry run, so nothing has changed.", err=True)
    _finish(plan, Counter("failed" if each.error else each.action for each in plan), as_json)


def _finish(uploads: list[Upload], counts: Counter[str], as_json: bool) -> None:
    if as_json:
        print_json({"results": [asdict(each) for each in uploads]})
    else:
        click.echo(", ".join(f"{count:,} {what}" for what, count in counts.most_common()) + ".")
    sys.exit(1 if any(each.error for each in uploads) else 0)
