import asyncio
import inspect
import secrets
import socket

import pytest

from memoryhub_client import AsyncMemoryhub, Memoryhub
from tests.support.fake_llm import FakeLLM


@pytest.fixture(scope="session")
def manager(server, live_workspace):
    with Memoryhub(server.url, live_workspace.key) as hub:
        yield hub


@pytest.fixture
def slug(manager):
    return manager.create_agent(f"agent-{secrets.token_hex(4)}").slug


@pytest.fixture
def agent_key(manager, slug):
    return manager.agent(slug).create_key("test").key


@pytest.fixture
def model():
    with FakeLLM() as fake:
        yield fake


@pytest.fixture
def ada(server, agent_key, slug):
    with Memoryhub(server.url, agent_key) as hub:
        yield hub.agent(slug).user("ada")


@pytest.fixture
def fleet(manager, slug):
    return manager.create_team(f"fleet-{slug}", kind="fleet", members=[{"agent": slug}])


@pytest.fixture
def dead_url():
    """A port of ours on which nothing listens."""
    with socket.socket() as reserved:
        reserved.bind(("127.0.0.1", 0))
        yield f"http://127.0.0.1:{reserved.getsockname()[1]}"


class Awaiting:
    """Stands for an async handle and awaits its calls, so that one test drives both clients."""

    def __init__(self, target, runner):
        self._target, self._runner = target, runner

    def __getattr__(self, name):
        return Awaiting(getattr(self._target, name), self._runner)

    def __call__(self, *args, **kwargs):
        result = self._target(*args, **kwargs)
        if inspect.iscoroutine(result):
            return self._runner.run(result)
        if inspect.isasyncgen(result):
            return iter(self._runner.run(self._collect(result)))
        return Awaiting(result, self._runner)

    async def _collect(self, rows):
        return [row async for row in rows]


@pytest.fixture(params=["sync", "async"])
def connect(request):
    """Makes clients: once for each kind."""
    opened = []

    def open_client(*args, **options):
        if request.param == "sync":
            opened.append(Memoryhub(*args, **options))
        else:
            opened.append(Awaiting(AsyncMemoryhub(*args, **options), runner))
        return opened[-1]

    # With a loop of its own, the runner leaves this thread's current loop alone.
    with asyncio.Runner(loop_factory=asyncio.new_event_loop) as runner:
        yield open_client
        for hub in opened:
            hub.close() if request.param == "sync" else hub.aclose()
