"""mem0 on LoCoMo, with the Python and the PostgreSQL that benchmarks/peer/install.sh set up."""

import json
import os
import shutil
import subprocess
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click
from psycopg.conninfo import make_conninfo

from benchmarks.speed.stack import Figures

if TYPE_CHECKING:  # it needs Django to be set up
    from benchmarks.speed.setting import Setting

SCRIPT = Path(__file__).parents[1] / "peer" / "run.py"


def peer(setting: "Setting") -> Figures:
    return on_conversations(setting.peer_python, setting.conversations)


def on_conversations(python: Path, conversations: list[Any]) -> Figures:
    if not python.exists():
        raise click.UsageError(f"{python} is missing. Run benchmarks/peer/install.sh.")
    programs = python.absolute().parents[1] / "postgres" / "bin"
    with _database(programs) as database, tempfile.NamedTemporaryFile("w") as data:
        print(*map(json.dumps, conversations), sep="\n", file=data, flush=True)
        printed = subprocess.check_output([python, SCRIPT, data.name, database])
    return dict(json.loads(printed.splitlines()[-1]))


@contextmanager
def _database(programs: Path) -> Iterator[str]:
    with tempfile.TemporaryDirectory() as folder:
        options: dict[str, Any] = {"cwd": folder, "stdout": subprocess.DEVNULL, "check": True}
        if os.geteuid() == 0:
            shutil.chown(folder, "nobody")
            options["user"] = "nobody"
        initdb: list[str | Path] = [
            programs / "initdb",
            "--username=peer",
            "--auth=trust",
            "--encoding=UTF8",
            folder,
        ]
        subprocess.run(initdb, **options)
        control: list[str | Path] = [programs / "pg_ctl", "--pgdata", folder]
        subprocess.run([*control, "start", "-o", f"-k {folder} -h '' --jit=off"], **options)
        try:
            yield make_conninfo(host=folder, user="peer", dbname="postgres")
        finally:
            subprocess.run([*control, "stop"], **options)
