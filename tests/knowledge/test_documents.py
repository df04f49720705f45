from datetime import timedelta

import pytest
import time_machine
from django.core.files.base import ContentFile
from django.db import transaction
from django.utils import timezone

from apps.audit.models import Entry as AuditEntry
from apps.core.errors import Forbidden
from apps.index import services as index
from apps.index.models import Entry
from apps.jobs import services as jobs
from apps.jobs.models import Job
from apps.knowledge import selectors, services, tasks
from apps.knowledge.models import Document, Passage
from apps.knowledge.services import processing, vectors
from apps.workspaces.callers import Caller
from tests.knowledge import samples

LIST = "/agents/helper/documents"


def served(system, agent):
    passages = selectors.knowledge_passages(system, agent)
    indexed = Entry.objects.filter(scope_id=agent.id).values_list("item_id", flat=True)
    assert {passage.id for passage in passages} == set(indexed)
    return [passage.text for passage in passages.order_by("id")]


@pytest.fixture
def embedded(agent, fake_embeddings, monkeypatch):
    """The texts that are given a vector."""
    agent.semantic_search = True
    agent.save()
    texts, make = [], index.make_vectors
    monkeypatch.setattr(
        index, "make_vectors", lambda batch, *more: texts.extend(batch) or make(batch, *more)
    )
    return texts


def route_of(address):
    return address.removeprefix("/agents/helper/")


def test_a_document_is_queued_then_ready_with_cited_passages(api, send_file, work, system, agent):
    sent = send_file("documents", samples.pdf("Opening hours", "Refunds"), "Handbook.pdf").json()
    address = f"{LIST}/{sent['id']}"
    assert sent["status"] == "queued"
    assert Job.objects.get(id=sent["job"]).queue == "parsing"
    assert api.get(f"{address}/text").status_code == 409
    assert not selectors.knowledge_passages(system, agent)
    work()
    shown = api.get(address).json()
    assert (shown["status"], shown["error"], shown["format"]) == ("ready", None, "pdf")
    assert api.get(f"/jobs/{sent['job']}").json()["status"] == "done"
    assert api.get(f"{address}/text").json() == {"text": "Opening hours\n\nRefunds"}
    passages = api.get(f"{address}/passages").json()["results"]
    assert [passage["location"] for passage in passages] == ["page 1", "page 2"]
    assert served(system, agent) == ["Opening hours", "Refunds"]
    assert selectors.knowledge_passages(system, agent)


def test_a_failure_says_why_and_can_be_retried(api, upload, work, settings):
    settings.PARSE_SECONDS = 0
    address = upload("Tea")
    shown = api.get(address).json()
    assert (shown["status"], shown["reason"]) == ("failed", "too_slow")
    assert api.get(f"/jobs/{shown['job']}").json()["error"] == shown["error"]
    settings.PARSE_SECONDS = 60
    assert api.post(f"{address}/retry").status_code == 202
    work()
    assert api.get(address).json()["status"] == "ready"
    assert api.post(f"{address}/retry").status_code == 409


def test_the_same_bytes_are_stored_and_parsed_once(upload, stored_files):
    first = upload("Tea")
    passage = Passage.objects.get()
    assert upload("Tea", "copy.md") == first
    assert Passage.objects.get() == passage
    assert len(stored_files()) == 1


def test_the_file_is_a_download_and_its_name_is_not_on_disk(api, upload, stored_files):
    address = upload("<html><script>1</script>Hi", "Größe plan.html")
    response = api.client.get(f"/api/v1{address}/file", headers={"accept": "text/html"})
    assert response.getvalue() == b"<html><script>1</script>Hi"
    assert response["Content-Disposition"].startswith("attachment;")
    assert response["Content-Type"] == "application/octet-stream"
    assert "plan" not in stored_files()[0].name
    assert "plan" not in str([*AuditEntry.objects.values(), *Job.objects.values()])


