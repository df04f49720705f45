from datetime import timedelta

import pytest
import time_machine
from django.utils import timezone

from apps.conversations.models import Thread
from apps.index.models import Entry
from apps.knowledge import selectors
from apps.knowledge.models import Document, Passage
from apps.workspaces import access
from apps.workspaces.callers import Caller
from apps.workspaces.models import Subject
from tests.knowledge import samples


@pytest.fixture
def served(system, agent):
    def texts(thread=None, user="ada"):
        agent.refresh_from_db()
        who = access.identify(system, agent, user)
        thread_id = Thread.objects.get(name=thread).id if thread else None
        return [each.text for each in selectors.attachment_passages(system, who, thread_id)]

    return texts


def test_an_attachment_serves_its_user_and_nobody_else(api, upload, served, system, ada, key_api):
    address = upload("My lease", thread="t1")
    assert served("t1") == served() == ["My lease"]
    assert served("t1", user="bob") == []
    [attached] = selectors.thread_attachments(system, ada, Thread.objects.get().id)
    assert (attached.text, attached.characters) == ("My lease", 8)
    assert Entry.objects.get().scope_id == Subject.objects.get().id
    assert not selectors.knowledge_passages(system, ada.agent)
    bob = access.identify(system, ada.agent, "bob")
    for suffix in "", "/text", "/passages", "/file":
        assert key_api(pin=ada).get(address + suffix).status_code == 200
        assert key_api(pin=bob).get(address + suffix).status_code == 404
        assert api.get(address + suffix, user="bob").status_code == 404
    assert key_api(pin=bob).delete(address).status_code == 404
    assert key_api(pin=ada).delete(address).status_code == 204


def test_a_viewer_sees_no_attachment(upload, member, agent):
    upload("My lease", thread="t1")
    assert not selectors.documents(Caller.for_member(member("viewer")), agent)
    assert selectors.documents(Caller.for_member(member("owner")), agent)


def test_the_list_needs_a_user_and_filters_by_thread(api, upload):
    upload("One", "one.md", thread="t1")
    upload("Two", "two.md", thread="t2")
    found = api.get("/agents/helper/attachments", user="ada", thread="t2").json()["results"]
    assert [row["name"] for row in found] == ["two.md"]
    assert api.get("/agents/helper/attachments").status_code == 400


@pytest.mark.parametrize(
    "fields",
    [
        {"thread": "t1"},
        {"user": "ada"},
        {"user": "", "thread": "t1"},
        {"user": ["ada", "bob"], "thread": "t1"},
        {"user": "ada", "subscriber": "", "thread": "t1"},
        {"usr": "ada", "thread": "t1"},
    ],
)
def test_an_unclear_owner_is_refused(send_file, fields, stored_files):
    assert send_file("attachments", "Tea", **fields).status_code == 400
    assert (Subject.objects.count(), stored_files()) == (0, [])


def test_a_second_thread_reuses_the_parse(api, upload, while_parsing):
    first = upload("# Lease\nRent is due", thread="t1")
    while_parsing(lambda: pytest.fail("It was parsed again."))
    second = upload("# Lease\nRent is due", thread="t2")
    api.delete(first)
    assert api.get(f"{second}/passages").json()["results"][0]["location"] == "Lease"


def test_secrets_are_masked_and_the_original_is_not_kept(api, upload, stored_files):
    body = "\n".join(["MIIEowIBAAKCAQEA7x9kQ2mZ" + "aB3dE5fG7h" * 4] * 30)
    kind = "RSA PRIVATE KEY"
    text = f"Card 4111 1111 1111 1111\n\n-----BEGIN {kind}-----\n\n{body}\n-----END {kind}-----"
    address = upload(text, "keys.txt", thread="t1")
    upload(text, "keys.txt", thread="t2")
    upload("site,password\nmail,Xk29fq!plm7\n", "logins.csv", thread="t1")
    kept = str([*Document.objects.values("text"), *Passage.objects.values("text")])
    assert "Card" in kept
    assert "mail" in kept
    assert not any(secret in kept for secret in ("4111 1111", "aB3dE5fG7h", "Xk29fq"))
    assert stored_files() == []
    assert api.get(f"{address}/file").status_code == 410


