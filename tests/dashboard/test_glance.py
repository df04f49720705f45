"""A person at a glance, what their agent saw, and teaching it."""

from dataclasses import replace
from datetime import timedelta

import pytest
from django.utils import timezone

from apps.audit.models import Entry
from apps.conversations.models import Message
from apps.dashboard.models import RecallTally
from apps.dashboard.selectors.changes import in_brief
from apps.dashboard.services import tallies
from apps.jobs import services as jobs
from apps.jobs.models import Job
from apps.language.names import names_in
from apps.memories import services
from apps.memories.models import Note
from apps.memories.statements import Statement
from apps.workspaces.admin import audit as audit_admin

A = "/agents/helper"


@pytest.fixture
def hand_over(api, agent):
    """Stores a turn without learning from it, and gives its last message."""

    def send(*texts, thread="t1", **options):
        roles = zip(("user", "assistant"), texts, strict=False)
        said = [{"role": role, "content": text} for role, text in roles]
        api.post(f"{A}/messages", user="ada", thread=thread, messages=said, **options)
        return Message.objects.latest("id")

    return send


@pytest.fixture
def learn(system, ada, hand_over):
    """As the reader would, whatever the model makes of the words."""

    def note(text, replaces=None, **values):
        message, old = hand_over(text), (replaces.id,) if replaces else ()
        said = Statement(text, message.at, quote=text, source_id=message.id, replaces=old)
        return services.write_notes(system, ada, [replace(said, values=values)])[0][0]

    return note


def active():
    return set(Note.objects.filter(status="active").values_list("text", flat=True))


@pytest.mark.parametrize(
    ("text", "names"),
    [
        ("I flew to New York with Anna's brother on Monday.", ["New York", "Anna"]),
        ("Has an iPhone 15, and I'm at AT&T", ["iPhone 15", "AT&T"]),
        ("Я живу в Тарту. Likes tea.", ["Тарту"]),
        ("I know Bo, Cy and C++.", ["Bo", "Cy", "C++"]),
    ],
)
def test_names_are_told_by_their_capitals(text, names):
    assert names_in(text) == names


def test_a_change_is_shortened_only_where_that_is_true_to_it():
    assert in_brief("Size is 54 cm", "Size is 56 cm.") == ("54", "56")
    assert in_brief("I live in Gdansk", "Moved to Tartu", has_one_value=True) == ("Gdansk", "Tartu")
    for pair in [("I have a Pixel", "Lost it in Rome"), ("I live in Oslo", "I don't live in Oslo")]:
        assert in_brief(*pair) == pair


def test_the_glance_has_the_agents_card_the_changes_and_the_names(
    owner, api, write, learn, ada_profile
):
    moved = learn("I moved to Tartu", learn("I live in Gdansk", nickname="Al"), nickname="Tartu")
    write("Rows with Anna", pinned=True)
    write("Anna is a vet")
    write("Owns a kayak", entities=["Boats"])
    write("Plays chess")
    write("Knows Zed", user="bob")

    found = api.get(f"{A}/glance", user="ada").json()
    page = owner.get(f"{A}/users/{moved.subject_id}").text

    assert not Note.objects.filter(recall_count__gt=0)
    assert moved.id in Entry.objects.get(event="user.glance", actor_kind="member").object_ids
    served = api.post(f"{A}/context", user="ada").json()["items"]
    steady = {it["id"] for it in served if it["section"] in ("profile", "standing")}
    assert {it["id"] for it in found["card"]} == steady != set()
    (change,) = (it for it in found["changes"] if it["before"] == "Gdansk")
    assert (change["after"], change["quote"]) == ("Tartu", "I moved to Tartu")
    groups = {it["name"]: it["count"] for it in found["groups"]}
    assert groups == {"Anna": 2, "Boats": 1, "Tartu": 1}
    assert all(words in page for words in ("Gdansk", "Anna is a vet", "Plays chess"))
    assert "Zed" not in page
    assert api.get(f"{A}/glance", user="nobody").json()["summary"] is None


