"""One real server with a fake language model, set up as the docs suppose."""

import re
from dataclasses import dataclass

import pytest

from memoryhub_client import Memoryhub
from tests.support.fake_llm import FakeLLM
from tests.support.server import Server


@dataclass
class Installation:
    url: str
    management_key: str
    key: str  # of the agent "assistant"
    model: FakeLLM


def answer(request):
    """Learns where someone lives and which phone they have, and otherwise makes small talk."""
    if "response_format" not in request.body:
        return "Glad to help."
    said = re.finditer(r"I (live in \w+|have a Pixel 8)", str(request.body["messages"][-1]))
    notes = [(it[0], it[1].replace("live", "Lives").replace("have", "Has")) for it in said]
    return {"notes": [{"quote": quote, "text": f"{text}."} for quote, text in notes]}


@pytest.fixture(scope="session")
def installation():
    loopback = {"MEMORYHUB_WEBHOOK_NETWORKS": "127.0.0.1/32"}
    with FakeLLM() as model, Server(model.environment | loopback) as server:
        model.always(answer)
        workspace = server.new_workspace()
        with Memoryhub(server.url, workspace.key) as hub:
            hub.create_agent("assistant")
            key = hub.agent("assistant").create_key("docs").key
        yield Installation(server.url, workspace.key, key, model)
