"""Speed and memory, with mem0 in the same run. Each measure starts a server of its own.

    python -m benchmarks.speed locomo.jsonl [MEASURE]... [--scale 0.02]
    python -m benchmarks.speed locomo.jsonl reads --beam beam.jsonl

Figures are added to the results file as each measure ends, so one can be run again alone.
"""

import json
import os
import platform
import tempfile
import time
from pathlib import Path

import click
import django
import psutil

MEASURES = ("peer", "conversations", "full_context", "crowd", "growth", "knowledge", "load")


@click.command(help=__doc__)
@click.argument("locomo", type=click.Path(exists=True, dir_okay=False, path_type=Path))
@click.argument("names", nargs=-1, type=click.Choice([*MEASURES, "reads"]))
@click.option("--beam", type=click.Path(exists=True, dir_okay=False, path_type=Path))
@click.option("--scale", default=1.0, type=click.FloatRange(0.01), help="Multiplies every size.")
@click.option("--seconds", type=click.IntRange(1), help="How long `load` lasts. Default: 120.")
@click.option("--results", default="speed.json", type=click.Path(dir_okay=False, path_type=Path))
@click.option("--peer-python", default=".venv-peer/bin/python", type=click.Path(path_type=Path))
def main(
    locomo: Path,
    names: tuple[str, ...],
    beam: Path | None,
    scale: float,
    seconds: int | None,
    results: Path,
    peer_python: Path,
) -> None:
    with tempfile.TemporaryDirectory() as home:
        # For the models' columns and the embedder. Django connects to no database here.
        os.environ.update(DJANGO_SETTINGS_MODULE="memoryhub.settings", MEMORYHUB_HOME=home)
        django.setup()
        from benchmarks.speed import load, measures, peer, reads
        from benchmarks.speed.setting import Setting

        setting = Setting(locomo, peer_python, scale, seconds, beam)
        modules = {"load": load, "peer": peer, "reads": reads}
        for name in names or MEASURES:
            started = time.monotonic()
            figures = getattr(modules.get(name, measures), name)(setting)
            figures = json.loads(json.dumps(figures), parse_float=lambda n: round(float(n), 3))
            click.echo(f"{name}, in {time.monotonic() - started:.0f} s: {json.dumps(figures)}")
            known = json.loads(results.read_text()) if results.exists() else {}
            known |= {"machine": _machine(), name: {"scale": scale, **figures}}
            results.write_text(json.dumps(known, indent=2) + "\n")


def _machine() -> dict[str, object]:
    return {
        "architecture": platform.machine(),
        "cores": psutil.cpu_count(),
        "gibibytes": round(psutil.virtual_memory().total / 2**30),
        "python": platform.python_version(),
    }


if __name__ == "__main__":
    main()
