"""Erasures and revocations hold after a restore or an import.

A savepoint stands for the backup here. tests/memoryhub/test_backups.py restores a real one.
"""

import json
from importlib import import_module

import pytest
from django.core.files.base import ContentFile
from django.db import connection, transaction

from apps.audit import ledger
from apps.conversations.models import Message, Thread
from apps.knowledge.services import add_document
from apps.memories import services as memories
from apps.memories.models import Note
from apps.privacy import services
from apps.privacy.models import Hold, Receipt
from apps.privacy.services import replaying
from apps.schemas.services import Origin, learn_value, save_schema, update_profile
from apps.workspaces import access
from apps.workspaces import services as workspaces
from apps.workspaces.models import Agent, Invitation, Member, Subject
from tests.conftest import Api
from tests.privacy.planting import SCHEMA
from tests.support import notes as staging
from tests.support.notes import add_note, supersede
from tests.support.scan import tables_holding
from tests.transfer.exports import download, upload

AGENT = "/agents/helper"


@pytest.fixture(autouse=True)
def folder(settings, tmp_path):
    options = {"location": tmp_path / "ledger", "allow_overwrite": True}
    own = settings.STORAGES["ledger"] | {"OPTIONS": options}
    settings.STORAGES = settings.STORAGES | {"ledger": own}
    return tmp_path / "ledger"


@pytest.fixture
def back_up(db):
    """Returns a function that restores the backup."""

    def take():
        point = transaction.savepoint()

        def restore(**options):
            ledger.write_missing_files()
            transaction.savepoint_rollback(point)
            return replaying.catch_up(**options)

        return restore

    return take


@pytest.fixture(params=["backup", "export"])
def keep_copy(request, api, back_up):
    """Returns a function that loads the copy: over the data, or where the data is missing."""

    def take():
        if request.param == "backup":
            return back_up()
        file = download(api, f"{AGENT}/export/all")

        def load():
            Subject.objects.all().delete()
            answer = upload(api, f"{AGENT}/import", file)
            assert answer.status_code == 200, answer.content
            assert answer.json()["skipped"]

        return load

    return take


def test_an_erased_user_stays_erased(api, plant, talk, keep_copy, folder):
    plant("Zq7marker", "Zq7user")
    plant("Zq7nested", "Zq7token", "widget", "Zq7sub")
    talk("I keep bees", {"role": "user", "name": "Gil", "user": "Zq7user", "content": "Zq7guest"})
    load = keep_copy()
    api.post(f"{AGENT}/forget", user="Zq7user")
    api.post(f"{AGENT}/forget", user="Zq7token", channel="widget", subscriber="Zq7sub")
    load()
    assert tables_holding("Zq7") == set()
    assert tables_holding("bees")
    ledger.write_missing_files()
    assert [b"zq7" in file.read_bytes().lower() for file in folder.iterdir()] == [False, False]


def test_an_erased_subscriber_and_attachment_stay_erased(api, agent, plant, keep_copy):
    plant("Zq7nested", "Zq7token", "widget", "Zq7sub")
    attachment = plant("Bystander", "ada").attachments.get()
    load = keep_copy()
    api.delete(f"{AGENT}/subscribers/{agent.subscribers.get().id}")
    assert api.delete(f"{AGENT}/documents/{attachment.id}", user="ada").status_code == 204
    load()
    assert tables_holding("Zq7") | tables_holding("The deeds") == set()


