import pytest
from django.conf import settings as installation

from apps.conversations import indexing
from apps.conversations import services as conversations
from apps.index import embedding
from apps.index import services as index
from apps.memories.models import Evidence, Note
from apps.workspaces import access
from tests.privacy import planting
from tests.support.notes import add_note

DEFAULT_EMBEDDING_MODEL = installation.EMBEDDING_MODEL


@pytest.fixture(autouse=True)
def _own_files(settings, tmp_path):
    settings.MEDIA_ROOT = tmp_path / "files"


@pytest.fixture(autouse=True)
def _keywords_only(settings):
    settings.EMBEDDING_MODEL = "off"


@pytest.fixture
def by_meaning(settings):
    settings.EMBEDDING_MODEL = DEFAULT_EMBEDDING_MODEL
    embedding.warm_up()
    if embedding.model() is None:
        pytest.skip("The embedding model is not at hand.")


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
        return add_note(system, note, evidence)

    return save


@pytest.fixture
def plant(system, agent, django_capture_on_commit_callbacks):
    """Fills every per-user store for a user, named as `access.identify` takes it."""

    def run(marker, *identity, agent=agent):
        who = access.identify(system, agent, *(identity or [f"user-{marker}"]))
        with django_capture_on_commit_callbacks(execute=True):
            return planting.plant(system, who, marker)

    return run


@pytest.fixture
def committed(django_capture_on_commit_callbacks):
    """Runs what waits for the commit, such as deleting files, when the block ends."""
    return lambda: django_capture_on_commit_callbacks(execute=True)


@pytest.fixture
def stored_files(settings):
    return lambda: sorted(p.read_bytes() for p in settings.MEDIA_ROOT.rglob("*") if p.is_file())
