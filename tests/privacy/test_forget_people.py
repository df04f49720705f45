from datetime import timedelta

import pytest
import time_machine
from django.utils import timezone

from apps.audit.models import Entry as AuditEntry
from apps.conversations import services as conversations
from apps.conversations.models import Message
from apps.core.errors import Forbidden, NotFound
from apps.core.registry import Owner
from apps.index.models import Entry as IndexEntry
from apps.jobs.models import Job
from apps.memories import services as memories
from apps.memories.models import Note
from apps.privacy import erasure, services, tables
from apps.teams.services import Draft, create_team, write_entries
from apps.workspaces import access
from apps.workspaces import services as workspaces
from apps.workspaces.callers import Caller
from apps.workspaces.models import Agent, ApiKey, Login, Subject, Subscriber
from tests.conftest import PASSWORD
from tests.support.scan import tables_holding

FORGET = "/agents/helper/forget"


def rows_by_store(subject_id):
    def count(table):
        owner = [subject_id] if table.path == "refers_to" else subject_id
        return table.model._base_manager.filter(
            **{f"{table.path}__contains" if owner != subject_id else table.path: owner}
        ).count()

    return {table.store: count(table) for table in tables.owned_by(Owner.SUBJECT)}


def test_a_marker_in_every_store_is_gone_and_the_next_user_is_untouched(
    api, plant, committed, stored_files, monkeypatch
):
    monkeypatch.setattr(erasure, "BATCH", 2)
    subject, other = plant("Zq7marker"), plant("Bystander")
    api.post("/agents/helper/identities", user="user-Zq7marker", also={"user": "also-Zq7marker"})
    api.post("/agents/helper/links", user="also-Zq7marker")
    before, theirs = rows_by_store(subject.id), rows_by_store(other.id)
    assert [store for store, count in before.items() if not count] == [], "Plant a marker there."
    preview = api.get(f"{FORGET}/preview", user="user-Zq7marker").json()["counts"]
    logged = AuditEntry.objects.count()

    with committed():
        erased = api.post(FORGET, user="user-Zq7marker").json()["erased"]

    assert tables_holding("Zq7marker") == set()
    assert stored_files() == [b"The deeds of Bystander"]
    assert erased == {**before, "files": 1}
    assert preview.items() <= erased.items()
    assert not any(rows_by_store(subject.id).values())
    assert rows_by_store(other.id) == theirs
    assert AuditEntry.objects.count() == logged + 1


@pytest.mark.parametrize(
    "body",
    [{}, {"user": ""}, {"user": " "}, {"user": None}, {"usr": "ada"}, {"user_id": "ada"},
     {"user": ["ada"]}, {"channel": "preview"}, {"channel": "web", "subscriber": "ada"},
     {"user": "ada", "chanel": "email"}],
)  # fmt: skip
def test_an_empty_missing_or_misspelt_scope_erases_nothing(api, system, ada, body):
    memories.write_note(system, ada, text="Likes tea")
    assert api.post(FORGET, **body).status_code == 400
    assert Note.objects.count() == 1


def test_only_those_who_reach_a_user_can_forget_them(system, agent, key_api, outsider, member, ada):
    own = access.identify(system, agent, "sub", "web")
    for who in (ada, own):
        memories.write_note(system, who, text="Likes tea")
    pinned = key_api(pin=access.identify(system, agent, "bob"))
    assert pinned.post(FORGET, user="ada").status_code == 404
    assert key_api(read_only=True).post(FORGET, user="ada").status_code == 403
    assert key_api().post(FORGET, user="sub", channel="web").status_code == 404
    assert not any(outsider.post(FORGET, user="ada").json()["erased"].values())
    for role, who in (("viewer", ada), ("owner", own)):
        with pytest.raises(NotFound):
            services.forget_subject(Caller.for_member(member(role)), who)
    assert Note.objects.count() == 2


def test_a_guest_who_has_no_memory_of_their_own_is_erased_from_other_threads(api, talk):
    guest = {"role": "user", "content": "I keep ferrets", "name": "Grizelda", "user": "guest-7"}
    host, _ = talk({"role": "user", "content": "Hello", "name": "Ada"}, guest)

    erased = api.post(FORGET, user="guest-7").json()["erased"]

    assert (erased["messages"], erased["index_entries"], erased["users"]) == (1, 1, 0)
    assert tables_holding("ferrets") | tables_holding("Grizelda") == set()
    assert [entry.item_id for entry in IndexEntry.objects.all()] == [host.id]


