import click

from memoryhub.cli import startup


@click.command()
def beat() -> None:
    """Run the scheduler alone. An installation needs exactly one."""
    startup.load_django()
    from memoryhub.processes import beat

    with startup.migrated_database():
        beat.run()