def test_an_erased_thread_and_fact_stay_erased(api, system, ada, talk, learn, keep_copy):
    save_schema(system, ada.agent, SCHEMA)
    said = talk("I live in Zq7town and I keep bees.", "Zq7town is lovely.")
    home, _ = learn(said[0], "I live in Zq7town"), learn(said[0], "I keep bees")
    update_profile(system, ada, values={"nickname": "Zq7name", "tags": ["chess"]})
    learn_value(
        system,
        home.subject,
        "tags",
        ["Zq7town"],
        Origin(message_id=said[0].id, quote="I live in Zq7town"),
    )
    learn(*talk("My boat is Zq7boat", thread="t2"), "My boat is Zq7boat")
    talk("The safe is behind the Zq7painting. Book a taxi.", thread="t3")
    load = keep_copy()
    api.delete(f"{AGENT}/notes/{home.id}")
    api.delete(f"{AGENT}/profile/fields/nickname", user="ada")
    api.delete(f"{AGENT}/threads/{Thread.objects.get(name='t2').id}")
    services.forget_facts(system, ada, about="The safe is behind the Zq7painting.")
    left = set(Message.objects.values_list("content", flat=True))
    assert tables_holding("Zq7") == set()
    load()
    assert tables_holding("Zq7") == set()
    assert set(Message.objects.values_list("content", flat=True)) == left
    assert Note.objects.get().text == "I keep bees"
    assert api.get(f"{AGENT}/profile", user="ada").json()["values"] == {"tags": ["chess"]}


def test_a_merge_gives_its_other_sources_back(api, system, ada, keep_copy):
    cat, dog = (memories.write_note(system, ada, text=t)[0] for t in ("Has Zq7cat", "Walks Rex"))
    merge = add_note(system, Note(subject=cat.subject, text="Zq7cat, Rex", source="merged"))
    for source in (cat, dog):
        supersede(system, source, merge, merged=True)
    load = keep_copy()
    api.delete(f"{AGENT}/notes/{cat.id}")
    load()
    assert list(Note.objects.values_list("text", "status")) == [("Walks Rex", "active")]


def test_an_import_spares_what_was_said_again_and_can_be_told_to_restore(api, talk, learn):
    note = learn(*talk("I live in Oslo"), "I live in Oslo")
    talk("I keep bees", thread="t2")
    file = download(api, f"{AGENT}/export", user="ada")
    api.delete(f"{AGENT}/notes/{note.id}")
    Thread.objects.all().delete()  # as retention would
    again = learn(*talk("I live in Oslo", thread="t3"), "I live in Oslo")
    assert upload(api, f"{AGENT}/import", file).json()["skipped"]["notes"] == 1
    assert Note.objects.get() == again
    assert Message.objects.filter(content="I live in Oslo").count() == 1

    api.post(f"{AGENT}/forget", user="ada")
    for user in ("ada", "someone else"):
        assert upload(api, f"{AGENT}/import", file, user=user).json()["added"] == {}
    assert upload(api, f"{AGENT}/import", file, restore_erased=True).json()["skipped"] == {}
    assert Note.objects.get().text == "I live in Oslo"


def test_a_file_from_mem0_brings_back_no_user_or_fact(api, agent):
    said = [("ada", "Lives in Oslo"), ("ada", "Keeps bees"), ("bob", "Plays chess")]
    file = json.dumps([{"user_id": user, "memory": text} for user, text in said]).encode()
    upload(api, f"{AGENT}/import", file)
    api.delete(f"{AGENT}/notes/{Note.objects.get(text='Lives in Oslo').id}")
    api.post(f"{AGENT}/forget", user="bob")
    assert upload(api, f"{AGENT}/import", file).json()["skipped"] == {"notes": 2}
    assert Subject.objects.get().notes.get().text == "Keeps bees"
    assert upload(api, f"{AGENT}/import", file, restore_erased=True).json()["added"] == {"notes": 2}


@pytest.mark.parametrize("backed_up", ["before", "during the hold"])
@pytest.mark.parametrize("then", ["nothing", "undo", "finalize"])
def test_a_hold_is_restored_as_it_stands_today(backed_up, then, api, system, ada, talk, back_up):
    _, request = talk("I keep bees", {"role": "user", "content": "Forget me"})
    restore = back_up()
    receipt = services.forget_subject(system, ada, request=request.id)
    if backed_up != "before":
        restore = back_up()
    if then != "nothing":
        api.post(f"/receipts/{receipt.id}/{then}")
    restore()
    assert bool(tables_holding("bees")) == (then == "undo")
    assert Hold.objects.exists() == (then == "nothing")
    if then != "undo":
        undone = api.post(f"/receipts/{receipt.id}/undo")
        assert undone.status_code == (200 if then == "nothing" else 410)
        assert bool(tables_holding("bees")) == (then == "nothing")