def test_a_pinned_key_loses_the_name_but_keeps_the_pin(system, agent, key_api):
    pinned = key_api(pin=access.identify(system, agent, "Zq7marker"))
    pinned.post("/agents/helper/notes", text="Likes tea")
    assert pinned.post(FORGET).status_code == 400
    assert pinned.post(FORGET, user="Zq7marker").json()["erased"]["notes"] == 1
    assert tables_holding("Zq7marker") == set()
    assert pinned.get("/agents/helper/notes", user="ada").status_code == 404
    assert pinned.post("/agents/helper/notes", text="Likes rain").status_code == 201
    assert tables_holding("Zq7marker") == set()


def test_a_pause_outlives_the_erasure(api, agent):
    api.post("/agents/helper/pause", user="Zq7marker")
    api.post(FORGET, user="Zq7marker")
    assert tables_holding("Zq7marker") == set()
    assert api.post("/agents/helper/notes", user="Zq7marker", text="Tea").json()["code"] == "paused"


def test_a_subscriber_that_only_a_write_made_goes_with_its_last_user(api, agent):
    api.post("/agents/helper/subscribers", subscriber="registered")
    people = [("one", "passing"), ("two", "passing"), ("three", "registered")]
    people = [{"user": user, "channel": "widget", "subscriber": under} for user, under in people]
    for person in people:
        api.post("/agents/helper/notes", text="Likes tea", **person)
    left = []
    for person in people:
        api.post(FORGET, **person)
        left.append(Subscriber.objects.count())
    assert left == [2, 1, 1]
    assert tables_holding("passing") == set()


def test_the_receipt_lists_shared_items_which_stay(api, key_api, system, agent, ada, outsider):
    note, _ = memories.write_note(system, ada, text="The fiscal year starts in February")
    statement = memories.promote_note(system, note)
    team = create_team(system, slug="desk", members=[{"agent": "helper", "can_write": True}])
    (entry,) = write_entries(
        system, team, [Draft("k", "v")], agent=agent, subject=note.subject
    ).entries
    key = key_api()

    receipt = key.post(FORGET, user="ada").json()

    assert {(item["store"], item["id"]) for item in receipt["shared"]} == {
        ("project_context", str(statement.id)),
        ("team_entries", str(entry.id)),
    }
    assert team.entries.count() == system.workspace.project_context.count() == 1
    assert (
        api.get("/receipts").json()["results"]
        == key.get("/receipts").json()["results"]
        == [receipt]
    )
    for stranger in (key_api(), outsider):
        assert stranger.get(f"/receipts/{receipt['receipt_id']}").status_code == 404


def test_queued_work_is_closed_and_brings_nothing_back(api, system, ada, run_jobs):
    messages = [{"role": "user", "content": "I live in Oslo"}]
    job = conversations.add_messages(system, ada, thread="t1", messages=messages).job
    services.forget_subject(system, ada)
    run_jobs()
    assert api.get(f"/jobs/{job.id}").json()["status"] == "done"
    assert not Subject.objects.exists()


class TestTheTurnThatAsked:
    ASKING = ("Forget me, Zq7marker", {"role": "assistant", "content": "Goodbye, Zq7marker"})

    def test_is_not_recorded_even_when_sent_twice(self, api, say):
        say("I live in Oslo")
        api.post(FORGET, user="ada", asked_in_thread="t1")
        for _ in range(2):
            job = say(*self.ASKING)["job"]
            assert api.get(f"/jobs/{job}").json()["status"] == "done"
        assert not Subject.objects.exists()
        assert tables_holding("Zq7marker") == set()

    def test_may_come_in_parts_and_ends_with_the_next_message(self, system, ada, say):
        services.forget_subject(system, ada, thread="t1")
        for message in (*self.ASKING, "A fresh start"):
            say(message)
        assert [message.content for message in Message.objects.all()] == ["A fresh start"]

    def test_ends_with_its_reply_when_the_request_was_sent_ahead(self, system, ada, say):
        services.forget_subject(system, ada, thread="t1")
        say(self.ASKING[1])
        say("A fresh start")
        assert [message.content for message in Message.objects.all()] == ["A fresh start"]

    def test_loses_its_late_reply_when_the_request_was_stored(self, system, ada, talk, say):
        services.forget_subject(system, ada, request=talk(self.ASKING[0])[0].id)
        say(self.ASKING[1])
        say("A fresh start")
        assert [message.content for message in Message.objects.all()] == ["A fresh start"]

    def test_does_not_store_a_forgotten_note_again(self, system, ada, say):
        note, _ = memories.write_note(system, ada, text="Lives in Oslo")
        services.forget_note(system, note, thread="t1")
        say("I live in Oslo, but drop that", {"role": "assistant", "content": "Oslo is gone."})
        assert tables_holding("Oslo") == set()

    def test_leaves_other_threads_users_and_later_turns_alone(self, system, ada, say):
        services.forget_subject(system, ada, thread="t1")
        say("One", thread="t2")
        say("Two", user="bob")
        with time_machine.travel(timezone.now() + timedelta(minutes=11)):
            say("Three")
        assert Message.objects.count() == 3


