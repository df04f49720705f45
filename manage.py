#!/usr/bin/env python
"""Django's command line. Starts the embedded database for the commands that need one."""

import os
import sys
import warnings
from contextlib import nullcontext

from django.core.management import execute_from_command_line

from memoryhub import database
from memoryhub.errors import StartupError

WITHOUT_DATABASE = {"check", "findstatic", "help", "makemigrations", "spectacular", "startapp"}


def main() -> None:
    os.environ.setdefault("DJANGO_SETTINGS_MODULE", "memoryhub.settings")
    command = sys.argv[1] if len(sys.argv) > 1 else "help"
    needs_database = command not in WITHOUT_DATABASE and not command.startswith("-")
    if not needs_database:
        # makemigrations looks at the database if one is there; a pool would wait for it.
        os.environ["MEMORYHUB_DATABASE_POOL_SIZE"] = "0"
        warnings.filterwarnings("ignore", "Got an error checking a consistent migration history")
    try:
        with database.available() if needs_database else nullcontext():
            execute_from_command_line(sys.argv)
    except StartupError as error:
        sys.exit(f"Error: {error}")


if __name__ == "__main__":
    main()
