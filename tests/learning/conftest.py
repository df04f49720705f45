import pytest


@pytest.fixture
def notes(api):
    """The texts of a user's notes, oldest first; takes the list route's parameters."""

    def texts(user="ada", **query):
        found = api.get("/agents/helper/notes", user=user, **query).json()["results"]
        return [note["text"] for note in reversed(found)]

    return texts


@pytest.fixture
def job(api):
    """The job of an accepted request, as the API shows it."""
    return lambda accepted: api.get(f"/jobs/{accepted['job']}").json()


@pytest.fixture
def learn(say, job):
    """Sends a turn, and gives its job's result."""

    def result(*messages, **options):
        finished = job(say(*messages, **options))
        assert finished["status"] == "done", finished
        return finished["result"]

    return result


@pytest.fixture
def send(api, agent):
    """Sends a turn and leaves its job queued."""

    def accepted(*texts, user="ada", thread="t1"):
        messages = [{"role": "user", "content": text} for text in texts]
        return api.post(
            "/agents/helper/messages", user=user, thread=thread, messages=messages
        ).json()

    return accepted


@pytest.fixture
def configure(api, agent):
    def patch(**settings):
        assert api.patch("/agents/helper", **settings).status_code == 200

    return patch


@pytest.fixture
def write(api, agent):
    """Writes a note directly, and gives it as the API shows it."""

    def note(text, user="ada", **details):
        response = api.post("/agents/helper/notes", user=user, text=text, **details)
        assert response.status_code in (200, 201), response.content
        return response.json()

    return note
