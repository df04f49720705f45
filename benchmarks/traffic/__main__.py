"""What writing costs, and what it costs other users. Each measure starts a server of its own.

python -m benchmarks.traffic learning locomo.jsonl [--peer-python .venv-peer/bin/python]
python -m benchmarks.traffic statements locomo.jsonl
python -m benchmarks.traffic behind_import beam.jsonl
python -m benchmarks.traffic large_post beam.jsonl
python -m benchmarks.traffic after_paste beam.jsonl
python -m benchmarks.traffic machines locomo.jsonl
"""

import json
from pathlib import Path

import click

from benchmarks import beam
from benchmarks.client import read_lines
from benchmarks.traffic import costs, fairness, machines

MEASURES = {
    measure.__name__: measure
    for measure in (
        *(costs.learning, costs.statements, costs.after_paste),
        *(fairness.behind_import, fairness.large_post, machines.machines),
    )
}


@click.command(help=__doc__)
@click.argument("name", type=click.Choice(list(MEASURES)))
@click.argument("path", type=click.Path(exists=True, dir_okay=False, path_type=Path))
@click.option("--peer-python", type=click.Path(exists=True, path_type=Path), help="Time mem0 too.")
def main(name: str, path: Path, peer_python: Path | None) -> None:
    if peer_python and name != "learning":
        raise click.UsageError("Only the measure `learning` has a peer.")
    chats = [beam.as_conversation(it) if beam.is_beam(it) else it for it in read_lines(path)]
    figures = costs.learning(chats, peer_python) if peer_python else MEASURES[name](chats)
    printed = json.dumps(figures)
    for figure, value in json.loads(printed, parse_float=lambda n: round(float(n), 2)).items():
        click.echo(f"{figure}: {json.dumps(value)}")


if __name__ == "__main__":
    main()
