from datetime import timedelta

import pytest
import time_machine
from django.utils import timezone

from apps.core.errors import Forbidden
from apps.memories import selectors
from apps.workspaces import access, services
from apps.workspaces.callers import Caller
from apps.workspaces.models import ApiKey, Subject
from tests.conftest import Api

NOTES = "/agents/helper/notes"
PEOPLE = {
    "direct": {"user": "ada"},
    "subscriber": {"user": "shop", "channel": "web"},
    "nested": {"user": "token", "channel": "widget", "subscriber": "shop"},
}


@pytest.fixture
def note_ids(api, agent):
    return {side: api.post(NOTES, text=side, **who).json()["id"] for side, who in PEOPLE.items()}


@pytest.mark.parametrize(
    ("role", "sides"),
    [("viewer", set()), ("owner", {"direct"}), ("admin", {"direct", "subscriber"})],
)
def test_whose_memory_each_role_reads(note_ids, member, role, sides):
    caller = Caller.for_member(member(role))

    assert {note.text for note in selectors.notes(caller)} == sides


@pytest.mark.parametrize(("allowed", "status"), [(False, 404), (True, 200)])
@pytest.mark.parametrize("side", ["subscriber", "nested"])
def test_an_agent_key_reaches_subscribers_only_if_allowed(note_ids, key_api, side, allowed, status):
    agent_key = key_api(reaches_subscribers=allowed)

    assert agent_key.get(NOTES, **PEOPLE[side]).status_code == status
    assert agent_key.get(f"{NOTES}/{note_ids[side]}").status_code == status


def test_only_an_admin_makes_keys_that_reach_further(member, agent):
    owner = Caller.for_member(member("owner"))

    services.create_key(owner, name="plain", agent=agent)
    with pytest.raises(Forbidden):
        services.create_key(owner, name="wide", agent=agent, reaches_subscribers=True)
    with pytest.raises(Forbidden):
        services.create_key(owner, name="management")


def test_other_workspaces_and_agents_find_nothing(note_ids, api, outsider, system):
    services.create_agent(system, slug="other")
    other_key = Api(api.post("/agents/other/keys", name="k").json()["key"])

    assert outsider.get(f"{NOTES}/{note_ids['direct']}").status_code == 404
    assert outsider.get(NOTES, user="ada").json()["results"] == []
    assert other_key.get(NOTES, user="ada").status_code == 404
    assert api.get(f"/agents/other/notes/{note_ids['direct']}").status_code == 404


def test_a_pinned_key_needs_no_user_and_reaches_no_other(note_ids, api):
    pinned = Api(api.post("/agents/helper/keys", name="k", user="bo").json()["key"])

    assert pinned.post(NOTES, text="Likes tea.").status_code == 201
    assert len(api.get(NOTES, user="bo").json()["results"]) == 1
    assert pinned.get(NOTES, user="ada").status_code == 404
    assert pinned.get(NOTES, channel="slack").status_code == 404
    assert pinned.get(f"{NOTES}/{note_ids['direct']}").status_code == 404
    assert [user["user"] for user in pinned.get("/agents/helper/users").json()["results"]] == ["bo"]


def test_keys_pinned_to_users_of_their_own_share_nothing(key_api):
    one, other = key_api(pin_to_own_user=True), key_api(pin_to_own_user=True)
    one.post(NOTES, text="Likes tea.")

    assert [len(key.get(NOTES).json()["results"]) for key in (one, other)] == [1, 0]


def test_a_read_only_key_changes_nothing(key_api):
    assert key_api(read_only=True).post(NOTES, user="ada", text="x").status_code == 403


def test_reading_an_unknown_user_creates_nothing(api, agent):
    response = api.get(NOTES, user="nobody", channel="widget", subscriber="new")

    assert response.json() == {"results": [], "next_cursor": None}
    assert not Subject.objects.exists()
    assert not agent.subscribers.exists()


def test_a_key_is_stored_hashed_and_can_be_revoked(api, agent):
    made = api.post("/agents/helper/keys", name="k").json()
    key = Api(made["key"])

    assert key.get(NOTES, user="ada").status_code == 200
    stored = ApiKey.objects.values().get(id=made["id"])
    assert made["key"] not in str(stored)
    assert stored["last_used_at"]
    api.delete(f"/keys/{made['id']}")
    assert key.get(NOTES, user="ada").status_code == 401


def test_a_key_expires(key_api):
    key = key_api(expires_at=timezone.now() + timedelta(days=1))

    assert key.get(NOTES, user="ada").status_code == 200
    with time_machine.travel(timezone.now() + timedelta(days=2)):
        assert key.get(NOTES, user="ada").status_code == 401


def test_a_job_is_seen_only_by_those_who_may_see_its_user(api, agent, key_api, outsider, system):
    turn = {"thread": "t", "messages": [{"role": "user", "content": "hello"}]}
    job = f"/jobs/{api.post('/agents/helper/messages', user='ada', **turn).json()['job']}"
    pinned = key_api(pin=access.identify(system, agent, "bo"))

    assert key_api().get(job).status_code == 200
    assert [other.get(job).status_code for other in (pinned, outsider)] == [404, 404]
