"""Linked identities share one memory, and each gets its own back when they are parted."""

import json

import pytest

from apps.conversations.models import Message
from apps.memories.models import Note
from apps.privacy import services
from apps.schemas.services import save_schema
from apps.workspaces import access
from apps.workspaces.models import Subject
from tests.privacy.planting import SCHEMA
from tests.support.notes import merge
from tests.support.scan import tables_holding
from tests.transfer.exports import download, file_of, lines_of, upload

A = "/agents/helper"
ADA, PHONE = {"user": "ada"}, {"user": "+4755501234", "channel": "whatsapp"}
SLACK = {"user": "U1", "channel": "slack"}


def link(api, who=ADA, also=PHONE):
    return api.post(f"{A}/identities", **who, also=also)


def unlink(api, who=ADA, also=PHONE):
    answer = api.send("DELETE", f"{A}/identities", {**who, "also": also})
    assert answer.status_code == 200, answer.content


def write(api, who, text, **details):
    return api.post(f"{A}/notes", **who, text=text, **details).json()


def notes(api, who):
    found = api.get(f"{A}/notes", **who, status="active").json()["results"]
    return sorted(note["text"] for note in found)


def exported(api, who):
    return download(api, f"{A}/export", **who).decode()


def found(api, who, query):
    return str(api.post(f"{A}/search", **who, query=query).json())


def counts(api, who):
    return lines_of(exported(api, who))[0]["counts"]


def test_every_store_is_joined_and_parted_again(api, plant):
    plant("Zq7one", "ada"), plant("Zq7two", *PHONE.values())
    before = [(notes(api, who), counts(api, who)["messages"]) for who in (ADA, PHONE)]

    assert [it["user"] for it in link(api).json()["identities"]] == ["ada", PHONE["user"]]
    assert link(api).status_code == 200
    for who in (ADA, PHONE):
        assert "deeds of Zq7one" in found(api, who, "Zq7one deeds")
        assert "deeds of Zq7two" in found(api, who, "Zq7two deeds")

    unlink(api)
    for who, own, other in [(ADA, "Zq7one", "Zq7two"), (PHONE, "Zq7two", "Zq7one")]:
        assert other not in exported(api, who) + found(api, who, other)
        assert f"deeds of {own}" in found(api, who, f"{own} deeds")
        assert api.get(f"{A}/profile", **who).json()["values"] == {"nickname": own, "tags": [own]}
    assert [(notes(api, who), counts(api, who)["messages"]) for who in (ADA, PHONE)] == before


def test_what_met_while_they_were_linked_is_told_apart(api, system, agent, say):
    save_schema(system, agent, SCHEMA)
    say({"role": "user", "name": "Ada", "content": "I live in Oslo."})
    write(api, ADA, "Drives a Zq7one", key="car", metadata={"from": "Zq7one"})
    write(api, ADA, "Keeps bees"), write(api, ADA, "Plays Zq7one chess")
    api.patch(f"{A}/profile", **ADA, values={"nickname": "Zq7one", "tags": ["Zq7one"]})
    link(api)
    say({"role": "user", "name": "A. L.", "content": "I live in Oslo."}, **PHONE)
    write(api, PHONE, "Drives a Zq7two", key="car")
    write(api, PHONE, "Keeps bees"), write(api, PHONE, "Plays Zq7two chess")
    merge(system, list(Note.objects.filter(text__endswith="chess")), "Zq7one and Zq7two chess")
    api.patch(f"{A}/profile", **PHONE, values={"nickname": "Zq7two", "tags": ["Zq7one", "Zq7two"]})
    assert len(notes(api, ADA)) == 4
    assert [it.by_owner for it in Message.objects.all()] == [True, True]

    unlink(api)

    for who, own, other in [(ADA, "Zq7one", "Zq7two"), (PHONE, "Zq7two", "Zq7one")]:
        expected = [f"Drives a {own}", "I live in Oslo.", "Keeps bees", f"Plays {own} chess"]
        assert notes(api, who) == expected
        assert api.get(f"{A}/profile", **who).json()["values"] == {"nickname": own, "tags": [own]}
        assert other not in exported(api, who)
        assert counts(api, who)["messages"] == 1


