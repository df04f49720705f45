import json

import pytest
from django.core.files.base import ContentFile

from apps.audit.models import Entry
from apps.conversations import services as conversations
from apps.core.errors import Forbidden, NotFound
from apps.core.registry import Owner
from apps.knowledge.models import Document
from apps.knowledge.services import add_attachment, add_document
from apps.learning.models import CatalogObject
from apps.memories import services as memories
from apps.memories.models import Note
from apps.teams.services import Draft, create_team, write_entries
from apps.transfer import services as transfer
from apps.transfer.services import exporting, layout
from apps.workspaces import services as workspaces
from apps.workspaces.callers import Caller
from apps.workspaces.identities import Identity
from apps.workspaces.models import Agent, Subject
from tests.conftest import PASSWORD, Api
from tests.support.scan import tables_holding
from tests.transfer.exports import comparable, download, lines_of, rows, upload

AGENT = "/agents/helper"


@pytest.fixture
def filled(api, system, agent, plant, run_jobs):
    """A workspace with a row in every store that is exported."""
    subject = plant("Zq7marker", "ada")
    plant("Zq7visitor", "token", "widget", "sub")
    api.post(f"{AGENT}/identities", user="ada", also={"user": "ada", "channel": "slack"})
    api.patch(f"{AGENT}/profile", user="ada", channel="slack", values={"tags": ["tea"]})
    api.patch(AGENT, retention_days=180, focus_instructions="Devices")
    api.patch("/workspace", audit_retention_days=400)
    for user in ("ada", "erased long ago"):
        api.post(f"{AGENT}/pause", user=user)
    add_document(system, agent, file=ContentFile(b"Refunds take ten days. " * 9, name="faq.txt"))
    CatalogObject.objects.create(agent=agent, name="Orders", key="orders")
    contact = agent.contacts.create(token_digest="0" * 64, name="Kim", email="kim@example.com")
    contact.messages.create(role="user", content="Hello")
    memories.promote_note(system, subject.notes.first(), "The year starts in February")
    team = create_team(system, slug="desk", members=[{"agent": "helper", "can_write": True}])
    write_entries(system, team, [Draft("status", "Open")], agent=agent, subject=subject)
    run_jobs()


@pytest.fixture
def elsewhere(db):
    return Api(workspaces.create_workspace(name="New", email="n@example.com", password=PASSWORD)[1])


def found(api, agent, query, user="ada"):
    results = api.post(f"{agent}/search", user=user, query=query, limit=50).json()["results"]
    return sorted((item["kind"], item["text"]) for item in results)


def test_a_workspace_is_equal_after_a_round_trip(api, filled, elsewhere, monkeypatch):
    monkeypatch.setattr(exporting, "FILE_BYTES_PER_LINE", 64)
    original = download(api, "/workspace/export")
    counts = lines_of(original)[0]["counts"]
    empty = [table.store for table in layout.exported_tables() if not counts[table.store]]
    assert empty == [], "Give this test a row in each of these stores."

    first = upload(elsewhere, "/workspace/import", original).json()
    second = upload(elsewhere, "/workspace/import", original).json()

    assert first == {"added": counts, "already_there": {}, "skipped": {}}
    assert second == {"added": {}, "already_there": counts, "skipped": {}}
    assert comparable(download(elsewhere, "/workspace/export")) == comparable(original)
    for query in ("Zq7marker", "refunds"):
        assert found(elsewhere, AGENT, query) == found(api, AGENT, query) != []
    refused = elsewhere.post(f"{AGENT}/notes", user="erased long ago", text="Tea")
    assert refused.json()["code"] == "paused"


def test_importing_into_the_place_it_came_from_adds_nothing(api, filled, elsewhere, stored_files):
    original, files = download(api, "/workspace/export"), stored_files()
    assert upload(api, "/workspace/import", original).json()["added"] == {}
    assert stored_files() == files
    upload(elsewhere, "/workspace/import", original)
    there_and_back = download(elsewhere, "/workspace/export")
    assert upload(api, "/workspace/import", there_and_back).json()["added"] == {}


def test_an_agent_is_copied_beside_the_original_and_shares_nothing(api, filled, committed):
    original = download(api, f"{AGENT}/export/all")
    assert upload(api, "/workspace/import", original, slug="copy").status_code == 200
    with committed():
        api.delete(AGENT)
    copy = download(api, "/agents/copy/export/all")
    assert comparable(copy.replace(b'"slug":"copy"', b'"slug":"helper"')) == comparable(original)


