from datetime import timedelta

import time_machine
from django.utils import timezone

from apps.teams import selectors, tasks
from apps.teams.models import Entry

ENTRIES = "/teams/swarm/entries"


def stored_keys():
    return set(Entry.objects.values_list("key", flat=True))


def numbered(prefix, count):
    return [f"{prefix}{number}" for number in range(count)]


def test_a_fleets_agents_write_and_a_rewrite_keeps_the_category(fleet, key_api):
    client = key_api()
    assert client.put(f"{ENTRIES}/a", content="x").json()["category"] == "conversation"
    client.put(f"{ENTRIES}/a", content="x", category="runbook")
    assert client.put(f"{ENTRIES}/a", content="y").json()["category"] == "runbook"
    assert client.put(f"{ENTRIES}/a", content="y", category="c" * 65).status_code == 422


def test_daily_entries_go_72_hours_after_their_last_write(api, store, agent):
    start = timezone.now()
    store("lapses", "renewed", "reborn", category="daily")
    store("stays")
    with time_machine.travel(start + timedelta(hours=71)):
        store("renewed")
    with time_machine.travel(start + timedelta(hours=72, minutes=1)):
        live = {"renewed", "stays"}
        assert {entry["key"] for entry in api.get(ENTRIES).json()["results"]} == live
        assert {entry.key for entry in selectors.shared_with(agent).fleet} == live
        assert api.delete(f"{ENTRIES}/lapses").status_code == 404
        assert api.put(f"{ENTRIES}/reborn", content="x", version=0).status_code == 200
    with time_machine.travel(start + timedelta(days=7)):
        tasks.delete_expired()
    assert stored_keys() == {"stays", "reborn"}


def test_the_least_recently_written_non_core_entry_is_evicted(store):
    store("core", category="core")
    store(*numbered("k", 999))
    assert store("k0") == {"stored": 1, "evicted": 0}
    assert store("new", "newer") == {"stored": 2, "evicted": 2}
    assert {"core", "k0", "k1", "k2", "k3"} & stored_keys() == {"core", "k0", "k3"}
    assert store(*numbered("flood", 1000))["evicted"] == 1000
    assert "core" in stored_keys()


def test_core_goes_only_when_nothing_else_is_left(store):
    store(*numbered("c", 1000), category="core")
    assert store("plain")["evicted"] == store("other")["evicted"] == 1
    assert stored_keys() == {*numbered("c", 1000)[1:], "other"}


def test_one_update_holds_256_kib(api, fleet):
    entries = [{"key": key, "content": "ab " * 5461 + "c"} for key in numbered("k", 16)]
    refusal = api.post(ENTRIES, entries=[*entries, {"key": "more", "content": "x"}])
    assert refusal.status_code == 413
    assert "256 KiB" in refusal.json()["detail"]
    assert stored_keys() == set()
    assert api.post(ENTRIES, entries=entries).json()["stored"] == 16


def test_the_window_is_core_then_recent_within_its_bytes(store, agent, django_assert_num_queries):
    store("c", content="é" * 4, category="core")
    for key in "123":
        store(key, content="x" * 8)
    store("huge", content="x " * 500)
    with django_assert_num_queries(1):
        shared = selectors.shared_with(agent, 27)
    assert ([entry.key for entry in shared.fleet], shared.fleet_omitted) == (["c", "3", "2"], 2)
    assert selectors.shared_with(agent, 0) == ([], [], 5)


def test_shared_stores_go_on_with_memory_off(api, store, agent):
    api.patch("/agents/helper", memory_enabled=False)
    store("a")
    assert len(selectors.shared_with(agent).fleet) == 1