def test_what_was_sent_while_paused_serves_that_thread_alone(api, upload, served):
    api.post("/agents/helper/pause", user="ada")
    upload("My lease", thread="t1")
    api.post("/agents/helper/resume", user="ada")
    assert (served("t1"), served()) == (["My lease"], [])


def test_a_thread_flagged_throwaway_later_keeps_its_attachments_to_itself(api, upload, served):
    upload("My lease", thread="t1")
    turn = [{"role": "user", "content": "Hi"}]
    api.post("/agents/helper/messages", user="ada", thread="t1", throwaway=True, messages=turn)
    assert (served("t1"), served()) == (["My lease"], [])


def test_with_memory_off_other_threads_are_not_served(api, upload, served):
    upload("My lease", thread="t1")
    api.patch("/agents/helper", memory_enabled=False)
    assert (served("t1"), served()) == (["My lease"], [])


def test_an_attachment_expires_unless_sent_again_and_knowledge_never_does(api, upload, served):
    knowledge, address = upload("Handbook"), upload("My lease", thread="t1")
    with time_machine.travel(timezone.now() + timedelta(days=91)):
        assert served("t1") == []
        assert api.get(f"{address}/text").status_code == 404
        assert api.get(f"{knowledge}/text").status_code == 200
        assert upload("My lease", thread="t1") == address
        assert served() == ["My lease"]


def test_an_attachment_goes_with_its_thread(upload, committed, stored_files):
    upload("My lease", thread="t1")
    with committed():
        Thread.objects.all().delete()
    assert (Passage.objects.count(), Entry.objects.count(), stored_files()) == (0, 0, [])


def test_a_subject_erased_during_the_parse_stays_erased(upload, while_parsing, stored_files):
    while_parsing(lambda: Subject.objects.all().delete())
    upload("My lease", thread="t1")
    assert (Passage.objects.count(), Entry.objects.count(), stored_files()) == (0, 0, [])


def test_forgetting_a_user_erases_their_attachments(api, upload, committed, stored_files):
    upload("Handbook")
    upload("My lease", thread="t1")
    with committed():
        erased = api.post("/agents/helper/forget", user="ada").json()["erased"]
    assert (erased["attachments"], erased["files"]) == (1, 1)
    assert [path.read_text() for path in stored_files()] == ["Handbook"]
    assert [passage.text for passage in Passage.objects.all()] == ["Handbook"]


def test_context_has_the_whole_attachment_in_its_thread_even_while_paused(api, upload):
    api.post("/agents/helper/pause", user="ada")
    upload("Rent is due on the third", "lease.txt", thread="t1")

    def context(thread, query):
        return api.post("/agents/helper/context", user="ada", thread=thread, query=query).json()

    assert "Rent is due on the third" in context("t1", "Hello")["text"]
    assert context("t2", "When is rent due?")["items"] == []


def test_a_file_that_could_not_be_checked_for_secrets_is_not_kept(api, upload, stored_files):
    for _ in range(2):
        address = upload(samples.locked_pdf(), "locked.pdf", thread="t1")
        assert api.get(address).json()["reason"] == "password_protected"
        assert stored_files() == []
    assert api.get(f"{address}/file").json()["code"] == "not_kept"
    assert "Attach it again" in api.post(f"{address}/retry").json()["detail"]


def test_the_warning_of_a_partly_scanned_file_is_shown_in_every_thread(api, upload):
    for thread in "t1", "t2":
        address = upload(samples.pdf("Lease", None), "lease.pdf", thread=thread)
        assert "no text in pictures: page 2." in api.get(address).json()["warning"]