def test_replacing_swaps_the_passages_at_once(
    api, upload, send_file, work, system, agent, stored_files
):
    address = upload("Old price")
    assert send_file(route_of(address), "New price", "v2.md", "PUT").json()["status"] == "queued"
    assert served(system, agent) == ["Old price"]
    work()
    assert served(system, agent) == ["New price"]
    assert api.get(address).json()["name"] == "v2.md"
    assert [path.read_text() for path in stored_files()] == ["New price"]


def test_a_replacement_embeds_only_what_changed(upload, send_file, work, embedded, agent):
    address = upload("# A\nTea\n# B\nOld price\n# C\nMilk")
    embedded.clear()
    send_file(route_of(address), "# New\nJam\n# A\nTea\n# B\nNew price\n# C\nMilk", method="PUT")
    work()
    assert embedded == ["New\n\nJam", "B\n\nNew price"]
    assert Entry.objects.filter(scope_id=agent.id).exclude(vector=b"").count() == 4


def test_a_long_document_is_ready_before_it_is_embedded(
    api, send_file, work, embedded, committed, monkeypatch
):
    monkeypatch.setattr(vectors, "SECONDS_AT_A_TIME", 0)
    sent = send_file("documents", "".join(f"# Part {n}\nTea {n}\n" for n in range(40))).json()
    with committed():
        jobs.run(sent["job"])
        tasks.tidy()
    shown = api.get(f"{LIST}/{sent['id']}").json()
    assert (shown["status"], Entry.objects.count(), embedded) == ("ready", 40, [])
    assert shown["progress"] == {"step": "embedding", "done": 0, "total": 40}
    jobs.run(Job.objects.get(kind=vectors.EMBED).id)
    assert api.get(f"{LIST}/{sent['id']}").json()["progress"]["done"] == vectors.BATCH
    work()
    assert api.get(f"{LIST}/{sent['id']}").json()["progress"] is None
    assert (len(embedded), Entry.objects.filter(vector=b"").count()) == (40, 0)


def test_text_is_served_while_scanned_pages_are_read(api, upload, system, agent, monkeypatch):
    meanwhile, show = [], processing._show_ocr_progress

    def watch(*arguments):
        show(*arguments)
        meanwhile.append((api.get(LIST).json()["results"][0]["progress"], served(system, agent)))

    monkeypatch.setattr(processing, "_show_ocr_progress", watch)
    address = upload(samples.partly_scanned_pdf("Opening hours", "Closed on Sunday"), "a.pdf")
    assert meanwhile == [({"step": "ocr", "done": 0, "total": 1}, ["Opening hours"])]
    passages = api.get(f"{address}/passages").json()["results"]
    assert [(each["text"], each["ocr"]) for each in passages] == [
        ("Opening hours", False),
        ("Closed on Sunday", True),
    ]
    found = api.post("/agents/helper/search", query="closed Sunday", user="ada").json()
    assert "page 2, read by OCR" in str(found)
    assert api.get(address).json()["progress"] is None


def test_the_same_bytes_are_read_again_in_a_stated_encoding(api, upload, send_file):
    data = "Łódź".encode("cp1250")
    address = upload(data)
    assert "encoding" in api.get(address).json()["warning"]
    assert upload(data, encoding="windows-1250") == address
    assert api.get(f"{address}/text").json()["text"] == "Łódź"
    assert api.get(address).json()["warning"] is None
    for unknown in "klingon", "rot13", "punycode":
        assert "not a known encoding" in str(send_file("documents", data, encoding=unknown).json())


def test_what_an_earlier_release_read_is_read_again_when_sent_again(api, upload):
    address = upload("Within ~~14~~30 days")
    Document.objects.update(read_by=0, text="Within 1430 days")
    upload("Within ~~14~~30 days")
    assert api.get(f"{address}/text").json()["text"] == "Within 30 days"


