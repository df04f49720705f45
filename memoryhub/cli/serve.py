import click

from memoryhub.broker import QUEUES
from memoryhub.cli import startup


@click.command()
@startup.host_option
@startup.port_option
@click.option("--demo", is_flag=True, help="Add fictional demo data.")
def serve(host: str, port: int, demo: bool) -> None:
    """Run everything: the database, web server, workers and scheduler."""
    startup.load_django()
    from memoryhub.cli import welcome
    from memoryhub.processes import beat, models, web, worker
    from memoryhub.processes.supervisor import Child, Supervisor

    with startup.claim_data_folder():
        address = web.free_address(host, port)
        with startup.migrated_database() as cluster, Supervisor(cluster) as supervisor:
            first_login = welcome.create_first_login()
            models.share(supervisor)
            if demo:
                click.echo("Adding demo data...")
                command = ("seed_demo", "--opens-first") if first_login else ("seed_demo",)
                seed = Child("demo", "django.core.management.call_command", command)
                if not supervisor.run_once(seed):
                    click.echo("Warning: the demo data is incomplete.", err=True)
            # The child forked last is the first to notice a killed supervisor and free the port.
            supervisor.add(*worker.children_for(QUEUES), beat.child())
            supervisor.add(web.child_for(address, port))
            supervisor.run(until=lambda: web.is_listening(address, port))
            click.echo(welcome.banner(address, port, first_login))
            if demo:
                click.echo(welcome.DEMO_NOTE)
            supervisor.run()
