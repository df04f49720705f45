"""Two agents of one team, one user, and every store."""

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile

from apps.recall.tokens import count_tokens

QUERY = "calls keep dropping on my phone"
SCHEMA = {
    "fields": [{"name": "plan", "type": "text", "visibility": "public"}],
    "stages": ["new", "active"],
    "goals": ["pay"],
}


def ok(response):
    assert response.status_code < 300, response.content
    return response.json()


def by_section(answer):
    texts = {}
    for item in answer["items"]:
        texts.setdefault(item["section"], []).append(item["text"])
    return texts


@pytest.fixture
def upload(api, agent, run_jobs, settings, tmp_path):
    settings.MEDIA_ROOT = tmp_path

    def send(text, **fields):
        route = "attachments" if fields else "documents"
        body = {"file": SimpleUploadedFile("file.md", text.encode()), **fields}
        document = ok(api.client.post(f"/api/v1/agents/helper/{route}", body))
        run_jobs()
        return document["id"]

    return send


@pytest.fixture
def filled(api, note, talk, upload):
    ok(api.post("/agents", slug="colleague", name="Colleague"))
    members = [{"agent": "helper", "can_write": True}, {"agent": "colleague", "can_write": False}]
    for kind, content in ("team", "Escalate to tier two"), ("fleet", "Mast 12 is down"):
        ok(api.post("/teams", slug=kind, name=kind, kind=kind, members=members))
        ok(api.put(f"/teams/{kind}/entries/news", content=content))
    ok(api.post("/project-context", text="We are a mobile carrier"))
    ok(api.put("/agents/helper/schema", **SCHEMA))
    ok(api.patch("/agents/helper/profile", user="ada", values={"plan": "Gold"}, stage="active"))
    upload("If calls drop, turn on Wi-Fi calling on the phone.")
    upload("Invoices are sent monthly.")
    upload("Total due: 42 euros.", user="ada", thread="now")
    note("Wants short answers", kind="preference")
    note("Uses a Pixel 8")
    talk("My phone lost signal on the train", thread="before")
    talk("Good morning", thread="now")


@pytest.mark.usefixtures("filled")
def test_each_agent_gets_what_it_should_know(api, ask, context):
    answer = context(QUERY, thread="now", recent_messages=1)
    shared = {
        "project": ["We are a mobile carrier"],
        "team": ["Escalate to tier two"],
        "fleet": ["Mast 12 is down"],
    }
    assert by_section(answer) == shared | {
        "profile": ["stage: active; goals: pay (open)", "plan: Gold"],
        "standing": ["Wants short answers"],
        "attachments": ["Total due: 42 euros."],
        "notes": ["Uses a Pixel 8"],
        "knowledge": ["If calls drop, turn on Wi-Fi calling on the phone."],
        "past_messages": ["My phone lost signal on the train"],
        "recent_messages": ["Good morning"],
    }
    assert all(f"{item['text']}\n" in answer["text"] for item in answer["items"])
    assert (answer["tokens"], answer["omitted"]) == (count_tokens(answer["text"]), {})

    cited = ask("citations", thread="now", answer=" ".join(i["cite"] for i in answer["items"]))
    assert [each["id"] for each in cited["citations"]] == [item["id"] for item in answer["items"]]

    colleague = api.post("/agents/colleague/context", user="ada", query=QUERY, thread="now")
    assert by_section(colleague.json()) == shared
    assert set(by_section(context(QUERY, user="bob", thread="now"))) == {*shared, "knowledge"}


@pytest.mark.usefixtures("filled")
def test_the_profile_has_first_claim_and_team_and_attachments_come_on_top(context):
    assert set(by_section(context(QUERY, thread="now", budget_tokens=0))) == {"team", "attachments"}
    tight = context(QUERY, budget_tokens=65)
    assert set(by_section(tight)) == {"team", "profile"}
    assert {"standing", "notes", "knowledge", "fleet"} <= set(tight["omitted"])


@pytest.mark.usefixtures("filled")
def test_every_store_can_be_searched(found):
    assert found("total due", limit=1) == ["Total due: 42 euros."]
    assert "Total due: 42 euros." not in found("total due", user="bob")
    assert found("mast", kinds=["entry", "profile"]) == ["Mast 12 is down"]
    assert found("gold", kinds=["entry", "profile"]) == ["plan: Gold"]


@pytest.mark.usefixtures("filled")
def test_query_count(key_api, django_assert_num_queries):
    api = key_api()
    api.post("/agents/helper/context", user="ada", query=QUERY)
    # Key, subject, survey, teams, profile, standing notes, project context; the messages,
    # notes and passages found; the audit row with the use counts.
    with django_assert_num_queries(11):
        api.post("/agents/helper/context", user="ada", query=QUERY)


def test_an_attachment_comes_whole_if_it_fits_and_else_as_its_best_passages(upload, context):
    chapters = [f"# Part {n}\n\n" + f"Filler sentence number {n}. " * 30 for n in range(12)]
    chapters[7] += "The vault code word is zebra."
    upload("\n\n".join(chapters), user="ada", thread="now")
    whole = context("zebra", thread="now", budget_tokens=0)
    assert all(f"number {n}." in whole["text"] for n in range(12))
    assert whole["omitted"] == {}
    best = context("zebra", thread="now", budget_tokens=0, attachment_tokens=600)
    assert "zebra" in best["text"]
    assert best["tokens"] <= 630
    assert best["omitted"]["attachments"] > 0


def test_a_file_attached_while_paused_serves_its_own_thread_alone(ask, upload, found):
    ask("pause")
    upload("The zebra escaped.", user="ada", thread="now")
    assert found("zebra") == []
    assert found("zebra", thread="now") == ["The zebra escaped."]
