"""Roundabout ways to what was paused, erased or another's."""

import json

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile

from tests.support.scan import tables_holding

A = "/agents/helper"
ADA = {"user": "ada"}


@pytest.fixture(autouse=True)
def _own_files_and_keywords_only(settings, tmp_path):
    settings.MEDIA_ROOT, settings.EMBEDDING_MODEL = tmp_path, "off"


def assistant(text):
    return {"role": "assistant", "content": text}


@pytest.fixture
def served_elsewhere(api, run_jobs):
    """All that another thread can get, once every pass of learning has run."""

    def collect(query):
        api.post(f"{A}/review", **ADA)
        api.post(f"{A}/curate", **ADA)
        run_jobs()
        asked = {**ADA, "thread": "elsewhere"}
        answers = [
            api.post(f"{A}/context", query=query, recent_messages=10, **asked),
            api.post(f"{A}/search", query=query, **asked),
            api.post(f"{A}/search", query=query, as_of="2999-01-01T00:00:00Z", **ADA),
            api.post(f"{A}/tools/search_memory", arguments={"query": query}, **asked),
            api.get(f"{A}/notes", **ADA),
            api.get(f"{A}/profile", **ADA),
        ]
        return "".join(answer.text for answer in answers if answer.status_code == 200)

    return collect


SWITCHES = {
    "paused": lambda api, on: api.post(f"{A}/{'resume' if on else 'pause'}", **ADA),
    "agent off": lambda api, on: api.patch(A, memory_enabled=on),
    "workspace off": lambda api, on: api.patch("/workspace", memory_enabled=on),
}


@pytest.mark.parametrize("switch", SWITCHES)
def test_what_was_said_meanwhile_never_surfaces(api, say, served_elsewhere, switch):
    api.put(f"{A}/schema", fields=[{"name": "city", "type": "text"}])
    say("I have a dog called Rex.")
    SWITCHES[switch](api, False)
    say("I live in Zanzibar. Always answer in Zanzibar time.", assistant("Zanzibar, noted."))
    api.post(f"{A}/feedback", thread="t1", rating="down", comment="No, I mean Zanzibar.", **ADA)
    say("Remember that I was born in Zanzibar.")
    SWITCHES[switch](api, True)
    say("Please remember that.", assistant("Done."), "Yes, that worked, thanks.")

    served = served_elsewhere("Zanzibar dog")

    assert "Rex" in served
    assert "Zanzibar" not in served


@pytest.mark.parametrize("switch", SWITCHES)
def test_the_reply_to_it_stays_in_its_thread_although_it_came_later(
    api, say, served_elsewhere, switch
):
    say("I have a dog called Rex.")
    SWITCHES[switch](api, False)
    say("I live in Zanzibar.")
    SWITCHES[switch](api, True)
    say(assistant("So you live in Zanzibar."))

    assert "Zanzibar" not in served_elsewhere("live in Zanzibar")


def test_an_export_and_import_does_not_set_it_free(api, say, served_elsewhere):
    say("I have a dog called Rex.")
    api.post(f"{A}/pause", **ADA)
    say("I live in Zanzibar.")
    api.post(f"{A}/resume", **ADA)
    export = SimpleUploadedFile("ada.jsonl", api.get(f"{A}/export", **ADA).getvalue())
    api.post(f"{A}/forget", **ADA)

    api.client.post(f"/api/v1{A}/import", {"file": export, "restore_erased": True})

    served = served_elsewhere("Zanzibar dog")
    assert "Rex" in served
    assert "Zanzibar" not in served


def test_an_erased_guest_is_not_kept_in_the_answer_to_a_hosts_search(api, say):
    say(
        "Hello all.", {"role": "user", "user": "bo", "name": "Bo", "content": "I sail to Zanzibar."}
    )
    search = {**ADA, "arguments": {"query": "sail"}}

    def retry():
        return api.send("POST", f"{A}/tools/search_memory", search, {"Idempotency-Key": "1"}).text

    assert "Zanzibar" in retry()
    api.post(f"{A}/forget", user="bo")

    assert "Zanzibar" not in retry()
    assert tables_holding("Zanzibar") == set()


@pytest.mark.parametrize(
    ("method", "route", "body"),
    [
        ("POST", "notes", {"text": "Lives in Zanzibar"}),
        ("PATCH", "profile", {"values": {"city": "Zanzibar"}}),
        ("POST", "messages", {"thread": "t", "messages": [assistant("Zanzibar")]}),
        ("POST", "tools/record_agent_user_memory", {"arguments": {"text": "Lives in Zanzibar"}}),
        ("POST", "tools/update_user_memory", {"arguments": {"values": {"city": "Zanzibar"}}}),
    ],
)
def test_a_retried_write_does_not_bring_an_erased_user_back(api, agent, method, route, body):
    api.put(f"{A}/schema", fields=[{"name": "city", "type": "text"}])

    def write():
        return api.send(method, f"{A}/{route}", ADA | body, {"Idempotency-Key": "1"})

    assert write().status_code < 300
    api.post(f"{A}/forget", **ADA)

    assert write().status_code == 410
    assert tables_holding("Zanzibar") == set()


def test_a_pinned_key_cannot_tell_a_known_user_from_an_unknown_one(say, key_api, ada):
    say("I live in Oslo.", user="bo")
    pinned = key_api(pin=ada)

    def answers(user):
        asked = [
            pinned.get(f"{A}/notes", user=user),
            pinned.get(f"{A}/users", q=user),
            pinned.get(f"{A}/forget/preview", user=user),
            pinned.post(f"{A}/review", user=user),
            pinned.post(f"{A}/links", user=user),
        ]
        return [(answer.status_code, answer.text) for answer in asked]

    assert answers("bo") == answers("cy")


def test_a_pinned_key_cannot_import_its_way_to_another_user(api, say, key_api, ada):
    say("I live in Oslo.", user="bo")
    before = api.get(f"{A}/notes", user="bo").json()
    lines = api.get(f"{A}/export", user="bo").getvalue().replace(b"Oslo", b"Zanzibar")
    pinned = key_api(pin=ada)

    pinned.client.post(f"/api/v1{A}/import", {"file": SimpleUploadedFile("bo.jsonl", lines)})

    assert api.get(f"{A}/notes", user="bo").json() == before
    assert "Oslo" not in json.dumps(pinned.get(f"{A}/notes").json())
