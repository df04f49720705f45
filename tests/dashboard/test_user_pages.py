import json
from datetime import timedelta
from uuid import uuid4

import pytest
from django.db import connection
from django.test.utils import CaptureQueriesContext
from django.utils import timezone

from apps.audit.models import Entry
from apps.conversations.models import Thread
from apps.knowledge.models import Document
from apps.memories.models import Note
from apps.privacy.models import Receipt
from apps.schemas.models import FieldValue
from apps.schemas.selectors import profile_of
from apps.schemas.services import save_schema
from apps.workspaces import access
from apps.workspaces.selectors import is_paused
from tests.privacy.planting import SCHEMA, plant

HTMX = {"HX-Request": "true"}
TABS = ["", "/profile", "/threads", "/attachments", "/timeline", "/insights"]


def test_users_are_found_by_channel_and_by_part_of_their_id(owner, write):
    write("Likes tea", "grace@example.com", "email")
    write("Likes tea", "+4712345678", "whatsapp")

    by_text = owner.get("/agents/helper/users", {"q": "GRACE"}).text
    by_channel = owner.get("/agents/helper/users", {"channel": "whatsapp"}).text

    assert ("grace@example.com" in by_text, "+4712345678" in by_text) == (True, False)
    assert ("grace@example.com" in by_channel, "+4712345678" in by_channel) == (False, True)


@pytest.mark.parametrize("page", ["/agents/helper/users", "/admin/workspaces/subject/"])
def test_a_phone_number_is_found_however_it_is_written(browse, write, page):
    write("Likes tea", "+12025550143", "whatsapp")
    write("Likes tea", "order-2025550")
    admin = browse("admin")

    for typed in ("+1 (202) 555-0143", "202 555"):
        found = admin.get(page, {"q": typed}).text
        assert ("+12025550143" in found, "order-2025550" in found) == (True, False)
    assert "order-2025550" in admin.get(page, {"q": "-2025"}).text


@pytest.mark.parametrize(
    ("role", "statuses"),
    [("viewer", [404, 404, 404]), ("owner", [200, 404, 404]), ("admin", [200, 200, 404])],
)
def test_a_role_opens_only_the_users_it_reaches(browse, write, role, statuses):
    notes = [
        write("Direct"),
        write("A subscriber's", "sub", "web"),
        write("Their visitor's", "visitor", "widget", "sub"),
    ]
    client = browse(role)
    for note, status in zip(notes, statuses, strict=True):
        page = f"/agents/helper/users/{note.subject_id}"
        for address in [f"/memory/{note.id}", f"{page}/forget", *(page + tab for tab in TABS)]:
            assert client.get(address).status_code == status, address


def test_a_note_is_not_reached_through_another_users_address(owner, write, ada_page):
    note = write("Likes tea", "bob")
    assert owner.post(f"{ada_page}/notes/{note.id}/forget").status_code == 404
    assert owner.get(ada_page.replace("helper", "other")).status_code == 404


def test_reading_is_audited_and_counts_as_no_use(owner, ada_note, ada_page):
    owner.get(f"{ada_page}/notes")
    owner.get(f"/memory/{ada_note.id}")

    reads = Entry.objects.filter(actor_kind="member", object_ids__contains=[ada_note.id])
    assert {entry.event for entry in reads} == {"note.list", "note.read"}
    ada_note.refresh_from_db()
    assert (ada_note.recall_count, ada_note.citation_count) == (0, 0)


def test_a_refusal_shows_in_the_form_and_keeps_what_was_typed(owner, ada_page):
    text = "My password is hunter2-Xq9!"
    response = owner.post(f"{ada_page}/notes/new", {"text": text, "kind": "fact"}, headers=HTMX)

    assert response.context["form"].errors
    assert text in response.text
    assert Note.objects.count() == 1


def test_forgetting_asks_first_and_gives_a_receipt(owner, ada_note, ada_page):
    address = f"{ada_page}/notes/{ada_note.id}/forget"
    assert "Has a Pixel 8" in owner.get(address).text
    assert Note.objects.exists()

    after = owner.post(address, follow=True).text

    assert str(Receipt.objects.get().id) in after
    assert "Pixel" not in after


def test_profile_values_are_edited_by_type_cleared_and_forgotten(
    owner, system, ada, ada_page, ada_profile
):
    def edit(field, value):
        return owner.post(f"{ada_page}/profile/edit?field={field}", {"value": value})

    assert "takes a number" in edit("seats", "many").text
    edit("seats", "12")
    edit("devices", "Pixel 8, blue\r\n\r\nThinkPad")
    edit("temper", "")
    owner.post(f"{ada_page}/profile/{FieldValue.objects.get(name='nickname').id}/forget")
    owner.post(f"{ada_page}/progress", {"stage": "paying", "goal0": "done"})

    assert profile_of(system, ada).as_dict() == {
        "values": {"seats": 12, "devices": ["Pixel 8, blue", "ThinkPad"]},
        "stage": "paying",
        "goals": {"Set up": "done"},
    }
    assert "Addie" not in owner.get(f"{ada_page}/profile").text


