import pytest

from apps.conversations import indexing
from apps.conversations.models import Message
from apps.memories.models import Evidence, Note
from tests.support.notes import add_note


def answer_of(response):
    assert response.status_code < 300, response.content
    return response.json()


@pytest.fixture
def ask(api, agent):
    """Calls a recall route, as Ada unless told otherwise."""

    def call(route, **body):
        return answer_of(api.post(f"/agents/helper/{route}", **{"user": "ada", **body}))

    return call


@pytest.fixture
def context(ask):
    return lambda query, **body: ask("context", query=query, **body)


@pytest.fixture
def found(ask):
    """The texts that a search gives."""
    return lambda query, **body: [r["text"] for r in ask("search", query=query, **body)["results"]]


@pytest.fixture
def note(ask):
    return lambda text, **body: ask("notes", text=text, **body)


@pytest.fixture
def configure(api, agent):
    return lambda **settings: answer_of(api.patch("/agents/helper", **settings))


@pytest.fixture
def talk(ask):
    """Stores and indexes a turn without learning from it. A string is a user's message."""

    def send(*messages, thread="t1", **body):
        messages = [{"role": "user", "content": m} if isinstance(m, str) else m for m in messages]
        thread_id = ask("messages", thread=thread, messages=messages, **body)["thread_id"]
        stored = list(Message.objects.filter(thread_id=thread_id).order_by("position"))
        entries = indexing.stored_of(stored[0].subject_id, [it.id for it in stored])
        indexing.finish(stored[0].subject, stored, entries)
        return stored[-len(messages) :]

    return send


@pytest.fixture
def learn(system):
    """Makes a note from a message, as learning would."""

    def add(message, text, quote="", **details):
        times = {"said_at": message.at, "valid_from": message.at}
        evidence = Evidence(message=message, quote=quote or message.content, said_at=message.at)
        draft = Note(
            subject=message.subject, text=text, source=Note.Source.EXTRACTED, **times, **details
        )
        return add_note(system, draft, evidence)

    return add
