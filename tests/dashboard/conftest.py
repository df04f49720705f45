import pytest
from django.test import Client

from apps.memories.services import write_note
from apps.schemas.services import save_schema, update_profile
from apps.workspaces import access


@pytest.fixture
def browse(member):
    """A client that is logged in as the member with a role."""

    def log_in(role):
        client = Client()
        client.force_login(member(role).login)
        return client

    return log_in


@pytest.fixture
def owner(browse):
    return browse("owner")


@pytest.fixture
def write(system, agent):
    def note(text, user="ada", channel=None, subscriber=None, **details):
        who = access.identify(system, agent, user, channel, subscriber)
        return write_note(system, who, text=text, **details)[0]

    return note


@pytest.fixture
def ada_note(write):
    return write("Has a Pixel 8")


@pytest.fixture
def ada_page(ada_note):
    return f"/agents/helper/users/{ada_note.subject_id}"


@pytest.fixture
def ada_profile(system, agent, ada):
    fields = [
        {"name": "nickname", "type": "text", "visibility": "public"},
        {"name": "seats", "type": "number", "visibility": "public"},
        {"name": "devices", "type": "list", "visibility": "public"},
        {"name": "temper", "type": "text", "visibility": "private"},
    ]
    save_schema(system, agent, {"fields": fields, "stages": ["new", "paying"], "goals": ["Set up"]})
    return update_profile(system, ada, values={"nickname": "Addie", "temper": "Impatient"})


@pytest.fixture
def visit(api, agent):
    """A client that has opened a user's personal link."""

    def open_link(user="ada", client=None, **options):
        client = client or Client()
        link = api.post("/agents/helper/links", user=user, **options).json()["url"]
        assert client.post(link).status_code == 302
        return client

    return open_link