def test_a_memory_shows_its_quote_and_what_it_replaced(owner, say):
    say("Hello there. I live in Oslo.")
    say("I have moved to Lisbon.", thread="t2")
    old, new = Note.objects.order_by("id")

    assert "Hello there. <mark>I live in Oslo" in owner.get(f"/memory/{old.id}").text
    assert f"/memory/{old.id}" in owner.get(f"/memory/{new.id}").text


def test_threads_files_pause_and_export(owner, system, ada):
    page = f"/agents/helper/users/{plant(system, ada, 'Zq7').id}"
    file, thread = Document.objects.get(), Thread.objects.get()

    assert owner.get(f"{page}/attachments/{file.id}").getvalue() == b"The deeds of Zq7"
    exported = owner.get(f"{page}/export").getvalue().splitlines()
    assert any("Drives a Zq7" in str(json.loads(line)) for line in exported)
    assert "4 messages" in owner.get(f"{page}/threads/{thread.id}/forget").text
    owner.post(f"{page}/pause")
    owner.post(f"{page}/attachments/{file.id}/delete")
    assert not Document.objects.exists()
    owner.post(f"{page}/threads/{thread.id}/forget")

    assert not Thread.objects.exists()
    assert is_paused(ada)
    assert "A thread was forgotten" in owner.get(f"{page}/timeline").text


def test_every_kind_of_citation_leads_to_what_it_cites(owner, api, system, ada):
    subject = plant(system, ada, "Zq7")
    api.post("/teams", slug="crew", name="Crew", members=[{"agent": "helper", "can_write": True}])
    entry = api.put("/teams/crew/entries/plan", content="Ship on Friday").json()
    statement = system.workspace.project_context.create(text="Prices are in euros")
    cited = {
        f"message/{subject.messages.get(role='assistant').id}": "Welcome, Zq7",
        f"profile/{subject.values.get(name='nickname').id}": "Nickname",
        f"profile/{subject.progress.first().id}": "Progress",
        f"passage/{Document.objects.get().passages.get().id}": "The deeds of Zq7",
        f"entry/{entry['id']}": "Ship on Friday",
        f"project/{statement.id}": "Prices are in euros",
    }
    for address, words in cited.items():
        assert words in owner.get(f"/memory/{address}", follow=True).text, address
        assert owner.get(f"/memory/{address.split('/')[0]}/{uuid4()}").status_code == 404


def test_the_timeline_pages_through_everything_once(owner, write, say, ada_page):
    for number in range(55):
        write(f"Keeps plant {number}")
    say("Hello")

    first = owner.get(f"{ada_page}/timeline").context["page"]
    second = owner.get(f"{ada_page}/timeline", {"cursor": first.next_cursor}).context["page"]

    assert len({row.id for row in first.rows + second.rows}) == 57
    assert second.next_cursor is None


def addresses(subject):
    page = f"/agents/helper/users/{subject.id}"
    return [
        *(f"/agents/helper/{tab}" for tab in ("users", "insights")),
        *(page + tab for tab in TABS),
        f"{page}/threads/{subject.threads.earliest('id').id}",
    ]


def test_lists_run_the_same_queries_however_long_they_are(owner, system, agent, ada):
    subject = plant(system, ada, "First")

    def count(address):
        owner.get(address)
        with CaptureQueriesContext(connection) as queries:
            assert owner.get(address).status_code == 200
        return len(queries)

    few = {address: count(address) for address in addresses(subject)}
    for marker in ("Second", "Third"):
        plant(system, ada, marker)
        plant(system, access.identify(system, agent, marker), marker.upper())

    # A query for each row would add two or more. Notes that are linked add one.
    assert [address for address in few if count(address) > few[address] + 1] == []
    assert max(few.values()) < 30


def test_markup_shows_as_text(owner, visit, system, agent):
    markup = "<xmp id='x\">"
    named = {"name": "plain", "type": "text", "description": markup, "visibility": "public"}
    save_schema(system, agent, {**SCHEMA, "fields": [*SCHEMA["fields"], named]})
    subject = plant(system, access.identify(system, agent, markup), markup)
    value = subject.values.create(name=markup, value=markup, source="key")
    page, note = f"/agents/helper/users/{subject.id}", subject.notes.get(key=markup)
    dialogs = [
        f"/notes/{note.id}/forget",
        f"/profile/{value.id}/forget",
        "/profile/edit?field=plain",
        f"/attachments/{Document.objects.get().id}/delete",
    ]
    of_member = [
        *addresses(subject),
        *(page + dialog for dialog in [*dialogs, f"/notes/{note.id}/edit"]),
        f"/memory/{note.id}",
        f"/agents/helper/diagnosis?subject={subject.id}",
        f"/agents/helper/contradictions/{subject.contradictions.first().id}",
    ]
    own = [f"/me{path}" for path in [*TABS[:4], "/profile?private", *dialogs]]

    for client, pages in (owner, of_member), (visit(markup), own):
        for address in pages:
            html = client.get(address).text
            assert "&lt;xmp" in html, address
            assert "<xmp" not in html, address


def test_the_list_of_users_counts_no_expired_note(owner, write):
    write("Has a Pixel 8")
    long_ago = timezone.now() - timedelta(days=91)
    Note.objects.filter(id=write("Had a Nokia").id).update(renewed_at=long_ago)
    (ada,) = owner.get("/agents/helper/users").context["page"].rows
    assert ada.note_count == 1
