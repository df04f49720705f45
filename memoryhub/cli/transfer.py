"""`memoryhub export` and `memoryhub import`."""

import json
import os
import shutil
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import IO, TYPE_CHECKING, Any
from uuid import UUID

import click

from memoryhub.cli import startup
from memoryhub.errors import StartupError

if TYPE_CHECKING:
    from apps.workspaces.callers import Caller
    from apps.workspaces.identities import Identity


def _scope_options(command: Callable[..., None]) -> Callable[..., None]:
    for option in (
        click.option("--subscriber", help="The subscriber that the user is, or is under."),
        click.option("--channel", help="The user's channel.  [default: api]"),
        click.option("--user", help="A user of that agent."),
        click.option("--agent", "slug", help="An agent's slug."),
        click.option("--workspace", type=click.UUID, help="Its id, if there is more than one."),
    ):
        command = option(command)
    return command


@click.command()
@click.argument("file", type=click.Path(dir_okay=False, path_type=Path))
@_scope_options
def export(file: Path, workspace: UUID | None, slug: str | None, **identity: str | None) -> None:
    """Write a workspace, an agent or a user to FILE as JSON Lines, stored files included."""
    if file.exists():
        raise StartupError(f"{file} exists already. Choose another name.")
    with _working_in(workspace, "Exporting") as (caller, progress):
        from apps.transfer import services as transfer
        from apps.workspaces import access

        if who := _named(caller, slug, identity):
            if not access.find_subject(caller, who):
                raise StartupError("This agent knows no such user.")
            exported = transfer.export_subject(caller, who, progress)
        elif slug is not None:
            exported = transfer.export_agent(caller, access.agent(caller, slug), progress)
        else:
            exported = transfer.export_workspace(caller, progress)
    try:
        with exported, open(file, "xb", opener=_for_owner_only) as out:
            shutil.copyfileobj(exported, out)
    except OSError as error:
        raise StartupError(f"Cannot write {file} ({error.strerror}).") from None
    click.echo(f"Wrote {file}. It holds personal data, and no erasure reaches it.")


@click.command("import")
@click.argument("file", type=click.File("rb"))
@_scope_options
@startup.json_option
@startup.restore_erased_option
def import_(
    file: IO[bytes],
    workspace: UUID | None,
    slug: str | None,
    as_json: bool,
    restore_erased: bool,
    **identity: str | None,
) -> None:
    """Add an export or a history of conversations to a workspace. Safe to run twice.

    FILE is an export of memoryhub's, ChatGPT's or Claude's, JSON Lines of messages, or what
    mem0's get_all returned.

    --agent names the agent to import into. An agent's export makes it if it is missing.
    """
    if not file.seekable():
        raise StartupError("FILE must be a file, not a pipe.")
    with _working_in(workspace, "Importing") as (caller, progress):
        from apps.transfer import services as transfer
        from apps.workspaces import access

        target: dict[str, Any] = {"who": _named(caller, slug, identity), "slug": slug or ""}
        agent = access.agents(caller).filter(slug=slug).first()
        imported = transfer.import_file(
            caller, file, agent=agent, progress=progress, restore_erased=restore_erased, **target
        )
    if as_json:
        click.echo(json.dumps(vars(imported)))
        return
    reported = {"Added": imported.added, "Already there": imported.already_there}
    if imported.skipped:
        reported["Skipped, as erased since (--restore-erased adds them)"] = imported.skipped
    for title, counts in reported.items():
        listed = ", ".join(f"{count:,} {store}" for store, count in counts.items())
        click.echo(f"{title}: {listed or 'nothing'}")


@contextmanager
def _working_in(
    workspace_id: UUID | None, title: str
) -> Iterator[tuple["Caller", Callable[[int, int], None]]]:
    startup.load_django()
    from rich.console import Console
    from rich.progress import Progress

    from apps.core.errors import Problem
    from apps.workspaces.callers import Caller
    from apps.workspaces.models import Workspace

    console = Console(stderr=True)
    with (
        startup.migrated_database(),
        Progress(console=console, disable=not console.is_terminal) as bar,
    ):
        every = list(Workspace.objects.exclude(id=Workspace.BIN_ID).order_by("id"))
        found = [each for each in every if workspace_id in (None, each.id)]
        if len(found) != 1:
            listed = ", ".join(f"{each.id} ({each.name})" for each in every)
            raise StartupError(
                f"Give --workspace one of these ids: {listed}."
                if every
                else "There is no workspace yet. Make one with `memoryhub init`."
            )
        task = bar.add_task(title, total=None)
        try:
            yield (
                Caller.system(found[0]),
                lambda done, total: bar.update(task, completed=done, total=total),
            )
        except Problem as problem:
            raise StartupError(problem.detail) from None


def _named(caller: "Caller", slug: str | None, identity: dict[str, Any]) -> "Identity | None":
    from apps.workspaces import access

    if all(value is None for value in identity.values()):
        return None
    if slug is None:
        raise StartupError("A user belongs to an agent. Give --agent too.")
    return access.identify(caller, access.agent(caller, slug), **identity)


def _for_owner_only(path: str, flags: int) -> int:
    return os.open(path, flags, 0o600)
