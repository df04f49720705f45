"""The files kept from each release, in a folder named after its version."""

import gzip
import json
import tomllib
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

FOLDER = Path(__file__).resolve().parent
# They open nothing but the fictional workspace in these files.
KEY = "mh_fictional-key-of-the-release-tests"
SECRET_KEY = "fictional-secret-key-of-the-release-tests"


@dataclass
class Release:
    version: str

    def __post_init__(self):
        self.folder = FOLDER / self.version
        self.backup = self.folder / "backup.tar.gz"
        self.export = self.folder / "export.jsonl"
        self.openapi = self.folder / "openapi.json.gz"
        self.observations = self.folder / "observed.json"

    @cached_property
    def observed(self):
        """What this release answered about its own data."""
        return json.loads(self.observations.read_bytes())

    def schema(self):
        return json.loads(gzip.decompress(self.openapi.read_bytes()))


def current():
    project = tomllib.loads((FOLDER.parents[1] / "pyproject.toml").read_text())["project"]
    return Release(project["version"])


def recorded():
    return [Release(folder.name) for folder in sorted(FOLDER.glob("[0-9]*"))]
