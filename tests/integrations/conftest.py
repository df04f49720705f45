import secrets

import pytest


@pytest.fixture
def live_agent(live_workspace):
    """A new agent on the real server: its `slug`, and the `key` of an agent key."""
    slug = f"agent-{secrets.token_hex(4)}"
    live_workspace.api.post("/agents", json={"slug": slug}).raise_for_status()
    key = live_workspace.api.post(f"/agents/{slug}/keys", json={"name": "test"}).json()["key"]
    return {"slug": slug, "key": key}
