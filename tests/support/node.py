"""A pytest plugin with a Node project that has installed the TypeScript client, as a user would."""

import json
import os
import shutil
import subprocess

import pytest
from django.core.management import call_command
from filelock import FileLock

from tests.support.examples import pages_with, script_of
from tests.support.server import ROOT

CLIENT = ROOT / "client-js"
TSCONFIG = {
    "compilerOptions": {
        "target": "es2023",
        "module": "nodenext",
        "types": ["node"],
        "strict": True,
        "skipLibCheck": True,
    }
}


@pytest.fixture(scope="session")
def node_app(tmp_path_factory):
    """Its folder, with `client-js/test` and each page's examples compiled under their own paths."""
    if not (shutil.which("npm") and (CLIENT / "node_modules").exists()):
        reason = "Needs Node, and `npm ci` in client-js."
        (pytest.fail if os.environ.get("CI") == "true" else pytest.skip)(reason)
    own = tmp_path_factory.getbasetemp()
    folder = (own.parent if "PYTEST_XDIST_WORKER" in os.environ else own) / "node"
    with FileLock(folder.with_suffix(".lock")):  # one build serves all workers
        if not (folder / "built").exists():
            shutil.rmtree(folder, ignore_errors=True)
            _install(_packed(folder / "package"), folder / "app")
            (folder / "built").touch()
    return folder / "app"


def _packed(package):
    generated = shutil.ignore_patterns("node_modules", "dist", "openapi.json", "schema.ts")
    shutil.copytree(CLIENT, package, ignore=generated)
    (package.parent / "node_modules").symlink_to(CLIENT / "node_modules")
    call_command("spectacular", format="openapi-json", file=package / "openapi.json")
    _run(package, "npm", "pack")
    (tarball,) = package.glob("*.tgz")
    return tarball


def _install(tarball, app):
    shutil.copytree(CLIENT / "test", app / "test")
    for page in pages_with("ts"):
        (app / page).parent.mkdir(exist_ok=True)
        (app / page).with_suffix(".ts").write_text(script_of(page, "ts"))
    (app / "package.json").write_text(json.dumps({"type": "module"}))
    (app / "tsconfig.json").write_text(json.dumps(TSCONFIG))
    _run(app, "npm", "install", "--offline", "--no-audit", tarball)
    _run(app, CLIENT / "node_modules/.bin/tsc")


def _run(folder, *command):
    done = subprocess.run(command, cwd=folder, capture_output=True, text=True, timeout=600)
    assert done.returncode == 0, done.stdout + done.stderr
