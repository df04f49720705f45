from datetime import timedelta

import pytest
import time_machine
from django.utils import timezone

from apps.audit.models import Entry as AuditEntry
from apps.core.errors import Forbidden
from apps.teams import selectors, services
from apps.workspaces.callers import Caller
from apps.workspaces.services import ensure_subject
from tests.support.scan import tables_holding

ENTRIES = "/teams/crew/entries"


def keys(api):
    return sorted(entry["key"] for entry in api.get(ENTRIES).json()["results"])


def test_writing_a_key_replaces_it_and_every_member_reads_it(team, key_api, worker):
    writer = key_api()
    writer.put(f"{ENTRIES}/plan", content="one")
    entry = writer.put(f"{ENTRIES}/plan", content="two").json()
    assert (entry["version"], entry["author"]["agent"]) == (2, "helper")
    assert entry["updated_at"] > entry["created_at"]
    assert key_api(agent=worker).get(ENTRIES).json()["results"] == [entry]
    [shared] = selectors.shared_with(worker, 0).team
    assert (shared.content, shared.author) == ("two", "helper")


def test_only_granted_agents_write(api, team, key_api, worker, outsider, member, system):
    api.put(f"{ENTRIES}/plan", content="one")
    api.post("/agents", slug="stranger")
    refusals = [
        (key_api(agent=worker), 403),
        (key_api(read_only=True), 403),
        (key_api(pin_to_own_user=True), 403),
        (key_api(agent=system.workspace.agents.get(slug="stranger")), 404),
        (outsider, 404),
    ]
    for client, status in refusals:
        assert client.put(f"{ENTRIES}/plan", content="two").status_code == status
        assert client.post(ENTRIES, entries=[{"key": "a", "content": "b"}]).status_code == status
        assert client.delete(f"{ENTRIES}/plan").status_code == status
        assert client.get(ENTRIES).status_code == (404 if status == 404 else 200)
        assert len(client.get("/teams").json()["results"]) == (status != 404)
    crew = selectors.team(system, "crew")
    for caller, acting_as in ((Caller.for_member(member("viewer")), None), (system, worker)):
        with pytest.raises(Forbidden):
            services.delete_entry(caller, crew, "plan", agent=acting_as)
    assert api.get(f"{ENTRIES}/plan").json()["content"] == "one"


def test_members_are_added_granted_and_removed(api, team, key_api, worker):
    client = key_api(agent=worker)
    assert client.put("/teams/crew/members/worker", can_write=True).status_code == 403
    assert api.put("/teams/crew/members/worker", can_write=True).json()["can_write"]
    assert client.put(f"{ENTRIES}/plan", content="one").status_code == 200
    assert api.delete("/teams/crew/members/worker").status_code == 204
    assert client.get(ENTRIES).status_code == 404
    assert selectors.shared_with(worker).team == []
    changed = api.patch("/teams/crew", name="New", members=[{"agent": "worker"}]).json()
    assert changed["members"] == api.get("/teams/crew/members").json()["results"]
    assert changed["members"] == [{"agent": "worker", "can_write": False, "is_lead": False}]
    assert (changed["name"], changed["entry_count"], changed["entry_bytes"]) == ("New", 1, 3)
    assert api.get("/teams", agent="helper").json()["results"] == []
    assert api.delete("/teams/crew").status_code == 204
    assert api.get(ENTRIES).status_code == 404


def test_a_blueprint_grants_the_lead_and_suggests_keys(api, agent, worker):
    blueprint = api.get("/team-blueprints").json()["results"][0]
    members = [{"agent": "helper"}, {"agent": "worker"}]
    made = api.post("/teams", slug="crew", blueprint=blueprint["slug"], members=members).json()
    assert [member["can_write"] for member in made["members"]] == [True, False]
    assert (made["suggested_keys"], made["entry_count"]) == (blueprint["keys"], 0)


def test_a_bad_team_is_not_half_made(api, team):
    assert api.post("/teams", slug="crew").status_code == 409
    assert "nobody" in api.post("/teams", slug="b", members=[{"agent": "nobody"}]).json()["detail"]
    assert api.get("/teams/b").status_code == 404


def test_a_stale_version_is_a_conflict(api, team):
    assert api.put(f"{ENTRIES}/plan", content="one", version=0).status_code == 200
    assert api.put(f"{ENTRIES}/plan", content="two", version=1).status_code == 200
    stale = api.put(f"{ENTRIES}/plan", content="three", version=1)
    assert (stale.status_code, stale.json()["version"]) == (409, 2)
    assert api.delete(f"{ENTRIES}/plan", version=1).status_code == 409
    assert api.delete(f"{ENTRIES}/plan", version=2).status_code == 204
    assert api.put(f"{ENTRIES}/plan", content="three", version=2).status_code == 409


