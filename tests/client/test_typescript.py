"""Runs the tests in client-js/test against a real server."""

import os
import subprocess

import pytest


@pytest.mark.parametrize("name", ["client", "retries", "streams", "mem0"])
def test_in_node(node_app, server, live_workspace, agent_key, slug, tmp_path, name):
    variables = {
        "MEMORYHUB_URL": server.url,
        "MEMORYHUB_API_KEY": agent_key,
        "MANAGEMENT_KEY": live_workspace.key,
        "AGENT": slug,
        "MEM0_TELEMETRY": "false",
        "MEM0_DIR": str(tmp_path),
    }

    done = subprocess.run(
        ["node", node_app / f"test/{name}.test.js"],
        env=os.environ | variables,
        capture_output=True,
        text=True,
        timeout=300,
    )

    assert done.returncode == 0, done.stdout + done.stderr
