"""The edges of what `test_truthful_pages_in_a_browser` walks through, and the API's side of it."""

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile

from apps.audit.models import Entry
from apps.memories.models import Note
from apps.memories.services import add_statement
from apps.recall.highlights import by_words
from apps.workspaces.models import Member, Workspace

AGENT = "/agents/helper"
FILLER = "The office is open on weekdays, and the staff steal no time. " * 12


@pytest.mark.parametrize(
    ("sentence", "query", "marked"),
    [
        ("Refunds for the tea sets take a week.", "refund for the teas", "Refunds for the tea"),
        ("Das Cafe\u0301 öffnet früh.", "CAFÉ", "Cafe\u0301"),
        ("退货需要五个工作日。", "退货", "退货"),
        ("Error ERR-4012 means no power.", "4012", "ERR-4012"),
        ("Ask IT.", "it", "IT"),
    ],
)
def test_an_excerpt_is_cut_around_whole_matching_words(sentence, query, marked):
    found = by_words(f"{FILLER}{sentence} {FILLER}", query)
    assert sentence in found.text
    assert found.marked == marked


def test_an_upload_can_refuse_or_replace_what_is_there(api, agent, run_jobs):
    def upload(text, name="terms.txt", **options):
        body = {"file": SimpleUploadedFile(name, text.encode()), **options}
        return api.client.post(f"/api/v1{AGENT}/documents", body).json()

    first = upload("Refunds take a week.")
    assert upload("Refunds take a week.", "b.txt", if_exists="refuse")["code"] == "already_uploaded"
    assert upload("Refunds take a day.", "TERMS.txt", if_exists="refuse")["code"] == "name_taken"
    assert upload("Refunds take a day.", if_exists="replace")["id"] == first["id"]
    run_jobs()

    asked = {"query": "days", "kinds": ["passage"], "highlight": True}
    (found,) = api.post(f"{AGENT}/search", **asked).json()["results"]
    assert found["highlight"] == {"text": "Refunds take a day.", "marks": [[15, 18]]}
    assert upload("Refunds take an hour.")["id"] != first["id"]


def test_users_are_found_by_what_the_caller_may_read(api, key_api, browse, write, ada_profile):
    Note.objects.filter(id=write("My name is Émile Zola", "u2").id).update(slot="name")
    write("Write to me at ez@example.com", "u2")
    write("Knows a Zola", "u3")
    Note.objects.filter(id=write("My name is Zola", "acct", "web").id).update(slot="name")

    def found(text, caller=api):
        return {user["user"] for user in caller.get(f"{AGENT}/users", q=text).json()["results"]}

    assert found("addie") == {"ada"}
    assert found("impatient") == set()  # a private value
    assert found("zola émile") == found("EZ@example") == {"u2"}
    assert found("zola") == {"u2", "acct"}
    assert found("zola", key_api()) == {"u2"}
    assert "Zola" not in browse("owner").get(f"{AGENT}/users", {"q": "acct"}).text
    listed = browse("admin").get("/admin/workspaces/subject/", {"q": "Addie"})
    assert [user.external_id for user in listed.context["cl"].result_list] == ["ada"]


def test_a_link_into_another_workspace_offers_only_a_switch_that_helps(
    browse, member, ada_note, ada_page
):
    elsewhere = Workspace.objects.create(name="Elsewhere")
    clients = {role: browse(role) for role in ("owner", "viewer")}
    for role, client in clients.items():
        Member.objects.create(workspace=elsewhere, login=member(role).login, role="admin")
        client.post("/workspace", {"workspace": elsewhere.id})
    logged = Entry.objects.count()

    for address in (f"/memory/{ada_note.id}", ada_page):
        offer = clients["owner"].get(address).text
        assert "Switch and open it" in offer
        assert "Pixel" not in offer
        assert clients["viewer"].get(address).status_code == 404
    assert Entry.objects.count() == logged
    away = {"workspace": elsewhere.id, "next": "//example.com/"}
    assert clients["owner"].post("/workspace", away)["Location"] == "/"


def test_a_threads_preview_is_what_its_receipt_counts(api, say, visit):
    city = {"name": "city", "type": "text", "description": "City they live in"}
    api.put(f"{AGENT}/schema", fields=[city | {"visibility": "private"}])
    say("I live in Oslo.")
    thread_id = say("I live in Bergen now.", thread="t2")["thread_id"]
    thread = f"{AGENT}/threads/{thread_id}"

    preview = api.get(f"{thread}/erasure-preview").json()

    assert preview["values"] == [{"name": "city", "value": "Bergen"}]
    assert "Bergen" in preview["notes"][0]["text"]
    own = visit().get(f"/me/threads/{thread_id}/forget").text
    assert "1 profile value" in own
    assert "City:" not in own
    erased = api.delete(thread).json()["erased"]
    assert preview["counts"] == {store: erased.get(store, 0) for store in preview["counts"]}


def test_a_receipt_waits_until_it_is_reviewed_or_its_items_are_gone(api, system, write):
    def leave_a_statement(user):
        statement = add_statement(system, f"We follow {user}")
        statement.promoted_from = write("Says so", user)
        statement.save()
        return statement, api.post(f"{AGENT}/forget", user=user).json()["receipt_id"]

    def waiting():
        return {it["receipt_id"] for it in api.get("/receipts", to_review=True).json()["results"]}

    (removed, first), (_, second) = map(leave_a_statement, ("ada", "bob"))
    assert waiting() == {first, second}
    removed.delete()
    marked = api.post(f"/receipts/{second}/review").json()

    assert waiting() == set()
    assert marked["reviewer_id"] == marked["actor_id"]
    assert api.post(f"/receipts/{second}/review").json()["reviewed_at"] == marked["reviewed_at"]
    plain = api.post(f"{AGENT}/forget", user="eve").json()["receipt_id"]
    assert api.post(f"/receipts/{plain}/review").status_code == 409