def test_an_undone_erasure_does_not_hold_up_an_import(api, system, ada, talk):
    _, request = talk("I keep bees", {"role": "user", "content": "Forget me"})
    file = download(api, f"{AGENT}/export", user="ada")
    api.post(f"/receipts/{services.forget_subject(system, ada, request=request.id).id}/undo")
    assert upload(api, f"{AGENT}/import", file, user="copy").json()["added"]["messages"] == 2


@pytest.mark.parametrize("restore_erased", [False, True])
def test_access_that_was_taken_away_stays_away(restore_erased, system, agent, member, back_up):
    key, secret = workspaces.create_key(system, name="old")
    invitation, _ = workspaces.invite(system, email="new@example.com", role="admin")
    owner, viewer = member("owner"), member("viewer")
    restore = back_up()
    workspaces.revoke_key(system, key)
    workspaces.revoke_invitation(system, invitation)
    workspaces.remove_member(system, viewer)
    workspaces.change_role(system, owner, "viewer")
    services.forget_agent(system, agent)

    assert restore(restore_erased=restore_erased) == 5

    assert Api(secret).get("/agents").status_code == 401
    assert not Invitation.objects.exists()
    assert tables_holding("viewer@example.com") == set()
    assert Member.objects.get(id=owner.id).role == "viewer"
    assert Agent.objects.exists() == restore_erased
    assert replaying.catch_up() == 0


def test_a_database_that_is_behind_the_ledger_loses_its_links(api, agent, client, back_up):
    link = api.post(f"{AGENT}/links", user="ada").json()["url"]
    restore = back_up()
    assert client.post(link).status_code == 302
    api.post(f"{AGENT}/pause", user="bo")

    restore()

    assert client.post(link).status_code == 410


@pytest.mark.parametrize("how", ["made private", "deleted"])
def test_what_was_closed_to_visitors_stays_closed(how, api, system, agent, back_up):
    file = ContentFile(b"Refunds take five days.", name="refunds.txt")
    document = add_document(system, agent, file=file, public=True)
    closed, left = (memories.add_statement(system, text, public=True) for text in ("One", "Two"))
    api.patch(f"{AGENT}/public", page_enabled=True, plain_widget_enabled=True)
    restore = back_up()
    api.patch(f"{AGENT}/public", page_enabled=False)
    for path in (f"{AGENT}/documents/{document.id}", f"/project-context/{closed.id}"):
        api.delete(path) if how == "deleted" else api.patch(path, public=False)

    assert restore(restore_erased=True) == 3 + (how == "deleted")

    doors = api.get(f"{AGENT}/public").json()
    assert (doors["page_enabled"], doors["plain_widget_enabled"]) == (False, True)
    assert not agent.documents.get().public
    assert agent.workspace.project_context.get(public=True) == left


def test_an_import_makes_nothing_public_again(api, system, agent):
    file = ContentFile(b"Refunds take five days.", name="refunds.txt")
    document = add_document(system, agent, file=file, public=True)
    closed, _ = (memories.add_statement(system, text, public=True) for text in ("One", "Two"))
    export = download(api, "/workspace/export")
    api.delete(f"{AGENT}/documents/{document.id}")
    api.delete(f"/project-context/{closed.id}")
    agent.workspace.project_context.all().delete()
    assert upload(api, "/workspace/import", export, restore_erased=True).status_code == 200
    assert not agent.documents.get().public
    statements = agent.workspace.project_context.values_list("text", "public")
    assert dict(statements) == {"One": False, "Two": True}


