import os
import warnings
from contextlib import nullcontext

import click

from memoryhub.cli import startup

WITHOUT_DATABASE = {"check", "findstatic", "help", "makemigrations", "spectacular", "startapp"}


@click.command(add_help_option=False, context_settings={"ignore_unknown_options": True})
@click.argument("arguments", nargs=-1, type=click.UNPROCESSED)
def manage(arguments: tuple[str, ...]) -> None:
    """Run one of Django's commands, such as `changepassword EMAIL`."""
    command = arguments[0] if arguments else "help"
    needs_database = command not in WITHOUT_DATABASE and not command.startswith("-")
    if not needs_database:
        # makemigrations looks at the database if one is there; a pool would wait for it.
        os.environ["MEMORYHUB_DATABASE_POOL_SIZE"] = "0"
        warnings.filterwarnings("ignore", "Got an error checking a consistent migration history")
    startup.load_django()
    from django.core.management import execute_from_command_line

    from memoryhub import database

    with database.available() if needs_database else nullcontext():
        execute_from_command_line(["memoryhub manage", *arguments])
