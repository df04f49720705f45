import click

from memoryhub.broker import QUEUES
from memoryhub.cli import startup


@click.command()
@click.option(
    "--queue",
    "queues",
    type=click.Choice(QUEUES),
    multiple=True,
    default=QUEUES,
    help="Take jobs from this queue only. By default each queue gets a process.",
)
def worker(queues: tuple[str, ...]) -> None:
    """Run the background workers alone."""
    startup.load_django()
    from memoryhub.processes.supervisor import Supervisor
    from memoryhub.processes.worker import child_for

    with startup.migrated_database() as cluster, Supervisor(cluster) as supervisor:
        supervisor.add(*map(child_for, set(queues)))
        supervisor.run()