def test_a_field_and_its_note_change_as_one(api, learn, ada_profile):
    learn("I have 3 seats", learn("I have 2 seats", seats=2), seats=3)

    (change,) = api.get(f"{A}/glance", user="ada").json()["changes"]

    assert [change[it] for it in ("field", "before", "after")] == ["seats", "2", "3"]


def test_of_a_list_only_what_went_and_came_is_told(api, learn, ada_profile):
    api.patch(f"{A}/profile", user="ada", values={"devices": ["Kindle"]})
    learn("Got an iPad in its place", learn("I have a Pixel", devices=["Pixel"]), devices=["iPad"])

    (change,) = api.get(f"{A}/glance", user="ada").json()["changes"]

    assert [change[it] for it in ("field", "before", "after")] == ["devices", "Pixel", "iPad"]


def test_a_turn_shows_what_was_served_then_and_what_has_gone(
    owner, api, write, hand_over, ada_profile
):
    def context(thread):
        api.post(f"{A}/context", user="ada", thread=thread)

    def recalls(message):
        return api.get(f"{A}/recalls", user="ada", message=message.id).json()["results"]

    tea, secret = write("Drinks tea", pinned=True), write("Hides a zebra", pinned=True)
    context("t1")
    first = hand_over("Hello", "Hi")
    hand_over("Elsewhere", thread="t2")
    context("t2")
    api.patch(f"{A}/notes/{tea.id}", text="Drinks mate")
    api.patch(f"{A}/profile", user="ada", values={"nickname": "Al"})
    context("t1")
    second = hand_over("And now?", "Well")
    api.delete(f"{A}/notes/{secret.id}")

    (then,), (later,) = recalls(first), recalls(second)
    told = {it["text"]: it["since"] for it in then["items"]}
    assert told == {"Drinks tea": "edited", "Addie": "edited", "Impatient": ""}
    assert then["gone"] == {"note": 1}
    assert {"Drinks mate", "Al"} <= {it["text"] for it in later["items"]}
    assert recalls(hand_over("Unasked")) == []
    assert len(api.get(f"{A}/recalls", user="ada").json()["results"]) == 3
    page = owner.get(f"{A}/users/{tea.subject_id}/recalls", {"message": first.id}).text
    assert [it in page for it in ("Drinks tea", "1 is gone", "zebra")] == [True, True, False]
    assert tea.id in Entry.objects.get(event="recall.read", actor_kind="member").object_ids
    assert api.get(f"{A}/recalls", user="bob", message=first.id).status_code == 404


def test_a_remembered_message_is_quoted_and_goes_with_its_thread(api, hand_over):
    message = hand_over("Nice weather. The van is blue, by the way.")
    address = f"{A}/messages/{message.id}/remember"

    note = api.post(address, text="Has a blue van").json()

    assert (note["source"], note["trust"]["level"]) == ("taught", "high")
    assert note["evidence"][0]["quote"] == "The van is blue, by the way."
    api.post(f"{A}/notes/{note['id']}/retire")
    assert api.post(address, text="Has a blue van").json()["status"] == "active"
    confined = hand_over("Only here", thread="t2", throwaway=True)
    assert api.post(f"{A}/messages/{confined.id}/remember").json()["code"] == "not_learnable"
    api.delete(f"{A}/threads/{message.thread_id}")
    assert not Note.objects.exists()


