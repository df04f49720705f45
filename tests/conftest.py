"""The shared cast: one workspace with its agent, members and keys, and an outsider's."""

import json
import os
import tempfile

import pytest
from django.test import Client

from apps.index import embedding
from apps.jobs import services as jobs
from apps.jobs.models import Job
from apps.language import reader
from apps.workspaces import access, services
from apps.workspaces.callers import Caller
from apps.workspaces.models import Login, Member

# mem0's client reads these when it is imported.
os.environ["MEM0_TELEMETRY"] = "False"
os.environ.setdefault("MEM0_DIR", tempfile.mkdtemp(prefix="mem0-"))
# Agent frameworks would otherwise send traces to their makers.
os.environ |= {"OPENAI_AGENTS_DISABLE_TRACING": "1", "LANGSMITH_TRACING": "false"}

PASSWORD = "correct horse battery"


class Api:
    """Calls the native API in this process, with one key."""

    def __init__(self, key):
        self.key = key
        self.client = Client(headers={"authorization": f"Bearer {key}"})

    def get(self, path, /, **query):
        return self.client.get(f"/api/v1{path}", query)

    def delete(self, path, /, **query):
        return self.client.delete(f"/api/v1{path}", query_params=query)

    def send(self, method, path, body, headers=None):
        raw = body if isinstance(body, bytes) else json.dumps(body)
        return self.client.generic(
            method, f"/api/v1{path}", raw, "application/json", headers=headers
        )

    def post(self, path, /, **body):
        return self.send("POST", path, body)

    def put(self, path, /, **body):
        return self.send("PUT", path, body)

    def patch(self, path, /, **body):
        return self.send("PATCH", path, body)


@pytest.fixture(autouse=True, scope="session")
def _models():
    """On a new machine they are downloaded first, which callers do not wait for."""
    reader.warm_up()
    embedding.warm_up()


@pytest.fixture(autouse=True)
def _quick_password_hashing(settings):
    settings.PASSWORD_HASHERS = ["django.contrib.auth.hashers.MD5PasswordHasher"]


@pytest.fixture
def founding(db):
    return services.create_workspace(name="Acme", email="admin@example.com", password=PASSWORD)


@pytest.fixture
def workspace(founding):
    return founding[0]


@pytest.fixture
def api(founding):
    """With the management key."""
    return Api(founding[1])


@pytest.fixture
def system(workspace):
    return Caller.system(workspace)


@pytest.fixture
def agent(system):
    return services.create_agent(system, slug="helper", name="Helper")


@pytest.fixture
def key_api(system, agent):
    """Makes an Api with a new agent key; takes the options of create_key."""

    def make(**options):
        return Api(services.create_key(system, name="test", **{"agent": agent, **options})[1])

    return make


@pytest.fixture
def member(workspace):
    """The member with a role, whose login is ROLE@example.com."""

    def find_or_add(role):
        email = f"{role}@example.com"
        found = workspace.members.filter(login__email=email).first()
        return found or Member.objects.create(
            workspace=workspace, login=Login.objects.create_user(email, PASSWORD), role=role
        )

    return find_or_add


@pytest.fixture
def outsider(db):
    """The management key of another workspace, which has an agent of the same slug."""
    workspace, key = services.create_workspace(
        name="Other", email="outsider@example.com", password=PASSWORD
    )
    services.create_agent(Caller.system(workspace), slug="helper")
    return Api(key)


@pytest.fixture
def ada(system, agent):
    return access.identify(system, agent, "ada")


@pytest.fixture
def run_jobs(db):
    """Runs the queued jobs here, as a worker would, and those that they queue in turn."""

    def run():
        ran = []
        queued = Job.objects.filter(status=Job.Status.QUEUED).order_by("id")
        while job := queued.exclude(id__in=ran).first():
            jobs.run(job.id)
            ran.append(job.id)

    return run


@pytest.fixture
def say(api, agent, run_jobs):
    """Sends a turn and runs its job. A string stands for a user's message."""

    def send(*messages, user="ada", thread="t1", **options):
        messages = [{"role": "user", "content": m} if isinstance(m, str) else m for m in messages]
        response = api.post(
            "/agents/helper/messages", user=user, thread=thread, messages=messages, **options
        )
        assert response.status_code == 202, response.content
        run_jobs()
        return response.json()

    return send


@pytest.fixture(autouse=True)
def no_webhook_lookups(monkeypatch):
    """A generated address must not reach a real resolver."""

    def unknown(host):
        raise OSError(host)

    monkeypatch.setattr("apps.webhooks.addresses.resolve", unknown)