def test_someone_who_came_back_after_their_erasure_is_kept(system, agent, ada, talk, back_up):
    talk("Zq7before")
    services.forget_subject(system, ada)
    talk("I keep bees", who=access.identify(system, agent, "ada"))
    Receipt.objects.all().delete()  # as the log's own retention would
    back_up()()
    assert tables_holding("bees")


def test_a_damaged_entry_is_named(system, ada, folder):
    services.forget_subject(system, ada)
    ledger.write_missing_files()
    (file,) = folder.iterdir()
    file.write_bytes(file.read_bytes()[:-9])
    with pytest.raises(ledger.Unreadable, match=file.name):
        ledger.check_files()


def test_the_upgrade_enters_the_erasures_made_before_it(api, system, talk, learn, agent, back_up):
    key, secret = workspaces.create_key(system, name="old")
    note = learn(*talk("I live in Zq7town"), "I live in Zq7town")
    (said,) = talk("Zq7thread", thread="t2")
    talk("I keep bees", thread="t3")
    talk("Zq7user", who=access.identify(system, agent, "bob"))
    restore = back_up()
    with ledger.not_recording():
        api.delete(f"{AGENT}/notes/{note.id}")
        api.delete(f"{AGENT}/threads/{said.thread_id}")
        api.post(f"{AGENT}/forget", user="bob")
        workspaces.revoke_key(system, key)
    upgrade = import_module("apps.privacy.migrations.0003_enter_past_erasures")
    connection.cursor().execute(upgrade.ENTER)

    assert restore() == 4

    assert tables_holding("Zq7") == set()
    assert tables_holding("bees")
    assert Api(secret).get("/agents").status_code == 401


def test_what_an_erased_note_had_replaced_holds_again(api, system, ada, keep_copy):
    old, new = (memories.write_note(system, ada, text=t)[0] for t in ("Keeps bees", "Has Zq7cat"))
    staging.supersede(system, old, new)
    load = keep_copy()
    api.delete(f"{AGENT}/notes/{new.id}")
    load()
    assert list(Note.objects.values_list("text", "status")) == [("Keeps bees", "active")]


@pytest.mark.parametrize("whole", [False, True])
def test_an_erasure_reaches_a_copy_from_before_a_link(whole, api, agent, keep_copy):
    note = api.post(f"{AGENT}/notes", user="bob", text="Has a Zq7cat").json()
    api.post(f"{AGENT}/notes", user="ada", text="Keeps bees")
    load = keep_copy()
    api.post(f"{AGENT}/identities", user="ada", also={"user": "bob"})
    api.post(f"{AGENT}/forget", user="ada") if whole else api.delete(f"{AGENT}/notes/{note['id']}")
    load()
    assert tables_holding("Zq7") == set()
    assert bool(tables_holding("bees")) != whole


def test_a_link_that_was_taken_back_stays_so(api, agent, back_up):
    api.post(f"{AGENT}/identities", user="ada", also={"user": "bob"})
    api.post(f"{AGENT}/notes", user="bob", text="Keeps bees")
    restore = back_up()
    api.delete(f"{AGENT}/identities", user="ada", also="bob")
    restore(restore_erased=True)
    assert Note.objects.get().subject.external_id == "bob"


def test_an_import_gives_back_no_access_to_a_team_and_no_forgotten_entry(api, agent):
    api.post("/agents", slug="other")
    members = [{"agent": slug, "can_write": True} for slug in ("helper", "other")]
    api.post("/teams", slug="desk", members=members)
    api.put("/teams/desk/entries/plan", content="Zq7plan")
    export = download(api, "/workspace/export")
    api.delete("/teams/desk/entries/plan")
    api.patch("/teams/desk", members=[{"agent": "helper", "can_write": False}])
    agent.workspace.teams.all().delete()
    assert upload(api, "/workspace/import", export).status_code == 200
    members = api.get("/teams/desk").json()["members"]
    assert [(it["agent"], it["can_write"]) for it in members] == [("helper", False)]
    assert tables_holding("Zq7") == set()
