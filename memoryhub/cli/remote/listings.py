import click

from memoryhub.cli.remote.connection import Connection, connected
from memoryhub.cli.remote.output import print_json, print_table
from memoryhub.cli.startup import json_option


@click.group()
def agents() -> None:
    """List agents."""


@agents.command("list")
@json_option
@connected
def list_agents(server: Connection, as_json: bool) -> None:
    """List the workspace's agents. Takes a management key."""
    found = list(server.rows("/api/v1/agents"))
    if as_json:
        print_json({"results": found})
        return
    rows = (
        (
            agent["slug"],
            "on" if agent["memory_enabled"] else "off",
            f"{agent['retention_days']} days" if agent["retention_days"] else "unlimited",
            agent["name"],
        )
        for agent in found
    )
    print_table(("SLUG", "MEMORY", "RETENTION", "NAME"), rows, empty="No agents.")


def _group_for(kind: str) -> click.Group:
    group = click.Group(f"{kind}s", help=f"List {kind}s.")

    @group.command("list", help=f"List the {kind}s that the key reaches.")
    @json_option
    @connected
    def list_(server: Connection, as_json: bool) -> None:
        found = list(server.rows("/api/v1/teams", kind=kind))
        if as_json:
            print_json({"results": found})
            return
        rows = (
            (team["id"], team["slug"], len(team["members"]), team["entry_count"], team["name"])
            for team in found
        )
        print_table(("ID", "SLUG", "AGENTS", "ENTRIES", "NAME"), rows, empty=f"No {kind}s.")

    return group


teams = _group_for("team")
fleets = _group_for("fleet")
