import pytest

from tests.support.server import Server

WITHOUT_MODEL = {"MEMORYHUB_EMBEDDING_MODEL": "none"}


@pytest.fixture
def installation():
    """Makes installations that have not been started, without an embedding model."""
    made = []

    def make(environment=None, **options):
        made.append(Server(WITHOUT_MODEL | (environment or {}), **options))
        return made[-1]

    yield make
    for server in reversed(made):
        server.close()


@pytest.fixture
def take_turn():
    """Sends a message to the agent `support` and waits until a worker has handled it."""

    def take(api, text):
        turn = {"user": "ada", "thread": "t", "messages": [{"role": "user", "content": text}]}
        accepted = api.post("/agents/support/messages", json=turn)
        assert accepted.status_code == 202, accepted.text
        job = api.get(f"/jobs/{accepted.json()['job']}", params={"wait": 60}).json()
        assert job["status"] == "done", job

    return take
