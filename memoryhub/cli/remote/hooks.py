import math
import shlex
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import click

from memoryhub.cli.remote.connection import Connection, Failure, agent_path, connected, given
from memoryhub.hooks import state

SPARE_SECONDS = 10  # a hook keeps its own deadline, and Claude Code's is only a backstop

project_option = click.option(
    "--project",
    is_flag=True,
    callback=lambda context, option, is_set: Path.cwd() if is_set else None,
    help="Only for this folder, in .claude/settings.local.json.",
)


@click.group()
def hooks() -> None:
    """Give Claude Code a memory through its hooks."""


@hooks.command()
@click.option("--agent", metavar="SLUG", help="The agent.  [default: the workspace's only one]")
@click.option("--user", help="Whose memory it is, unless the key is pinned.")
@click.option("--channel", help="The user's channel.  [default: api]")
@click.option("--subscriber", help="The subscriber that the user is, or is under.")
@click.option(
    "--timeout",
    type=click.FloatRange(0.1, 50),
    default=3,
    show_default=True,
    help="Seconds that a hook waits for the server.",
)
@project_option
@connected
def install(
    server: Connection, agent: str | None, timeout: float, project: Path | None, **named: str | None
) -> None:
    """Add the hooks to Claude Code's settings, or bring them up to date."""
    from memoryhub.hooks.claude_settings import MODULE, Settings, location

    settings, identity = Settings(location(project)), given(named)
    path = agent_path(agent or _only_agent(server))
    try:
        server.send("GET", f"{path}/notes", params=identity | {"limit": 1})
    except Failure as failure:
        if failure.answer.get("code") == "user_required":
            raise click.UsageError("Say whose memory it is with --user.") from None
        raise
    folder = state.default_folder()
    # With -P, no file in the repository can stand in for a module.
    command = shlex.join([sys.executable, "-P", "-m", MODULE, str(folder)])
    settings.add(command, math.ceil(timeout) + SPARE_SECONDS)
    connection = {"url": server.url + path, "key": server.key, "identity": identity}
    with _writing():
        folder.mkdir(mode=0o700, parents=True, exist_ok=True)
        (folder / ".gitignore").write_text("*\n")
        settings.save()
        state.write(state.connection_file(folder, project), connection | {"timeout": timeout})
    click.echo(f"The hooks are in {settings.path}, and their key is in {folder}.")
    click.echo("They run from the next session of Claude Code.")


@hooks.command()
@project_option
def uninstall(project: Path | None) -> None:
    """Take the hooks out again, and delete their copy of the key. No memory is erased."""
    from memoryhub.hooks.claude_settings import Settings, location

    settings = Settings(location(project))
    settings.remove()
    with _writing():
        had_hooks = settings.save()
        state.connection_file(state.default_folder(), project).unlink(missing_ok=True)
    click.echo(f"{'Removed the hooks from' if had_hooks else 'Found no hooks in'} {settings.path}.")


def _only_agent(server: Connection) -> str:
    try:
        slugs = [agent["slug"] for agent in server.rows("/api/v1/agents")]
    except Failure as failure:
        if failure.status != 403:  # an agent key may not list them
            raise
        slugs = []
    if len(slugs) != 1:
        raise click.UsageError("Name the agent with --agent.")
    return str(slugs[0])


@contextmanager
def _writing() -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise Failure(f"Cannot write {error.filename} ({error.strerror}).") from None
