import subprocess
import sys

import pytest

from memoryhub_client import AuthenticationError, Memoryhub
from tests.support import wheels
from tests.support.server import ROOT

TURN_LOOP = """
import sys, memoryhub_client
assert "installed" in memoryhub_client.__file__
assert not {"django", "memoryhub", "langgraph", "anthropic"} & set(sys.modules)

url, key, slug = sys.argv[1:]
ada = memoryhub_client.Memoryhub(url, key).agent(slug).user("ada")
ada.wait(ada.add_messages([{"role": "user", "content": "I live in Oslo."}], thread="t1"))
assert "Oslo" in ada.context("Where do I live?", thread="t2").text
"""


def test_the_wheel_is_typed_stands_alone_and_runs_the_turn_loop(server, agent_key, slug, tmp_path):
    target = wheels.install(ROOT / "client", tmp_path)

    assert (target / "memoryhub_client/py.typed").exists()
    turn_loop = [sys.executable, "-c", TURN_LOOP, server.url, agent_key, slug]
    subprocess.run(turn_loop, env={"PYTHONPATH": target}, check=True)


@pytest.mark.parametrize("key", ["", "two\nlines"])
def test_a_bad_key_does_not_fall_back_to_the_environment(monkeypatch, dead_url, key):
    monkeypatch.setenv("MEMORYHUB_API_KEY", "another")

    with pytest.raises(AuthenticationError, match="MEMORYHUB_API_KEY"):
        Memoryhub(dead_url, key)
