import pytest
from django.db import IntegrityError

from apps.audit.models import Entry
from apps.memories.models import Note
from apps.memories.services import write_note

MARKER = "zq7marker"


def events(api, **filters):
    return [row["event"] for row in reversed(api.get("/audit", **filters).json()["results"])]


def test_every_store_retrieve_and_delete_is_logged_without_content(api, agent, say):
    api.patch("/agents/helper", name=MARKER, focus_instructions=MARKER)
    api.post("/agents/helper/keys", name=MARKER, user=MARKER)
    say(f"hello {MARKER}", user=MARKER, thread=MARKER)
    note = api.post("/agents/helper/notes", user=MARKER, text=MARKER, key=MARKER).json()
    api.get("/agents/helper/notes", user=MARKER, q=MARKER)
    api.post(f"/agents/helper/notes/{note['id']}/retire")
    api.post("/agents/helper/forget", user=MARKER)

    assert events(api, object_id=note["id"])[:3] == ["note.store", "note.list", "note.retire"]
    assert "message.store" in events(api, user_id=note["user_id"], action="store")
    assert events(api, user_id=note["user_id"], action="delete")
    assert MARKER not in str(list(Entry.objects.values()))


def test_a_changed_setting_names_the_key_behind_it(api, agent, workspace):
    api.send("PATCH", "/agents/helper", {"retention_days": 30}, {"X-Forwarded-For": "not one"})

    (row,) = api.get("/audit", event="agent.update").json()["results"]
    assert (row["actor_kind"], row["actor_id"]) == ("key", str(workspace.keys.get().id))
    assert row["changes"] == {"retention_days": ["90", "30"]}


def test_a_write_that_cannot_be_logged_does_not_happen(system, ada, monkeypatch):
    write_note(system, ada, text="Likes tea.")
    monkeypatch.setattr("apps.audit.services.uuid7", lambda: None)

    with pytest.raises(IntegrityError):
        write_note(system, ada, text="Lives in Oslo.")
    assert Note.objects.count() == 1


def test_a_workspace_reads_only_its_own_log(api, agent, outsider):
    assert events(api, agent_id=agent.id) == ["agent.create"]
    assert events(outsider, agent_id=agent.id) == []


def test_a_key_is_called_a_key(api, agent):
    made = api.post("/agents/helper/keys", name="Bot").json()
    api.delete(f"/keys/{made['id']}")
    assert events(api, object_id=made["id"]) == ["key.create", "key.update"]


def test_a_time_filter_takes_any_offset_and_names_a_time_out_of_range(api, agent):
    assert api.get("/audit", since="2020-01-01T00:00:00+23:00").json()["results"]
    assert api.get("/audit", until="2020-01-01T00:00:00-23:00").json()["results"] == []
    refused = api.get("/audit", until="0001-01-01T00:00:00+23:00")
    assert (refused.status_code, refused.json()["field"]) == (400, "until")