def test_when_the_first_of_three_leaves_the_others_stay_together(api, agent):
    for who in (ADA, PHONE, SLACK):
        write(api, who, f"Is called {who['user']}", key="name")
    link(api, PHONE, SLACK), link(api, ADA, SLACK)
    assert notes(api, ADA) == ["Is called U1"]
    unlink(api, SLACK, ADA)
    assert (notes(api, ADA), notes(api, PHONE)) == (["Is called ada"], ["Is called U1"])
    unlink(api, PHONE, SLACK)
    assert notes(api, PHONE) == [f"Is called {PHONE['user']}"]


@pytest.mark.parametrize(
    ("who", "also"),
    [
        (ADA, {"user": "bo", "subscriber": "shop"}),
        ({"user": "bo", "subscriber": "shop"}, {"user": "bo", "subscriber": "mall"}),
        (ADA, {"user": "token", "channel": "visitor"}),
        (ADA, {"channel": "preview"}),
        (
            {"user": "shop", "channel": "web"},
            {"user": "t", "channel": "widget", "subscriber": "shop"},
        ),
    ],
)
def test_some_identities_are_never_linked(api, agent, who, also):
    assert link(api, who, also).status_code == link(api, also, who).status_code == 422
    assert not Subject.objects.exists()


def test_a_pinned_key_and_an_open_page_follow_their_own_identity(
    api, system, agent, key_api, client
):
    write(api, ADA, "Keeps Zq7bees"), write(api, SLACK, "Keeps a Zq7secret")
    link(api)
    pinned = key_api(pin=access.identify(system, agent, *PHONE.values()))
    client.post(api.post(f"{A}/links", **PHONE).json()["url"])
    assert notes(pinned, {}) == ["Keeps Zq7bees"]
    assert "Zq7bees" in client.get("/me", follow=True).text
    assert link(pinned, {}, SLACK).status_code == pinned.get(f"{A}/notes", **ADA).status_code == 404

    own = key_api(pin=access.identify(system, agent, "ada"))
    forged = lines_of(exported(api, ADA).replace(PHONE["user"], "U1").replace("whatsapp", "slack"))
    assert upload(own, f"{A}/import", file_of(forged)).status_code == 404

    unlink(api)
    assert notes(pinned, {}) == []
    assert "Zq7bees" not in client.get("/me", follow=True).text


def test_a_pause_an_erasure_and_its_undoing_cover_both(api, system, agent, talk):
    write(api, ADA, "Keeps Zq7bees")
    guest = {"role": "user", "content": "Zq7guest", "user": PHONE}
    talk(guest, who=access.identify(system, agent, "host"))
    api.post(f"{A}/pause", **PHONE)
    link(api)
    assert write(api, ADA, "Keeps hens")["code"] == "paused"
    api.post(f"{A}/resume", **ADA)
    phone = access.identify(system, agent, *PHONE.values())
    (request,) = talk("Forget me", who=phone)

    receipt = services.forget_subject(system, phone, request=request.id)
    assert tables_holding("Zq7") | tables_holding(PHONE["user"]) == set()
    write(api, PHONE, "Keeps hens")

    assert api.post(f"/receipts/{receipt.id}/undo").status_code == 200
    assert notes(api, ADA) == notes(api, PHONE) == ["Keeps Zq7bees", "Keeps hens"]
    assert tables_holding("Zq7guest")
    unlink(api)
    assert notes(api, PHONE) == ["Keeps hens"]


def test_an_import_restores_a_link_unless_it_was_taken_back(api, agent):
    write(api, ADA, "Keeps bees"), write(api, PHONE, "Keeps hens")
    earlier = exported(api, PHONE).encode()
    link(api)
    file = exported(api, PHONE).encode()
    for each in (earlier, file):
        assert upload(api, f"{A}/import", each).json()["added"] == {}
    api.post("/agents", slug="copy")
    assert upload(api, "/agents/copy/import", file).json()["added"]["linked_identities"] == 1
    body = json.dumps({**ADA, "also": PHONE}).encode()
    assert api.send("DELETE", "/agents/copy/identities", body).status_code == 200
    (own,) = api.get("/agents/copy/notes", **PHONE).json()["results"]
    assert own["text"] == "Keeps hens"

    unlink(api)
    assert upload(api, f"{A}/import", file).status_code == 409
