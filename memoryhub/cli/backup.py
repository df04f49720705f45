from pathlib import Path

import click

from memoryhub.cli import startup
from memoryhub.errors import StartupError


@click.command()
@click.argument("file", type=click.Path(dir_okay=False, path_type=Path))
def backup(file: Path) -> None:
    """Write the database, stored files and secret key to FILE. The server may be running."""
    if file.exists():
        raise StartupError(f"{file} exists already. Choose another name.")
    startup.load_django()
    from django.conf import settings

    from memoryhub import backups, database

    with database.available():
        if not database.has_tables():
            raise StartupError("There is nothing to back up here. Check MEMORYHUB_HOME.")
        try:
            count = backups.create(file)
        except OSError as error:
            raise StartupError(f"Cannot write {file} ({error.strerror}).") from None
    click.echo(f"Wrote the database, the secret key and {count} stored files to {file}.")
    if not settings.BACKUP_PASSPHRASE:
        click.echo("It is not encrypted. Set MEMORYHUB_BACKUP_PASSPHRASE to have it encrypted.")
