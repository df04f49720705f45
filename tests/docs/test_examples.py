"""A page's examples run in order as one script, as a reader would paste them."""

import os
import re
import shlex
import shutil
import subprocess
import sys

import pytest
from markdown_it import MarkdownIt

from memoryhub_client import Memoryhub
from tests.support.server import ROOT

PYTHON_PAGES = ["chat", "widget", "client", "mcp", "mem0"]
SHELL_PAGES = ["api", "command-line", "tools"]


def script_of(page, language):
    blocks = MarkdownIt().parse((ROOT / page).read_text())
    script = "\n".join(each.content for each in blocks if each.info == language)
    # Otherwise it would reach whatever runs on this machine, and not the test's server.
    assert not re.search(r"//(127\.0\.0\.1|localhost)", script), "Use MEMORYHUB_URL."
    return script


@pytest.fixture
def run(installation, tmp_path):
    command = tmp_path / "memoryhub"
    command.write_text(f'#!/bin/sh\nexec {shlex.quote(sys.executable)} -P -m memoryhub "$@"\n')
    command.chmod(0o700)
    (tmp_path / ".curlrc").write_text("fail-with-body\nsilent\nshow-error\n")
    variables = {
        "HOME": str(tmp_path),
        "PATH": f"{tmp_path}:{os.environ['PATH']}",
        "PYTHONPATH": f"{ROOT}:{ROOT / 'client'}",
        "MEMORYHUB_URL": installation.url,
        "MEMORYHUB_API_KEY": installation.key,
        "MANAGEMENT_KEY": installation.management_key,
        "MEM0_TELEMETRY": "False",
        "OPENAI_BASE_URL": installation.model.base_url,
        "OPENAI_API_KEY": "fake-key",
    }

    def to_its_end(*arguments):
        done = subprocess.run(
            arguments, cwd=tmp_path, env=variables, capture_output=True, text=True, timeout=300
        )
        assert done.returncode == 0, done.stdout + done.stderr
        return done.stdout

    return to_its_end


@pytest.fixture(scope="module")
def crawlers(installation):
    with Memoryhub(installation.url, installation.management_key) as hub:
        hub.create_team("crawlers", kind="fleet", members=[{"agent": "assistant"}])
        for key in ("pace", "old-proxy", "robots"):
            hub.fleet("crawlers").put(key, "As agreed.", category="core")


@pytest.mark.parametrize("page", PYTHON_PAGES)
def test_a_doors_python_examples_run(run, page):
    assert run(sys.executable, "-c", script_of(f"docs/{page}.md", "python"))


@pytest.mark.parametrize("page", ["README.md", "client/README.md"])
def test_a_readmes_python_examples_run(run, page):
    run(sys.executable, "-c", script_of(page, "python"))


@pytest.mark.skipif(not all(map(shutil.which, ("curl", "jq"))), reason="needs curl and jq")
@pytest.mark.parametrize("page", SHELL_PAGES)
def test_a_doors_shell_examples_run(run, crawlers, tmp_path, page):
    (tmp_path / "handbook").mkdir()
    (tmp_path / "handbook/refunds.md").write_text("Refunds take nine days.")

    assert run("bash", "-euo", "pipefail", "-c", script_of(f"docs/{page}.md", "sh"))
