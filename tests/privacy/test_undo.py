"""An erasure that was read from a message can be undone, and a fruitless request stays open."""

from datetime import timedelta

import pytest
import time_machine
from django.test import Client
from django.utils import timezone

from apps.audit.models import Entry
from apps.conversations.models import Message, OpenRequest
from apps.memories import services as memories
from apps.memories.models import Note
from apps.privacy import services, tasks
from apps.privacy.models import Seal
from apps.schemas.services import save_schema, update_profile
from apps.workspaces import access
from apps.workspaces.models import Subject
from tests.privacy.planting import SCHEMA
from tests.support import notes as staging
from tests.support.scan import tables_holding
from tests.transfer.exports import download, lines_of

AGENT = "/agents/helper"


@pytest.fixture
def ask(system, ada, talk):
    """Erases as learning does when it has read a request."""

    def erase(what, thread="asking", who=ada, **target):
        (request,) = talk("Forget it", thread=thread, who=who)
        if what == "user":
            return services.forget_subject(system, who, request=request.id)
        if what == "thread":
            return services.forget_thread(system, request.thread, request=request.id)
        return services.forget_facts(system, who, request=request.id, **target)

    return erase


@pytest.fixture
def undo(api):
    return lambda receipt: api.post(f"/receipts/{receipt.id}/undo")


@pytest.fixture
def found(api):
    def search(query, user="ada"):
        results = api.post(f"{AGENT}/search", user=user, query=query).json()["results"]
        return " ".join(item["text"] for item in results)

    return search


@pytest.fixture
def log_in(member):
    def browser(role):
        client = Client()
        client.force_login(member(role).login)
        return client

    return browser


def exported(api):
    """The user's rows by id, without the columns that asking and searching move."""
    lines = lines_of(download(api, f"{AGENT}/export", user="ada"))
    kept = {}
    for line in lines:
        if "file" in line:
            kept[line["data"]] = True
        elif "row" in line and line["store"] not in ("open_requests", "summaries"):
            ignored = ("job_id", "last_seen_at", "length", "last_active_at", "review_due_at")
            ignored += ("recall_count", "last_recalled_at", "renewed_at")
            kept[line["row"]["id"]] = {k: v for k, v in line["row"].items() if k not in ignored}
    return kept


@pytest.mark.parametrize("what", ["user", "thread", "facts"])
def test_undoing_brings_back_every_row_and_file(what, api, plant, ask, undo, found, committed):
    subject = plant("Zq7marker", "ada")
    api.post(f"{AGENT}/notes", user="ada", text="Sails a Zq7dinghy")
    before = exported(api)
    target = {"notes": list(subject.notes.values_list("id", flat=True)), "fields": ["nickname"]}
    with committed():
        receipt = ask(what, "thread Zq7marker", **(target if what == "facts" else {}))
    assert "Hello Zq7marker" not in found("Zq7marker")
    assert b"Hello Zq7" not in download(api, "/workspace/export")
    assert what != "user" or tables_holding("Zq7") == set()
    assert api.get(f"/receipts/{receipt.id}").json()["final_at"]

    with committed():
        undone = undo(receipt).json()

    assert (undone["final_at"], bool(undone["undone_at"])) == (None, True)
    after = exported(api)
    assert {key: after.get(key) for key in before} == before
    assert "Sails a Zq7dinghy" in found("sails")
    assert "Hello Zq7marker" in found("hello")
    # A summary does not come back. The thread's next review writes it again.
    assert not subject.summaries.exists()
    assert subject.threads.get(name="thread Zq7marker").review_due_at
    assert "deeds" in found("deeds")
    assert not Seal.objects.exists()
    assert undo(receipt).json() == undone
    assert Entry.objects.filter(event="erasure.undo", object_ids=[receipt.id]).count() == 1


