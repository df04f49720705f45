import pytest

FIELDS = [
    {"name": "name", "type": "text", "visibility": "public"},
    {"name": "seats", "type": "number", "visibility": "public", "minimum": 0},
    {"name": "renewal", "type": "date", "visibility": "public"},
    {"name": "plan", "type": "choice", "visibility": "public", "choices": ["Free", "Pro"]},
    {"name": "pets", "type": "list", "visibility": "public"},
    {"name": "at_risk", "type": "boolean", "visibility": "private"},
]


@pytest.fixture
def schema(api, agent):
    """The definition in force, for a test to change and send again."""
    written = {"fields": FIELDS, "stages": ["new", "trial"], "goals": ["Book a demo", "Sign"]}
    response = api.put("/agents/helper/schema", **written)
    assert response.status_code == 200, response.content
    return response.json()


@pytest.fixture
def write(api, schema):
    return lambda user="ada", **values: api.patch(
        "/agents/helper/profile", user=user, values=values
    )


@pytest.fixture
def read(api):
    return lambda user="ada", **query: api.get("/agents/helper/profile", user=user, **query).json()


@pytest.fixture
def history(api):
    """Oldest first."""

    def fetch(user="ada", **query):
        return api.get("/agents/helper/profile/history", user=user, **query).json()["results"][::-1]

    return fetch