def test_the_old_version_stays_when_the_new_one_fails(api, upload, send_file, work, system, agent):
    address = upload("Old price")
    send_file(route_of(address), samples.locked_pdf(), "v2.pdf", "PUT")
    work()
    assert api.get(address).json()["reason"] == "password_protected"
    assert served(system, agent) == ["Old price"]
    assert api.get(f"{address}/file").getvalue() == b"Old price"
    assert send_file(route_of(address), "Old price", method="PUT").json()["status"] == "ready"


def test_the_later_of_two_replacements_wins(
    upload, send_file, work, while_parsing, system, agent, stored_files
):
    route = route_of(upload("First"))
    send_file(route, "Second", method="PUT")
    while_parsing(lambda: send_file(route, "Third", method="PUT"))
    work()
    assert served(system, agent) == ["Third"]
    assert [path.read_text() for path in stored_files()] == ["Third"]


def test_deleting_removes_the_file_only_after_commit(
    api, upload, committed, stored_files, system, agent
):
    address = upload("Tea")
    [file] = stored_files()
    with committed():
        assert api.delete(address).status_code == 204
        assert file.exists()
    assert (stored_files(), served(system, agent)) == ([], [])
    assert api.get(address).status_code == 404
    assert AuditEntry.objects.filter(event="document.delete").count() == 1


def test_a_document_deleted_while_it_is_parsed_stays_deleted(
    upload, while_parsing, system, stored_files
):
    while_parsing(lambda: services.delete_document(system, Document.objects.get()))
    upload("Tea")
    assert (Passage.objects.count(), Entry.objects.count(), stored_files()) == (0, 0, [])
    assert Job.objects.get().status == "done"


def test_an_upload_over_the_limit_leaves_nothing(send_file, settings, stored_files):
    settings.UPLOAD_MB = 1
    for size in (2**20 + 1, 2**21):
        response = send_file("documents", b"a" * size)
        assert response.status_code == 413
        assert "1 MiB" in response.json()["detail"]
    assert (Document.objects.count(), stored_files()) == (0, [])


def test_the_sweep_removes_only_what_a_rollback_left(upload, system, agent, stored_files):
    upload("Kept")
    with transaction.atomic():
        services.add_document(system, agent, file=ContentFile(b"Lost", "a.txt"))
        services.delete_document(system, Document.objects.get(status="ready"))
        transaction.set_rollback(True)
    tasks.tidy()
    assert len(stored_files()) == 4
    with time_machine.travel(timezone.now() + timedelta(hours=2)):
        tasks.tidy()
    assert [path.read_text() for path in stored_files()] == ["Kept"]


def test_a_document_whose_job_gave_up_does_not_wait_for_ever(api, send_file):
    sent = send_file("documents", "Tea").json()
    assert services.fail_abandoned() == 0
    Job.objects.update(status="failed")
    tasks.tidy()
    assert api.get(f"{LIST}/{sent['id']}").json()["reason"] == "interrupted"


def test_the_list_is_filtered_and_holds_no_attachments(api, upload):
    upload("Tea", "menu.md")
    upload("", "blank.txt")
    upload("Mine", "menu of ada.md", thread="t1")

    def names(**filters):
        return [row["name"] for row in api.get(LIST, **filters).json()["results"]]

    assert names() == ["blank.txt", "menu.md"]
    assert names(status="failed") == ["blank.txt"]
    assert names(q="MENU") == ["menu.md"]


def test_who_may_read_and_change_knowledge(
    upload, send_file, key_api, outsider, member, agent, ada, stored_files
):
    address = upload("Tea")
    for reader in key_api(read_only=True), key_api(pin=ada):
        assert reader.get(f"{address}/file").status_code == 200
        assert reader.delete(address).status_code == 403
        assert send_file("documents", "Mine", api=reader).status_code == 403
    for suffix in "", "/text", "/passages", "/file":
        assert outsider.get(address + suffix).status_code == 404
    with pytest.raises(Forbidden):
        services.add_document(Caller.for_member(member("viewer")), agent, file=ContentFile(b"No"))
    assert len(stored_files()) == 1
