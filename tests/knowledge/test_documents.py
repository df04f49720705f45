from datetime import timedelta

import pytest
import time_machine
from django.core.files.base import ContentFile
from django.db import transaction
from django.utils import timezone

from apps.audit.models import Entry as AuditEntry
from apps.core.errors import Forbidden
from apps.index.models import Entry
from apps.jobs.models import Job
from apps.knowledge import selectors, services, tasks
from apps.knowledge.models import Document, Passage
from apps.workspaces.callers import Caller
from tests.knowledge import samples

LIST = "/agents/helper/documents"


def served(system, agent):
    passages = selectors.knowledge_passages(system, agent)
    indexed = Entry.objects.filter(scope_id=agent.id).values_list("item_id", flat=True)
    assert {passage.id for passage in passages} == set(indexed)
    return [passage.text for passage in passages.order_by("id")]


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
