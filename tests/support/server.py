"""A real `memoryhub serve` with a data folder of its own, for tests and benchmarks.

with Server({"MEMORYHUB_LLM_BASE_URL": ...}) as server:
    workspace = server.new_workspace()
    workspace.api.post("/agents", json={"slug": "support", "name": "Support"})
"""

import json
import os
import secrets
import socket
import subprocess
import sys
import tempfile
import time
from contextlib import ExitStack, suppress
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

import httpx
import psutil

from memoryhub.postgres import Cluster

ROOT = Path(__file__).resolve().parents[2]
SECONDS_TO_START = 180


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as listener:
        return listener.getsockname()[1]


def answers(url):
    with suppress(httpx.TransportError):
        return httpx.get(url, verify=False).is_success  # Loading certificates is slow.
    return False


def wait_until(condition, seconds=60):
    """The first true value of `condition()`."""
    deadline = time.monotonic() + seconds
    while not (value := condition()):
        if time.monotonic() > deadline:
            raise TimeoutError(f"Still not true after {seconds} s: {condition}")
        time.sleep(0.05)
    return value


@dataclass
class Workspace:
    id: str
    key: str  # a management key
    email: str
    password: str
    api: httpx.Client  # sends the key; paths are relative to /api/v1


class Server:
    def __init__(self, environment=None, *, arguments=(), home=None, code=ROOT):
        self._resources = ExitStack()
        self._scratch = Path(
            self._resources.enter_context(tempfile.TemporaryDirectory(prefix="memoryhub-server-"))
        ).resolve()
        self._arguments = list(arguments)
        self._code = code
        self._log_path = self._scratch / "serve.log"
        self.home = home or self._scratch / "home"
        self.port = free_port()
        self.url = f"http://127.0.0.1:{self.port}"
        self.process = None
        self.environment = {
            name: value
            for name, value in os.environ.items()
            if not name.startswith("MEMORYHUB_")
            or name in {"MEMORYHUB_MODEL_CACHE_DIR", "MEMORYHUB_DATABASE_FSYNC"}
        }
        self.environment |= {"MEMORYHUB_HOME": str(self.home), **(environment or {})}

    def __enter__(self):
        try:
            self.start()
        except BaseException:
            self.close()
            raise
        return self

    def __exit__(self, *exception):
        self.close()

    def start(self):
        self.process = self.spawn("serve", "--port", str(self.port), *self._arguments)
        wait_until(self._is_ready, SECONDS_TO_START)

    def stop(self):
        if self.process and self.process.poll() is None:
            self.process.terminate()
            self.process.wait(60)

    def restart(self):
        self.stop()
        self.start()

    def close(self):
        self.stop()
        self._resources.close()

    def processes(self):
        """The supervisor and all its descendants, PostgreSQL's processes among them."""
        supervisor = psutil.Process(self.process.pid)
        return [supervisor, *supervisor.children(recursive=True)]

    @property
    def log(self):
        """Everything the server has printed, across restarts."""
        return self._log_path.read_text(errors="replace")

    @cached_property
    def database_url(self):
        if external := self.environment.get("MEMORYHUB_DATABASE_URL"):
            return external
        parameters = Cluster(self.home).connection_parameters()
        return "postgresql://{user}@/{dbname}?host={host}&port={port}".format(**parameters)

    def run(self, *arguments):
        """Run a `memoryhub` command on this installation to its end."""
        return subprocess.run(**self._command(arguments), capture_output=True, text=True)

    def spawn(self, *arguments):
        """Start a `memoryhub` command on this installation. It is stopped with the server."""
        with self._log_path.open("a") as log:
            process = subprocess.Popen(**self._command(arguments), stdout=log, stderr=log)
        self._resources.callback(process.wait, 60)
        self._resources.callback(process.terminate)
        return process

    def new_workspace(self):
        name = secrets.token_hex(6)
        email, password = f"admin-{name}@example.com", secrets.token_hex(12)
        result = self.run(
            "init", "--workspace", name, "--email", email, "--password", password, "--json"
        )
        if result.returncode:
            raise RuntimeError(f"memoryhub init failed:\n{result.stderr}")
        made = json.loads(result.stdout)
        key = made["api_key"]
        return Workspace(made["workspace_id"], key, email, password, self.client(key))

    def client(self, key):
        headers = {"Authorization": f"Bearer {key}"}
        client = httpx.Client(base_url=f"{self.url}/api/v1", headers=headers, timeout=90)
        return self._resources.enter_context(client)

    def _command(self, arguments):
        return {
            "args": [sys.executable, "-m", "memoryhub", *arguments],
            "cwd": self._code,
            "env": self.environment,
            "stdin": subprocess.DEVNULL,
        }

    def _is_ready(self):
        if self.process.poll() is not None:
            raise RuntimeError(f"memoryhub serve ended:\n{self.log}")
        return answers(f"{self.url}/readyz")
