import json
import sys
from dataclasses import asdict

import click

from memoryhub.cli import startup

COLOURS = {"ok": "green", "warning": "yellow", "failed": "red"}


@click.command()
@startup.json_option
def doctor(as_json: bool) -> None:
    """Check the installation and say how to fix what is wrong. Exits with 1 if a check fails."""
    startup.load_django()
    from django.conf import settings

    from memoryhub import database, diagnosis

    findings = []
    for finding in diagnosis.findings():
        findings.append(finding)
        if not as_json:
            status = click.style(f"{finding.status:8}", fg=COLOURS[finding.status])
            click.echo(f"{status}{finding.name.replace('_', ' '):16}{finding.detail}")
            if finding.fix:
                click.echo(f"{'':24}{finding.fix}")
    healthy = all(finding.status != "failed" for finding in findings)
    if as_json:
        report = {
            "ok": healthy,
            "home": str(settings.DATA_DIR),
            "database_url": database.url_without_password(),
            "checks": [asdict(finding) for finding in findings],
        }
        click.echo(json.dumps(report, indent=2))
    sys.exit(0 if healthy else 1)