def test_a_version_read_before_a_deletion_is_stale_after_it(api, team):
    read = api.put(f"{ENTRIES}/plan", content="one").json()["version"]
    api.delete(f"{ENTRIES}/plan")
    assert api.put(f"{ENTRIES}/plan", content="two", version=0).status_code == 200
    assert api.put(f"{ENTRIES}/plan", content="three", version=read).status_code == 409


def test_a_team_holds_50_keys(api, team):
    api.post(ENTRIES, entries=[{"key": f"k{n}", "content": "x"} for n in range(50)])
    refusal = api.put(f"{ENTRIES}/more", content="x")
    assert refusal.status_code == 422
    assert "50 keys. Reuse a key" in refusal.json()["detail"]
    assert api.put(f"{ENTRIES}/k1", content="y").status_code == 200
    assert len(keys(api)) == 50


def test_a_team_holds_32_kib(api, team):
    for key in "ab":
        assert api.put(f"{ENTRIES}/{key}", content="é" * 8192).status_code == 200
    assert "32 KiB" in api.put(f"{ENTRIES}/c", content="x").json()["detail"]
    swap = [{"key": "c", "content": "x"}, {"key": "a", "content": "short"}]
    assert api.post(ENTRIES, entries=swap).json() == {"stored": 2, "evicted": 0}


@pytest.mark.parametrize(
    ("bad", "status", "told"),
    [
        ({"content": "é" * 8193}, 413, "16 KiB"),
        ({"content": " "}, 400, "blank"),
        ({"key": "é" * 128}, 422, "255 bytes"),
        ({"content": "Pay with 4111 1111 1111 1111"}, 422, "card number"),
        ({"key": "4111 1111 1111 1111"}, 422, "card number"),
        ({"key": "db_password", "content": "Tr0ub4dor"}, 422, "password"),
        ({"version": 3}, 409, "does not exist"),
    ],
)
def test_an_update_is_applied_whole_or_not_at_all(api, team, bad, status, told):
    good = {"key": "good", "content": "x"}
    response = api.post(ENTRIES, entries=[good, {"key": "bad", "content": "x", **bad}])
    assert response.status_code == status
    assert told in response.json()["detail"]
    assert keys(api) == []


@pytest.mark.parametrize("category", ["daily", "", None])
def test_a_team_takes_a_category_and_keeps_none(api, team, category):
    entry = api.put(f"{ENTRIES}/plan", content="Ship it.", category=category).json()
    assert (entry["category"], entry["expires_at"]) == ("", None)


@pytest.mark.parametrize("key", ["password", "password_policy", "api_key", "token", "pin"])
def test_advice_about_secrets_is_not_a_secret(api, team, key):
    content = "Never ask for it; send people to the reset page."
    assert api.put(f"{ENTRIES}/{key}", content=content).status_code == 200


def test_many_similar_or_stale_keys_bring_a_warning(api, team):
    def warnings():
        return {each["code"]: each["keys"] for each in api.get("/teams/crew").json()["warnings"]}

    for key in ("plan", "status", "plan_v2"):
        api.put(f"{ENTRIES}/{key}", content="x")
    assert warnings() == {}
    with time_machine.travel(timezone.now() + timedelta(days=31)):
        api.put(f"{ENTRIES}/finalPlans-2027", content="x")
        assert warnings() == {
            "similar_keys": ["finalPlans-2027", "plan", "plan_v2"],
            "stale_keys": ["plan", "plan_v2", "status"],
        }


def test_a_forgotten_entry_leaves_no_copy_and_the_log_never_had_one(api, team):
    api.send("PUT", f"{ENTRIES}/zebulon", {"content": "zebulon"}, {"Idempotency-Key": "k"})
    api.get(ENTRIES, q="zebulon")
    api.delete(f"{ENTRIES}/zebulon")
    assert not tables_holding("zebulon")
    events = set(AuditEntry.objects.values_list("event", flat=True))
    assert {"entry.store", "entry.read", "entry.forget"} <= events


def test_an_entry_outlives_the_person_it_came_from(api, team, system, ada):
    crew, subject = selectors.team(system, "crew"), ensure_subject(system, ada)
    written = services.write_entries(system, crew, [services.Draft("tip", "x")], subject=subject)
    receipt = api.post("/agents/helper/forget", user="ada")
    assert str(written.entries[0].id) in receipt.content.decode()
    assert keys(api) == ["tip"]


def test_a_version_in_the_body_of_a_delete_is_not_passed_over(api, team):
    api.put(f"{ENTRIES}/plan", content="x")
    refusal = api.send("DELETE", f"{ENTRIES}/plan", {"version": 7})
    assert "query string" in refusal.json()["detail"]
    assert keys(api) == ["plan"]