def test_a_wrong_note_gives_back_what_it_replaced_and_is_counted(owner, api, learn, hand_over):
    wrong = learn("I have 3 seats", learn("I have 2 seats"))
    misread, edited, retired, pinned = map(learn, ["Keeps bees", "Rows", "Knits", "Paints"])

    assert api.post(f"{A}/notes/{wrong.id}/reject").json()["history"][-1]["event"] == "rejected"
    assert api.post(f"{A}/notes/{wrong.id}/reject").status_code == 409
    assert api.post(f"{A}/notes/{misread.id}/reject", text="keeps bees.").status_code == 400
    owner.post(f"{A}/users/{wrong.subject_id}/notes/{misread.id}/reject", {"text": "Eats honey"})
    api.patch(f"{A}/notes/{edited.id}", text="Sails")
    api.post(f"{A}/notes/{retired.id}/retire")
    api.patch(f"{A}/notes/{pinned.id}", pinned=True)
    api.post(f"{A}/messages/{hand_over('Has a van').id}/remember")

    assert active() == {"I have 2 seats", "Eats honey", "Sails", "Paints", "Has a van"}
    counts = {"learned": 6, "rejected": 2, "edited": 1, "retired": 1, "missed": 1}
    assert api.get(f"{A}/insights").json()["corrections"] == counts | {"rate": 4 / 6}
    assert "4 of the 6 notes" in owner.get(f"{A}/insights").text


def test_a_correction_that_is_refused_changes_nothing(api, ada_note):
    api.post(f"{A}/pause", user="ada")

    refused = api.post(f"{A}/notes/{ada_note.id}/reject", text="Has an iPhone")

    assert (refused.json()["code"], active()) == ("paused", {"Has a Pixel 8"})


def test_a_member_asks_about_a_user_and_sees_the_tokens(owner, api, ada_page, fake_llm):
    fake_llm.reply("A <b>Pixel</b>.")

    assert "A &lt;b&gt;Pixel" in owner.post(f"{ada_page}/ask", {"question": "Phone?"}).text

    api.patch("/workspace", daily_token_cap=1)
    assert api.get("/overview").json()["language_model"]["tokens"][-1] > 0
    assert "tokens are used up" in owner.get("/").text
    assert "daily_token_cap" in owner.post(f"{ada_page}/ask", {"question": "Phone?"}).text


def test_the_overview_shows_long_jobs_and_failed_deliveries(browse, workspace, ada_note):
    Job.objects.filter(id=jobs.enqueue("transfer.import", workspace_id=workspace.id).id).update(
        done=1, total=4
    )
    webhook = workspace.webhooks.create(url="http://127.0.0.1/", events=["job.failed"])
    webhook.deliveries.create(event="job.failed", data={}, status="failed")
    admin = browse("admin")

    page = admin.get("/").text
    admin.post(f"/admin/webhooks/webhook/{webhook.id}/retry/")

    assert "An import: 25% done" in page
    assert "1 webhook delivery failed" in page
    assert webhook.deliveries.get().status == "queued"


def test_recalls_count_once_before_and_after_they_are_tallied(api, write, monkeypatch):
    write("Drinks tea", pinned=True)
    monkeypatch.setattr(tallies, "LONGEST_TRANSACTION", timedelta(0))
    for count in (1, 2):
        api.post(f"{A}/context", user="ada")
        assert api.get("/overview").json()["recalled"][-1] == count
        tallies.tally_recalls()
        assert api.get(f"{A}/insights").json()["recalled"][-1] == count

    assert RecallTally.objects.get().counts.total() == 2


def test_a_search_of_a_long_log_goes_on_page_by_page(browse, write, monkeypatch):
    notes = {write(text).id for text in ("Rows", "Knits", "Paints")}
    monkeypatch.setattr(audit_admin, "SEARCHED_AT_ONCE", 2)
    query = {"event": "note.store", "until": timezone.now().date(), "cursor": ""}
    admin, found, pages = browse("admin"), [], 0

    while query["cursor"] is not None:
        listed = admin.get("/admin/audit/entry/", query).context["cl"]
        found += [id_ for entry in listed.result_list for id_ in entry.object_ids]
        query["cursor"], pages = listed.next_cursor, pages + 1

    assert sorted(found) == sorted(notes)
    assert pages > 2