def test_a_user_comes_back_after_an_erasure_and_under_another_id(api, plant):
    plant("Zq7marker", "ada")
    original, hits = download(api, f"{AGENT}/export", user="ada"), found(api, AGENT, "Zq7marker")
    api.post(f"{AGENT}/forget", user="ada")

    upload(api, f"{AGENT}/import", original, restore_erased=True)
    upload(api, f"{AGENT}/import", original, user="eve", restore_erased=True)

    assert comparable(download(api, f"{AGENT}/export", user="ada")) == comparable(original)
    copy = download(api, f"{AGENT}/export", user="eve")
    assert comparable(copy.replace(b'"eve"', b'"ada"')) == comparable(original)
    assert found(api, AGENT, "Zq7marker") == found(api, AGENT, "Zq7marker", "eve") == hits


def test_unfinished_work_is_taken_up_after_an_import(api, system, ada, outsider, run_jobs):
    messages = [{"role": "user", "content": "I live in Oslo"}]
    conversations.add_messages(system, ada, thread="t1", messages=messages)
    add_attachment(system, ada, thread="t1", file=ContentFile(b"A lease", name="lease.txt"))
    original = download(api, f"{AGENT}/export", user="ada")
    api.post(f"{AGENT}/forget", user="ada")
    upload(outsider, f"{AGENT}/import", original)
    run_jobs()
    assert "Oslo" in Note.objects.get().text
    assert Document.objects.get().text == "A lease"


def test_a_guest_can_still_be_erased_in_an_agent_with_another_key(api, talk, outsider):
    talk("Hello", {"role": "user", "content": "I keep ferrets", "user": "guest"})
    api.post(f"{AGENT}/notes", user="guest", text="Likes tea")
    upload(outsider, f"{AGENT}/import", download(api, f"{AGENT}/export/all"))
    api.delete(AGENT)
    assert tables_holding("ferrets")
    outsider.post(f"{AGENT}/forget", user="guest")
    assert tables_holding("ferrets") == set()


def test_a_users_own_export_holds_nothing_of_the_agent_or_of_others(agent, ada, filled):
    with transfer.export_subject(Caller.for_person(ada), ada) as file:
        data = file.read()
    personal = {t.store for t in layout.exported_tables() if t.owner is Owner.SUBJECT}
    assert {line["store"] for line in lines_of(data) if "store" in line} == personal
    for hidden in (agent.identity_key, ada.digest, "operator's prompt", "Zq7visitor", "Refunds"):
        assert hidden.encode() not in data
    assert Entry.objects.get(event="user.export").actor_kind == "user"


def test_a_member_exports_only_those_they_may_read(agent, member, plant):
    plant("Zq7direct", "ada")
    plant("Zq7own", "sub", "web")
    nested = plant("Zq7nested", "token", "widget", "sub")
    for role, users, has_key in (("owner", ["ada"], False), ("admin", ["ada", "sub"], True)):
        caller = Caller.for_member(member(role))
        with transfer.export_agent(caller, agent) as file:
            lines = lines_of(file.read())
        assert [user["external_id"] for user in rows(lines, "users")] == users
        assert "Zq7nested" not in json.dumps(lines)
        assert (agent.identity_key in json.dumps(lines)) == has_key
        with pytest.raises(NotFound):
            transfer.export_subject(caller, Identity.of(nested))
    with pytest.raises(Forbidden):
        transfer.export_agent(Caller.for_member(member("viewer")), agent)
    with pytest.raises(Forbidden):
        transfer.export_workspace(Caller.for_member(member("owner")))


def test_a_key_exports_only_what_it_reaches(key_api, ada, plant, outsider):
    plant("Zq7marker", "bob")
    assert key_api(pin=ada).get(f"{AGENT}/export", user="bob").status_code == 404
    assert key_api().get(f"{AGENT}/export").status_code == 400
    assert key_api().get(f"{AGENT}/export/all").status_code == 403
    assert key_api().get("/workspace/export").status_code == 403
    assert lines_of(download(outsider, f"{AGENT}/export", user="bob"))[1:] == [{"end": 0}]
    assert b"Zq7marker" not in download(outsider, "/workspace/export")
    assert (Subject.objects.count(), Agent.objects.count()) == (1, 2)