def test_it_joins_what_the_person_has_said_since(api, system, ada, talk, ask, undo, found):
    save_schema(system, ada.agent, SCHEMA)

    def tell(word, tag):
        talk({"role": "user", "content": word, "id": "m1"})
        memories.write_note(system, ada, text="Likes tea")
        memories.write_note(system, ada, text=f"Drives a {word}", key="car")
        update_profile(system, ada, values={"nickname": word, "tags": [tag]}, stage="new")

    tell("Trabant", "old")
    memories.write_note(system, ada, text="Keeps bees")
    receipt = ask("user", "t1")
    tell("Lada", "new")

    assert undo(receipt).status_code == 200

    active = Note.objects.filter(subject=Subject.objects.get(), status="active")
    assert {note.text for note in active} == {"Likes tea", "Drives a Lada", "Keeps bees"}
    said = Message.objects.order_by("position").values_list("content", flat=True)
    assert list(said) == ["Trabant", "Forget it", "Lada"]
    assert Message.objects.get(content="Forget it").processed_at
    values = api.get(f"{AGENT}/profile", user="ada").json()["values"]
    assert values == {"nickname": "Lada", "tags": ["old", "new"]}
    assert "Trabant" in found("Trabant")
    talk("And on it goes")


@pytest.mark.parametrize("how", ["in time", "sooner", "by another erasure", "by setting"])
def test_it_becomes_final(how, api, agent, plant, ask, undo):
    plant("Zq7marker", "ada")
    api.patch(AGENT, undo_hours=0 if how == "by setting" else 72)
    agent.refresh_from_db()
    receipt = ask("user")
    with time_machine.travel(timezone.now() + timedelta(hours=73 if how == "in time" else 71)):
        if how == "sooner":
            api.post(f"/receipts/{receipt.id}/finalize")
        elif how == "by another erasure":
            assert api.post(f"{AGENT}/forget", user="ada").json()["final_at"] is None
        assert api.get(f"/receipts/{receipt.id}").json()["final_at"] is None
        assert undo(receipt).status_code == 410
        tasks.end_holds()
    assert not Seal.objects.exists()
    assert tables_holding("Zq7") == set()


def test_an_earlier_erasure_can_be_undone_without_the_later_one(talk, learn, ask, undo):
    (said,) = talk("I live in Oslo and I work at Initech.")
    home, work = learn(said, "I live in Oslo"), learn(said, "I work at Initech")
    first, second = ask("facts", notes=[home.id]), ask("facts", "again", notes=[work.id])
    assert undo(first).status_code == 200
    assert Message.objects.get(id=said.id).content == "I live in Oslo and [forgotten]."
    assert tables_holding("Initech") == set()
    assert undo(second).status_code == 200
    assert Message.objects.get(id=said.id).content == said.content
    assert Note.objects.count() == 2


def test_what_comes_back_loses_a_fact_that_was_forgotten_later(system, ada, talk, ask, undo):
    talk("I live in Oslo. I keep bees.")
    thread = ask("thread", "t1")
    ask("facts", notes=[memories.write_note(system, ada, text="I live in Oslo")[0].id])
    assert undo(thread).status_code == 200
    assert tables_holding("bees")
    assert tables_holding("Oslo") == set()


def test_a_later_erasure_of_the_whole_is_undone_first_and_ends_the_earlier(api, talk, ask, undo):
    talk("I keep bees")
    thread, user = ask("thread", "t1"), ask("user")
    assert undo(thread).json()["code"] == "later_erasure"
    api.post(f"/receipts/{user.id}/finalize")
    assert undo(thread).status_code == 410


def test_a_guest_who_was_erased_since_stays_erased(api, talk, ask, undo):
    talk("I keep bees", {"role": "user", "name": "Gil", "user": "gil", "content": "Zq7guest"})
    receipt = ask("user")
    api.post(f"{AGENT}/forget", user="gil")
    assert undo(receipt).status_code == 200
    assert tables_holding("bees")
    assert tables_holding("Zq7guest") == set()


