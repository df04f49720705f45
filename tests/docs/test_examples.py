"""A page's examples run in order as one script, as a reader would paste them."""

import os
import shlex
import shutil
import subprocess
import sys

import pytest

from memoryhub_client import Memoryhub
from tests.support.examples import script_of
from tests.support.server import ROOT

# What each page's examples print, in order. Each starts with an agent that knows nothing of Ada.
PYTHON_PAGES = {
    "README.md": ["Pixel 8"],
    "client/README.md": ["Lisbon"],
    "docs/adapters.md": ["Glad to help."] * 4,
    "docs/memory-tool.md": ["Glad to help."],
    "docs/chat.md": ["Glad to help."],
    "docs/widget.md": ["Pixel 8"],
    "docs/client.md": [
        *("Lisbon", "Has a Pixel 8.", "Rent is due on Fridays.", "'notes': 1"),
        *("Prefers short answers.", "secret"),
    ],
    "docs/langgraph.md": ["{'text': 'Loves spicy ramen.'}"],
    "docs/history.md": ["'messages': 2", "Bergen"],
    "docs/mcp.md": ["Has a Pixel 8."],
    "docs/mem0.md": ["Has a Pixel 8."],
}
TYPESCRIPT_PAGES = {
    "client-js/README.md": ["Lisbon"],
    "docs/typescript.md": ["Lisbon", "Has a Pixel 8.", "Rent is due on Fridays.", "secret", "ada"],
    "docs/ai-sdk.md": ["Glad to help."] * 2,
    "docs/mem0.md": ["Has a Pixel 8."],
}
SHELL_PAGES = {
    "docs/api.md": ['"status":"done"', '"results":[{', "Lisbon", '"text":"Has a Pixel 8."'],
    "docs/command-line.md": [
        *("assistant", "crawlers", "Next page:", '"key": "robots"', "Forgot old-proxy."),
        *("Lives in Porto.", "<memory_context>", "Lives in Porto.", "Erased", "1 ready."),
    ],
    "docs/coding-agents.md": ["The hooks are in", "install libpq-dev", "Removed the hooks"],
    "docs/mcp.md": ['"authorization_servers"', '"token_endpoint"', '"name": "get_context"'],
    "docs/history.md": ['"added":{"threads":1,"messages":2}'],
    "docs/fleet-protocol.md": ['"key":"robots"'],
    "docs/webhooks.md": ['"secret":"whsec_'],
    "docs/tools.md": ['"name":"search_memory"', "Has a Pixel 8."],
}


def assert_in_order(phrases, printed):
    rest = printed
    for phrase in phrases:
        _, found, rest = rest.partition(phrase)
        assert found, f"{phrase!r} is missing, or out of order, in:\n{printed}"


@pytest.fixture
def ada(installation):
    with Memoryhub(installation.url, installation.key) as hub:
        user = hub.agent("assistant").user("ada")
        user.forget()
        yield user


@pytest.fixture
def run(installation, ada, tmp_path):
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
        "RECEIVER": installation.model.url,
        "MEM0_TELEMETRY": "false",
        "OPENAI_AGENTS_DISABLE_TRACING": "1",
        "ANTHROPIC_BASE_URL": installation.model.url,
        "ANTHROPIC_API_KEY": "fake-key",
        "OPENAI_BASE_URL": installation.model.base_url,
        "OPENAI_API_KEY": "fake-key",
    }

    def to_its_end(*arguments):
        done = subprocess.run(
            arguments, cwd=tmp_path, env=variables, capture_output=True, text=True, timeout=300
        )
        assert done.returncode == 0, done.stdout + done.stderr
        assert "memoryhub could not" not in done.stderr  # an adapter goes on after a failure
        return done.stdout

    return to_its_end


@pytest.fixture(scope="module")
def crawlers(installation):
    with Memoryhub(installation.url, installation.management_key) as hub:
        hub.create_team("crawlers", kind="fleet", members=[{"agent": "assistant"}])
        for key in ("pace", "old-proxy", "robots"):
            hub.fleet("crawlers").put(key, "As agreed.", category="core")


@pytest.mark.parametrize("page", PYTHON_PAGES)
def test_python_examples_print_what_they_promise(run, ada, page):
    if page == "client/README.md":  # it asks before it tells
        ada.notes.add("Lives in Lisbon.")

    assert_in_order(PYTHON_PAGES[page], run(sys.executable, "-c", script_of(page, "python")))


@pytest.mark.parametrize("page", TYPESCRIPT_PAGES)
def test_typescript_examples_print_what_they_promise(run, ada, node_app, page):
    if page == "client-js/README.md":  # it asks before it tells
        ada.notes.add("Lives in Lisbon.")

    assert_in_order(TYPESCRIPT_PAGES[page], run("node", (node_app / page).with_suffix(".js")))


@pytest.mark.skipif(not all(map(shutil.which, ("curl", "jq"))), reason="needs curl and jq")
@pytest.mark.parametrize("page", SHELL_PAGES)
def test_shell_examples_print_what_they_promise(run, ada, crawlers, tmp_path, page):
    (tmp_path / "handbook").mkdir()
    (tmp_path / "handbook/refunds.md").write_text("Refunds take nine days.")
    if page != "docs/api.md":  # the others only read
        ada.notes.add("Lives in Porto.")
        ada.notes.add("Has a Pixel 8.", key="phone")

    printed = run("bash", "-euo", "pipefail", "-c", script_of(page, "sh"))

    assert_in_order(SHELL_PAGES[page], printed)
