from pathlib import Path

import click

from memoryhub.cli import startup


@click.command()
@click.argument("file", type=click.Path(exists=True, dir_okay=False, path_type=Path))
@click.option("--force", is_flag=True, help="Replace all the data this installation has.")
@startup.restore_erased_option
def restore(file: Path, force: bool, restore_erased: bool) -> None:
    """Load a backup made by `memoryhub backup`. The server must be stopped.

    The erasures and revocations made since are then made again, from the ledger. On a new machine,
    copy the old data folder's `ledger` into the new one first.
    """
    startup.load_django()
    from django.utils import timezone

    from apps.privacy.services import credentials
    from memoryhub import backups, database

    with startup.claim_data_folder(), database.available():
        count = backups.restore(file, overwrite=force)
        credentials.end_those_restored(before=timezone.now())
        applied = backups.apply_ledger(restore_erased=restore_erased)
        orphans = backups.workspaces_without_admin()
        locked_out = backups.logins_without_password()
    click.echo(f"Restored the database, the secret key and {count} stored files.")
    click.echo("Logins, MCP hosts' OAuth grants, personal links and reset links have ended.")
    if applied:
        spared = ", but for its erasures" if restore_erased else ""
        click.echo(f"Applied {applied} later entries of the ledger{spared}.")
    else:
        click.echo(
            "The ledger here has no erasure or revocation since this backup. If it comes from "
            "another machine, copy that one's `ledger` folder here: the next start applies it."
        )
    for email in locked_out:
        click.echo(
            f"The password of {email} was changed after this backup, so the old one no longer "
            "works. Set it again with a reset link or `memoryhub manage changepassword`."
        )
    for workspace_id in orphans:
        click.echo(
            f"Warning: the admins of workspace {workspace_id} have been removed since. "
            "Invite one with a management key.",
            err=True,
        )