def test_an_erased_subscriber_takes_their_visitors_holds_along(system, agent, talk, ask, undo):
    own = access.identify(system, agent, "acme", "web")
    talk("Hello", who=own)
    receipt = ask("user", who=access.identify(system, agent, "token", "widget", "acme"))
    services.forget_subscriber(system, agent.subscribers.get())
    assert undo(receipt).status_code == 410


@pytest.mark.parametrize("link", ["opened before", "made afterwards"])
def test_the_person_undoes_it_on_their_own_page(link, api, talk, ask, found):
    talk("I keep bees")
    browser = Client()

    def open_link():
        browser.post(api.post(f"{AGENT}/links", user="ada").json()["url"])

    open_link()
    receipt = ask("user")
    if link == "made afterwards":
        open_link()
    page = browser.get("/me").text
    assert f"/me/receipts/{receipt.id}/undo" in page
    assert "bees" not in page
    assert "is undone" in browser.post(f"/me/receipts/{receipt.id}/undo", follow=True).text
    assert "bees" in found("bees")


def test_an_owner_undoes_only_what_they_could_read(system, agent, talk, ask, log_in):
    talk("I keep bees")
    direct, private = ask("user"), ask("user", who=access.identify(system, agent, "acme", "web"))
    owner = log_in("owner")
    page = owner.get(f"{AGENT}/erasures").text
    assert (str(direct.id) in page, str(private.id) in page) == (True, False)
    assert owner.post(f"/receipts/{private.id}/undo").status_code == 404
    assert owner.post(f"/receipts/{direct.id}/undo").status_code == 302
    assert tables_holding("bees")


@pytest.mark.parametrize("settled_by", ["dismissing", "forgetting"])
def test_a_request_that_finds_nothing_stays_open(settled_by, api, system, ada, talk, log_in):
    note = memories.write_note(system, ada, text="Lives in Oslo.")[0]
    request, _ = talk("Forget my llama Zq7pet", "Zq7pet is forgotten")

    assert services.forget_facts(system, ada, about="my llama Zq7pet", request=request.id) is None

    def told():
        context = api.post(f"{AGENT}/context", user="ada", query="Hello").json()["text"]
        checks = api.get(f"{AGENT}/diagnosis").json()["checks"]
        check = next(each for each in checks if each["code"] == "open_requests")
        return "ask them what they meant" in context, check["verdict"]

    assert api.get("/receipts").json()["results"] == []
    assert told() == (True, "problem")
    assert "<notice>" not in api.post(f"{AGENT}/context", user="bob", query="Hi").json()["text"]
    (listed,) = api.get(f"{AGENT}/forget/requests", user="ada").json()["results"]
    assert listed["request_id"] in log_in("owner").get(f"{AGENT}/erasures").text
    if settled_by == "dismissing":
        assert api.delete(f"{AGENT}/forget/requests/{listed['request_id']}").status_code == 204
    else:
        api.delete(f"{AGENT}/notes/{note.id}")
    assert told() == (False, "ok")
    assert not OpenRequest.objects.exists()


def test_a_successor_that_comes_back_replaces_its_predecessor_again(system, ada, ask, undo):
    old, new = (memories.write_note(system, ada, text=t)[0] for t in ("Keeps bees", "Sails a lot"))
    staging.supersede(system, old, new)
    receipt = ask("facts", notes=[new.id])
    assert Note.objects.get().status == "active"
    undo(receipt)
    assert Note.objects.get(status="active") == new == Note.objects.get(id=old.id).superseded_by


def test_what_was_said_since_replaces_what_comes_back(say, ask, undo):
    say("I live in Oslo.")
    receipt = ask("user")
    say("I have moved. I live in Bergen now.", thread="t2")
    undo(receipt)
    old = Note.objects.get(text__contains="Oslo")
    assert "Bergen" in (old.superseded_by or old.revised_by).text
