"""The tutorial as its reader runs it, on a server that has no language model."""

import re
import subprocess
import sys

from memoryhub_client import Memoryhub
from tests.support.examples import examples_on, script_of
from tests.support.fake_llm import FakeLLM
from tests.support.server import ROOT

PAGE = "docs/tutorial.md"


def without_handles_and_dates(text):
    return re.sub(r"\[m:\w+\] [\d-]+", "", text)


def test_the_assistant_remembers_follows_a_change_and_forgets(server):
    key = server.new_workspace().key
    with Memoryhub(server.url, key) as hub:
        hub.create_agent("assistant")

    with FakeLLM() as model:
        model.always(lambda request: "Glad to help.")
        variables = {
            "PYTHONPATH": str(ROOT / "client"),
            "MEMORYHUB_URL": server.url,
            "MEMORYHUB_API_KEY": key,
            "OPENAI_BASE_URL": model.base_url,
            "OPENAI_API_KEY": "fake-key",
        }
        command = [sys.executable, "-c", script_of(PAGE, "python")]
        done = subprocess.run(command, env=variables, capture_output=True, text=True, timeout=300)

    assert done.returncode == 0, done.stderr
    turns = re.split(r"^(?:ada|bob): .*\n", done.stdout, flags=re.MULTILINE)[1:]
    monday, tuesday, bobs, wednesday, thursday, friday, _, sunday = turns
    *_, block, statuses = examples_on(PAGE, "text")
    assert {monday.strip(), bobs.strip(), friday.strip()} == {"(no memory)"}
    assert without_handles_and_dates(block) in without_handles_and_dates(tuesday)
    assert statuses in wednesday
    assert "I moved to Porto." in thursday
    assert "Erased 2 notes." in thursday
    assert sunday.strip() == "Glad to help."
    assert "I live in Oslo." in model.requests[-1].text
