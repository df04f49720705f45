import csv
from io import StringIO

import pytest
from django.contrib.admin.models import LogEntry

from apps.audit.models import Entry
from apps.jobs.models import Job
from apps.memories import services as memories
from apps.memories.models import Note
from apps.privacy.models import Receipt
from apps.teams.models import Entry as TeamEntry
from apps.workspaces import services
from apps.workspaces.admin import spreadsheet
from apps.workspaces.callers import Caller
from apps.workspaces.models import Workspace
from tests.conftest import Api
from tests.support.notes import add_note, supersede
from tests.support.scan import tables_holding

NOTES = "/admin/memories/note/"


@pytest.fixture
def write(system, ada):
    return lambda text, **details: memories.write_note(system, ada, text=text, **details)[0]


def act(admin, action, notes, **more):
    ticked = [str(note.id) for note in notes]
    data = {"action": action, "_selected_action": ticked, **more}
    return admin.post(NOTES, data, follow=True)


def listed(admin, url=NOTES, **query):
    return list(admin.get(url, query).context["cl"].result_list)


def test_notes_are_filtered_searched_and_paged(admin, write):
    notes = [write(f"Owns boat number {number}") for number in range(51)]
    tea = write("Likes 100% tea", kind="preference")
    assert listed(admin, kind="preference") == listed(admin, q="0% T") == [tea]
    assert listed(admin, status="retired") == listed(admin, status="no such") == []
    first = admin.get(NOTES).context["cl"]
    assert listed(admin, cursor=first.next_cursor) == [notes[1], notes[0]]
    refused = act(admin, "retire", notes[:1], select_across="1", index="0")
    assert "at most 50 notes" in refused.text
    assert not Note.objects.filter(status="retired").exists()


def test_bulk_retire_and_reactivate_say_what_was_refused(admin, member, system, write):
    old, new, other = write("Lives in Oslo"), write("Lives in Bergen"), write("Has a cat")
    supersede(system, old, new, new.said_at)
    page = act(admin, "retire", [old, new, other], index="0")
    assert "2 notes are retired" in page.text
    assert "1 left unchanged: This note was superseded" in page.text
    assert Entry.objects.filter(event="note.retire", actor_id=member("admin").id).count() == 2
    act(admin, "reactivate", [new], index="0")
    assert list(Note.objects.filter(status="active")) == [new]


def test_bulk_forget_asks_first_and_leaves_no_copy(admin, write):
    doomed, kept = [write("Drives a Zq7car"), write("Sails a Zq7boat")], write("Has a cat")
    assert "Drives a Zq7car" in act(admin, "forget", doomed, index="0").text
    assert Note.objects.count() == 3
    assert "2 notes are forgotten" in act(admin, "forget", doomed, confirmed="yes").text
    assert list(Note.objects.all()) == [kept]
    assert Receipt.objects.get().erased["notes"] == 2
    assert not tables_holding("Zq7")
    assert not LogEntry.objects.exists()


def test_a_candidate_is_edited_and_promoted(admin, workspace, write):
    note = write("My fiscal year starts in May", scope="project")
    write("Has a cat")
    assert listed(admin, f"{NOTES}candidates/") == [note]
    promote = f"{NOTES}{note.id}/promote/"
    refused = admin.post(promote, {"text": "The password is hunter2!x9"})
    assert refused.context["form"].errors
    admin.post(promote, {"text": "The fiscal year starts in May"})
    statement = workspace.project_context.get()
    assert (statement.text, statement.promoted_from) == ("The fiscal year starts in May", note)
    assert listed(admin, f"{NOTES}candidates/") == []


def test_a_refused_button_shows_why(admin, system, write):
    old, new = write("Lives in Oslo"), write("Lives in Bergen")
    supersede(system, old, new, new.said_at)
    assert "was superseded" in admin.post(f"{NOTES}{old.id}/retire/", follow=True).text
    assert ">Retire</button>" in admin.get(f"{NOTES}{new.id}/change/").text
    assert admin.get(f"{NOTES}{new.id}/retire/").status_code == 405
    edit = {"text": "Lives in Bodø", "kind": "fact", "scope": "user"}
    admin.post(f"{NOTES}{new.id}/edit/", edit)
    assert new.history.last().text == "Lives in Bodø"


def test_every_store_can_be_erased_from(admin, workspace, fill):
    subject = fill(workspace, "Zq7marker")
    agent = subject.agent
    note = add_note(
        Caller.system(workspace), Note(subject=subject, text="Keeps bees", source="key")
    )
    for row in (
        *(subject.attachments.get(), subject.values.first(), note),
        *(subject.threads.get(), subject, TeamEntry.objects.get(), agent.documents.get()),
        *(agent.subscribers.get(), workspace.project_context.get(), workspace.invitations.get()),
    ):
        url = f"/admin/{row._meta.app_label}/{row._meta.model_name}/{row.id}/delete/"
        assert admin.post(url, follow=True).status_code == 200, url
        assert not type(row).objects.filter(id=row.id).exists(), url
    delete = f"/admin/workspaces/agent/{agent.id}/delete/"
    assert "not its name" in admin.post(delete, {"typed": "other"}).text
    admin.post(delete, {"typed": "helper"})
    assert not workspace.agents.exists()
    last = admin.post("/admin/workspaces/workspace/delete/", {"typed": "Acme"}, follow=True)
    assert "The workspace is deleted" in last.text
    assert not Workspace.objects.exists()


