from pathlib import Path

import click

from memoryhub.cli import startup


@click.command()
@click.argument("file", type=click.Path(exists=True, dir_okay=False, path_type=Path))
@click.option("--force", is_flag=True, help="Replace all the data this installation has.")
def restore(file: Path, force: bool) -> None:
    """Load a backup made by `memoryhub backup`. The server must be stopped."""
    startup.load_django()
    from memoryhub import backups, database

    with startup.claim_data_folder(), database.available():
        count = backups.restore(file, overwrite=force)
    click.echo(f"Restored the database, the secret key and {count} stored files.")