def test_an_owner_erases_a_subscriber_and_visitors_they_cannot_read(
    system, agent, member, plant, committed, stored_files
):
    subscriber = workspaces.create_subscriber(
        system, agent, external_id="Zq7sub", name="Zq7", email="zq7@example.com", password=PASSWORD
    )
    plant("Zq7own", "Zq7sub", "web")
    plant("Zq7visitor", "Zq7token", "widget", "Zq7sub")
    workspaces.create_key(
        system, name="k", agent=agent, pin=access.identify(system, agent, "Zq7sub", "web")
    )
    other = plant("Bystander", "token", "widget", "another")
    with pytest.raises(Forbidden):
        services.forget_subscriber(Caller.for_member(member("viewer")), subscriber)

    with committed():
        receipt = services.forget_subscriber(Caller.for_member(member("owner")), subscriber)

    assert receipt.erased.items() >= {"users": 2, "subscribers": 1, "logins": 1, "keys": 1}.items()
    assert tables_holding("Zq7") == set()
    assert stored_files() == [b"The deeds of Bystander"]
    assert Subject.objects.get() == other


def test_a_subscriber_is_counted_and_erased_by_route(api, key_api, plant):
    path = f"/agents/helper/subscribers/{plant('Zq7', 'token', 'widget', 'sub').subscriber_id}"
    assert key_api().delete(path).status_code == 403
    counts = api.get(f"{path}/erasure-preview").json()["counts"]
    assert counts.items() <= api.delete(path).json()["erased"].items()


def test_an_agent_goes_with_all_it_has(api, key_api, system, plant, committed, stored_files):
    plant("Zq7marker")
    kept = plant("Bystander", agent=workspaces.create_agent(system, slug="other"))
    key = key_api()
    assert key.delete("/agents/helper").status_code == 403
    assert api.delete("/agents/helper", user="ada").status_code == 400
    counts = api.get("/agents/helper/erasure-preview").json()["counts"]

    with committed():
        erased = api.delete("/agents/helper").json()["erased"]

    assert counts.items() <= erased.items()
    assert tables_holding("Zq7marker") == set()
    assert stored_files() == [b"The deeds of Bystander"]
    assert key.get("/jobs").status_code == 401
    assert set(Job.objects.values_list("agent_id", flat=True)) == {kept.agent_id}


def test_a_workspace_leaves_only_its_log_and_receipt(
    api, workspace, plant, outsider, member, committed, stored_files
):
    plant("Zq7marker")
    elsewhere = Agent.objects.exclude(workspace=workspace).get().workspace
    elsewhere.members.create(login=member("owner").login, role="viewer")
    assert api.delete("/workspace").status_code == 400
    assert api.delete("/workspace", confirm=elsewhere.id).status_code == 400
    counts = api.get("/workspace/erasure-preview").json()["counts"]

    with committed():
        erased = api.delete("/workspace", confirm=workspace.id).json()["erased"]

    assert counts.items() <= erased.items()
    assert tables_holding("Zq7marker") == set()
    assert stored_files() == []
    assert tables_holding(str(workspace.id)) == {
        "audit_entry",
        "audit_ledgerentry",
        "privacy_receipt",
    }
    assert {login.email for login in Login.objects.all()} == {
        "outsider@example.com",
        "owner@example.com",
    }
    assert ApiKey.objects.get().workspace == elsewhere
