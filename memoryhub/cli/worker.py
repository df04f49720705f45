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
    from memoryhub.processes import models
    from memoryhub.processes.supervisor import Supervisor
    from memoryhub.processes.worker import children_for

    with startup.migrated_database() as cluster, Supervisor(cluster) as supervisor:
        served = {*queues, "bulk"} if "default" in queues else set(queues)
        models.share(supervisor)
        supervisor.add(*children_for(served))
        supervisor.run()
