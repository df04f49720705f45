"""What the benchmarks that go over HTTP share."""

import json
import secrets
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Protocol

import click
import httpx

from tests.support.server import Server


class Poster(Protocol):
    def post(self, route: str, **body: Any) -> Any: ...


@dataclass(frozen=True)
class Agent:
    api: httpx.Client
    slug: str

    def post(self, route: str, **body: Any) -> Any:
        return _answer(self.api.post(f"/agents/{self.slug}/{route}", json=body))

    def upload(self, name: str, content: bytes) -> Any:
        files = {"file": (name, content)}
        return _answer(self.api.post(f"/agents/{self.slug}/documents", files=files))

    def wait(self, job_id: str) -> None:
        while (job := _answer(self.api.get(f"/jobs/{job_id}?wait=30")))["status"] != "done":
            if job["status"] == "failed":
                raise click.ClickException(f"A job failed: {job}")


@contextmanager
def connect(url: str | None, key: str | None) -> Iterator[httpx.Client]:
    """A client of the given server, or else of a fresh one that is stopped afterwards."""
    if bool(url) != bool(key):
        raise click.UsageError("Give both --url and --key, or neither.")
    if url:
        headers = {"Authorization": f"Bearer {key}"}
        with httpx.Client(base_url=f"{url.rstrip('/')}/api/v1", headers=headers, timeout=90) as api:
            yield api
    else:
        with Server() as server:
            yield server.new_workspace().api


def new_agent(api: httpx.Client, **settings: Any) -> Agent:
    slug = f"benchmark-{secrets.token_hex(4)}"
    _answer(api.post("/agents", json={"slug": slug, "name": "Benchmark", **settings}))
    return Agent(api, slug)


def read_lines(path: Path) -> list[Any]:
    with path.open(encoding="utf-8") as file:
        return [json.loads(line) for line in file if line.strip()]


def _answer(response: httpx.Response) -> Any:
    if not response.is_success:
        raise click.ClickException(f"{response.status_code}: {response.text}")
    return response.json()
