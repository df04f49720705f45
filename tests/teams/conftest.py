import pytest

from apps.workspaces.services import create_agent


@pytest.fixture
def worker(system):
    return create_agent(system, slug="worker")


@pytest.fixture
def team(api, agent, worker):
    """`helper` writes and `worker` reads."""
    members = [{"agent": "helper", "can_write": True}, {"agent": "worker"}]
    return api.post("/teams", slug="crew", name="Crew", kind="team", members=members).json()


@pytest.fixture
def fleet(api, agent):
    return api.post("/teams", slug="swarm", kind="fleet", members=[{"agent": "helper"}]).json()


@pytest.fixture
def store(api, fleet):
    """Writes keys to the fleet in one update."""

    def write(*keys, content="x", **options):
        entries = [{"key": key, "content": content, **options} for key in keys]
        response = api.post("/teams/swarm/entries", entries=entries)
        assert response.status_code == 200, response.content
        return response.json()

    return write
