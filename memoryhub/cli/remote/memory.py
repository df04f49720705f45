"""`memoryhub memory`, over the fleet protocol."""

import shlex
from collections.abc import Callable
from datetime import UTC, datetime
from typing import Any

import click
from click.core import ParameterSource

from memoryhub.cli.remote.connection import Connection, Failure, connected, given, segment
from memoryhub.cli.remote.output import moment, print_json, print_table, printable
from memoryhub.cli.startup import json_option

fleet_option = click.option("--fleet", required=True, metavar="ID", help="A fleet's id or slug.")


def _page_options(command: Callable[..., None]) -> Callable[..., None]:
    for option in (
        json_option,
        click.option("--starting-after", metavar="KEY", help="An entry's key, or a next_cursor."),
        click.option("--limit", type=click.IntRange(1, 100), help="Entries on a page."),
    ):
        command = option(command)
    return command


@click.group()
def memory() -> None:
    """List, search and forget a fleet's entries."""


@memory.command("list")
@fleet_option
@click.option("--category", help="Only this category.")
@_page_options
@connected
def list_(server: Connection, **options: Any) -> None:
    """List entries, newest first."""
    _show_page(server, **options)


@memory.command()
@click.argument("query")
@fleet_option
@_page_options
@connected
def search(server: Connection, **options: Any) -> None:
    """Find entries whose key or content holds QUERY, in any letter case."""
    if not options["query"]:
        raise click.UsageError("QUERY may not be empty.")
    _show_page(server, **options)


@memory.command()
@click.argument("key")
@fleet_option
@json_option
@connected
def forget(server: Connection, key: str, fleet: str, as_json: bool) -> None:
    """Forget the entry with this KEY. It cannot be recovered."""
    server.send("DELETE", f"{_memories_path(server, fleet)}/{segment(key)}")
    if as_json:
        print_json({"key": key, "forgotten": True})
    else:
        click.echo(f"Forgot {printable(key)}.")


def _memories_path(server: Connection, fleet: str) -> str:
    fleets = list(server.rows("/api/v1/teams", kind="fleet"))
    for field, wanted in (("id", fleet.lower()), ("slug", fleet)):
        for found in fleets:
            if found[field] == wanted:
                return f"/v1/workspaces/{found['workspace_id']}/fleets/{found['id']}/memories"
    raise Failure(f"This key reaches no fleet '{fleet}'. See `memoryhub fleets list`.")


def _show_page(server: Connection, fleet: str, as_json: bool, **wanted: Any) -> None:
    page = server.send("GET", _memories_path(server, fleet), params=given(wanted))
    if as_json:
        print_json(page)
        return
    rows = (
        (row["key"], row["category"], moment(datetime.fromtimestamp(row["updated_at"] / 1000, UTC)))
        for row in page["items"]
    )
    print_table(("KEY", "CATEGORY", "UPDATED"), rows, empty="No entries.")
    if page["next_cursor"]:
        _print_next(server, {"fleet": fleet, **wanted, "starting_after": page["next_cursor"]})


def _print_next(server: Connection, options: dict[str, Any]) -> None:
    context = click.get_current_context()
    query = options.pop("query", None)
    if context.get_parameter_source("url") is ParameterSource.COMMANDLINE:
        options["url"] = server.url
    words = ["memoryhub", "memory", str(context.info_name)]
    for name, value in given(options).items():
        words += [f"--{name.replace('_', '-')}", str(value)]
    if query:
        words += ["--", query] if query.startswith("-") else [query]
    typed_key = context.get_parameter_source("api_key") is ParameterSource.COMMANDLINE
    click.echo(f"\nNext page{' (add your --key)' if typed_key else ''}:")
    click.echo(f"  {printable(shlex.join(words))}")
