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
    help="Take jobs from this queue only; `default` includes `bulk`. By default, from all.",
)
def worker(queues: tuple[str, ...]) -> None:
    """Run the background workers alone."""
    startup.load_django()
    from memoryhub.processes.supervisor import Supervisor
    from memoryhub.processes.worker import child_for

    with startup.migrated_database() as cluster, Supervisor(cluster) as supervisor:
        served = {*queues, "bulk"} if "default" in queues else set(queues)
        supervisor.add(*map(child_for, served))
        supervisor.run()
