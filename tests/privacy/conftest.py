import pytest

from apps.conversations import indexing
from apps.conversations import services as conversations
from apps.index import services as index
from apps.memories import services as memories
from apps.memories.models import Evidence, Note


@pytest.fixture(autouse=True)
def _own_files(settings, tmp_path):
    settings.MEDIA_ROOT = tmp_path / "files"


@pytest.fixture(autouse=True)
def _keywords_only(settings):
    settings.EMBEDDING_MODEL = "off"


@pytest.fixture
def talk(system, ada):
    """Stores and indexes messages, the user's and the assistant's in turn, and learns nothing."""

    def store(*texts, who=ada, thread="t1"):
        messages = [
            text
            if isinstance(text, dict)
            else {"role": ("user", "assistant")[i % 2], "content": text}
            for i, text in enumerate(texts)
        ]
        stored = conversations.add_messages(system, who, thread=thread, messages=messages).messages
        index.put(stored[0].subject_id, index.prepare(map(indexing.indexable, stored), embed=False))
        return stored

    return store


@pytest.fixture
def learn(system):
    """Saves a note that quotes a message, as learning would."""

    def save(message, text, quote=None, **details):
        note = Note(subject=message.subject, text=text, source=Note.Source.EXTRACTED, **details)
        evidence = Evidence(message=message, quote=quote or message.content, said_at=message.at)
        return memories.add_note(system, note, evidence)

    return save