def test_a_receipt_leads_to_the_shared_items_that_stayed(admin, workspace, fill):
    fill(workspace, "Zq7marker")
    (receipt,) = listed(admin, "/admin/privacy/receipt/", shared="yes")
    page = admin.get(f"/admin/privacy/receipt/{receipt.id}/change/").text
    for item in (workspace.project_context.get(), TeamEntry.objects.get()):
        assert f"{item.id}/change/" in page


def test_curation_is_queued_and_a_failed_job_retried(admin, agent):
    admin.post(f"/admin/workspaces/agent/{agent.id}/curate/", {"dry_run": "on"})
    job = Job.objects.get(kind="learning.curate", payload__dry_run=True)
    Job.objects.update(status="failed")
    admin.post(f"/admin/jobs/job/{job.id}/retry/")
    assert Job.objects.get(id=job.id).status == "queued"


def test_the_master_switch(admin, member, workspace, agent, api):
    url = "/admin/workspaces/workspace/"
    assert "Retention is a promise to users and keeps counting" in admin.get(url).text
    assert "switched off" in admin.post(url, {"name": "Acme"}, follow=True).text
    assert api.post("/agents/helper/notes", user="ada", text="Has a cat").status_code == 409
    assert Entry.objects.get(event="workspace.update").actor_id == member("admin").id
    assert admin.post(url, {"name": "Stale", "shown_to": agent.id}).status_code == 409
    too_much = admin.post(url, {"name": "Acme", "daily_token_cap": 10**12})
    assert "daily_token_cap" in too_much.context["form"].errors


def test_a_management_key_is_shown_once_and_revoked(admin, workspace):
    secret = admin.post("/admin/workspaces/apikey/add/", {"name": "CI", "days": 1}).context[
        "secret"
    ]
    assert Api(secret).get("/members").status_code == 200
    assert not tables_holding(secret)
    admin.post(f"/admin/workspaces/apikey/{workspace.keys.get(name='CI').id}/delete/")
    assert Api(secret).get("/members").status_code == 401


def test_members_are_invited_changed_and_removed(admin, client, member):
    members = "/admin/workspaces/member/"
    link = admin.post(f"{members}add/", {"email": "new@example.com", "role": "owner"})
    assert "new@example.com" in client.get(link.context["secret"]).text
    assert "last admin" in admin.post(f"{members}{member('admin').id}/delete/").text
    viewer = member("viewer")
    reset = admin.post(f"{members}{viewer.id}/reset/").context["secret"]
    assert client.get(reset).status_code == 200
    admin.post(f"{members}{viewer.id}/role/", {"role": "admin"})
    assert admin.post(f"{members}{member('admin').id}/delete/")["Location"] == "/"
    assert admin.get("/admin/").status_code == 302


def test_the_audit_log_exports_what_is_filtered_as_text(admin, system, agent, monkeypatch):
    monkeypatch.setattr(spreadsheet, "BATCH", 2)
    api = Api(services.create_key(system, name='=HYPERLINK("x");=1')[1])
    for number in range(5):
        api.post("/agents/helper/notes", user="Zq7user", text=f"Owns Zq7boat {number}")
    query = {"event": "note.", "does": 0, "actor": "key", "since": "2020-01-01"}
    assert len(listed(admin, "/admin/audit/entry/", **query)) == 5
    response = admin.get("/admin/audit/entry/export/", query)
    assert response.streaming
    text = response.getvalue().decode("utf-8-sig")
    rows = list(csv.DictReader(StringIO(text)))
    assert [row["event"] for row in rows] == ["note.store"] * 5
    assert len({row["id"] for row in rows}) == 5
    assert rows[0]["actor_name"] == """'=HYPERLINK("x");=1"""
    assert "Zq7" not in text
    assert Entry.objects.latest("id").event == "audit.export"


@pytest.mark.parametrize("value", ["=1", "+1", "-1", "@a", "\tx", "\rx", " \n=1", "＝1"])
def test_no_cell_starts_a_formula(value):
    assert spreadsheet.as_text(value) == f"'{value}"


def test_a_read_of_an_agents_own_rows_is_logged_under_that_agent(admin, agent):
    contact = agent.contacts.create(token_digest="a browser")
    admin.get(f"/admin/integrations/contact/{contact.id}/change/")
    assert Entry.objects.get(event="contact.read").agent_id == agent.id
