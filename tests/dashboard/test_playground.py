from apps.memories.models import Note
from apps.workspaces.models import Subject

PAGE = "/agents/helper/playground"


def test_opening_it_creates_nobody(owner, agent):
    assert owner.get(PAGE).status_code == 200
    assert not Subject.objects.exists()


def test_it_learns_and_recalls_as_the_preview_user_alone(owner, write, run_jobs):
    write("Has an iPhone 15 phone")
    assert "Learning…" in owner.post(PAGE, {"text": "My phone is a Pixel 8."}).text
    run_jobs()
    note = Note.objects.get(subject__channel="preview")
    assert f"/memory/{note.id}" in owner.get(f"{PAGE}/transcript").text

    asked = owner.post(f"{PAGE}?thread=another", {"text": "Calls keep dropping on my phone"})

    assert "Pixel 8" in asked.context["context"].text
    assert "Score" in asked.text
    assert "iPhone" not in asked.text
    note.refresh_from_db()
    assert note.recall_count == 0


def test_it_says_why_nothing_was_learned(owner, agent, run_jobs):
    owner.post(PAGE, {"text": "I'm a Catholic."})
    run_jobs()
    assert "It touches a sensitive topic" in owner.get(PAGE).text


def test_a_viewer_cannot_play(browse, agent):
    assert browse("viewer").post(PAGE, {"text": "Hello"}).status_code == 404


def test_each_message_keeps_what_it_did_then(owner, api, agent, run_jobs):
    city = {"name": "city", "type": "text", "description": "City they live in"}
    api.put("/agents/helper/schema", fields=[city])
    for text in ("I live in Oslo.", "I live in Bergen now."):
        owner.post(PAGE, {"text": text})
        run_jobs()
    note = Note.objects.get(status="active")
    assert api.patch(f"/agents/helper/notes/{note.id}", text="I live in Tromsø.").status_code == 200

    (_, first), (_, second) = owner.get(PAGE).context["said"]

    assert [change.new for change in first["changes"]] == ["Oslo"]
    assert [change.new for change in second["changes"]] == ["Bergen"]
    assert "Oslo" in first["notes"][0][2]
    assert any("Bergen" in text for *_, text in second["notes"])
