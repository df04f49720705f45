from collections.abc import Callable
from datetime import datetime
from typing import Any

import click

from memoryhub.cli.remote.connection import Connection, agent_option, agent_path, connected, given
from memoryhub.cli.remote.output import moment, print_json, print_table, printable
from memoryhub.cli.startup import json_option


def _of_one_user(command: Callable[..., None]) -> Callable[..., None]:
    for add in (
        connected,
        json_option,
        click.option("--subscriber", help="The subscriber that the user is, or is under."),
        click.option("--channel", help="The user's channel.  [default: api]"),
        agent_option,
        click.argument("user"),
    ):
        command = add(command)
    return command


@click.group()
def user() -> None:
    """Read or erase what an agent knows of one user."""


@user.command()
@click.option(
    "--status",
    type=click.Choice(["active", "superseded", "retired", "all"]),
    default="active",
    show_default=True,
)
@_of_one_user
def notes(server: Connection, agent: str, as_json: bool, **wanted: Any) -> None:
    """List USER's notes, newest first."""
    found = list(server.rows(f"{agent_path(agent)}/notes", **wanted))
    if as_json:
        print_json({"results": found})
        return
    rows = (
        (
            *(note["id"], note["kind"], note["status"]),
            moment(datetime.fromisoformat(note["updated_at"])),
            note["text"],
        )
        for note in found
    )
    print_table(("ID", "KIND", "STATUS", "UPDATED", "TEXT"), rows, empty="No notes.")


@user.command()
@_of_one_user
@click.argument("query", default="")
def context(server: Connection, agent: str, as_json: bool, **wanted: Any) -> None:
    """Print what the agent would be told if USER said QUERY."""
    block = server.send("POST", f"{agent_path(agent)}/context", json=given(wanted))
    if as_json:
        print_json(block)
    elif block["text"]:
        click.echo("\n".join(map(printable, block["text"].split("\n"))))
    else:
        click.echo("The context is empty.", err=True)


@user.command()
@click.option("--yes", "-y", is_flag=True, help="Do not ask first.")
@_of_one_user
def forget(server: Connection, agent: str, yes: bool, as_json: bool, **named: Any) -> None:
    """Erase everything that the agent knows of USER. It cannot be undone."""
    path, identity = f"{agent_path(agent)}/forget", given(named)
    if not yes:
        counts = server.send("GET", f"{path}/preview", params=identity)["counts"]
        question = f"Erase {named['user']} from {agent} for good ({_listed(counts)})?"
        click.confirm(printable(question), abort=True, err=True)
    receipt = server.send("POST", path, json=identity)
    if as_json:
        print_json(receipt)
        return
    click.echo(printable(f"Erased {_listed(receipt['erased'])}. Receipt {receipt['receipt_id']}."))
    for kept in receipt["shared"]:
        click.echo(printable(f"Shared, so kept for review: {kept['store']} {kept['id']}"))


def _listed(counts: dict[str, int]) -> str:
    parts = [f"{store.replace('_', ' ')}: {count:,}" for store, count in counts.items() if count]
    return ", ".join(parts) or "nothing, as nothing is stored under this id"
