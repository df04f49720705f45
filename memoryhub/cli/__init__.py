"""The `memoryhub` command. Commands import Django only when they run, so the rest start fast."""

from typing import Any

import click

from memoryhub.cli import (
    backup,
    beat,
    doctor,
    init,
    manage,
    remote,
    restore,
    serve,
    transfer,
    web,
    worker,
)
from memoryhub.errors import StartupError


class Commands(click.Group):
    def invoke(self, ctx: click.Context) -> Any:
        try:
            return super().invoke(ctx)
        except StartupError as error:
            raise click.ClickException(str(error)) from None


@click.group(cls=Commands, context_settings={"help_option_names": ["-h", "--help"]})
@click.version_option(package_name="memoryhub")
def main() -> None:
    """A self-hosted memory server for AI agents. Start with `memoryhub serve`."""


main.add_command(serve.serve)
main.add_command(init.init)
main.add_command(doctor.doctor)
main.add_command(manage.manage)
main.add_command(backup.backup)
main.add_command(restore.restore)
main.add_command(transfer.export)
main.add_command(transfer.import_)
main.add_command(web.web)
main.add_command(worker.worker)
main.add_command(beat.beat)
for command in remote.COMMANDS:
    main.add_command(command)
