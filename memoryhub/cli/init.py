import json

import click

from memoryhub.cli import startup


@click.command()
@click.option("--workspace", "name", required=True, help="Name of the new workspace.")
@click.option("--email", required=True, help="Login of its admin.")
@click.password_option(help="The admin's password. Asked for when left out.")
@startup.json_option
def init(name: str, email: str, password: str, as_json: bool) -> None:
    """Make a workspace with its admin and a management key, whether or not a server runs."""
    startup.load_django()
    from apps.workspaces.api.problems import as_problem
    from apps.workspaces.services import create_workspace

    with startup.migrated_database():
        try:
            workspace, key = create_workspace(name=name, email=email, password=password)
        except Exception as error:
            if problem := as_problem(error):
                raise click.ClickException(problem.detail) from None
            raise
    if as_json:
        click.echo(json.dumps({"workspace_id": str(workspace.pk), "api_key": key}))
    else:
        click.echo(f"Workspace:      {workspace.pk}\nManagement key: {key} (shown only once)")
