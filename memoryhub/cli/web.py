import click

from memoryhub.cli import startup


@click.command()
@startup.host_option
@startup.port_option
def web(host: str, port: int) -> None:
    """Run the web server alone."""
    startup.load_django()
    from memoryhub.processes import models, web
    from memoryhub.processes.supervisor import Supervisor

    address = web.free_address(host, port)
    with startup.migrated_database() as cluster, Supervisor(cluster) as supervisor:
        models.share(supervisor)
        supervisor.add(web.child_for(address, port))
        supervisor.run()
