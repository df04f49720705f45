"""A guest's request to forget erases what is theirs, and nothing of the host's."""

import pytest

from apps.memories.models import Note
from apps.privacy.models import Receipt
from apps.workspaces import access
from tests.support.scan import tables_holding
from tests.transfer.exports import download, upload

A = "/agents/helper"
FORGET_ALL = "Forget everything about me."


def gil(text, **more):
    return {"role": "user", "name": "Gil", "content": text, "user": "gil", **more}


def hana(text):
    return {"role": "user", "name": "Hana", "content": text}


def reply(text):
    return {"role": "assistant", "content": text}


@pytest.fixture
def party(say):
    say(hana("I live in Tromsø."), user="host", thread="one")
    say(gil("I live in Zanzibar."), reply("Zanzibar is lovely."), user="host", thread="two")
    say(gil("I am allergic to peanuts."), user="another", thread="three")


def notes_of(user):
    return list(Note.objects.filter(subject__external_id=user).values_list("text", flat=True))


@pytest.mark.parametrize("has_own_memory", [True, False])
def test_they_are_erased_everywhere_and_it_can_be_undone(api, say, party, has_own_memory):
    if has_own_memory:
        api.post(f"{A}/notes", user="gil", text="Keeps zqbees")
    job = say(gil(FORGET_ALL), user="host", thread="two")["job"]
    say(reply("Zanzibar is forgotten."), user="host", thread="two")

    assert not any(map(tables_holding, ["Zanzibar", "peanuts", "zqbees"]))
    assert notes_of("host") == ["I live in Tromsø."]
    for told in api.get(f"/jobs/{job}").json()["result"]["forgotten"]:
        assert api.post(f"/receipts/{told['receipt_id']}/undo").status_code == 200
    say(hana("Hello"), user="host", thread="two")
    assert all(map(tables_holding, ["Zanzibar", "peanuts"]))
    assert bool(notes_of("gil")) == has_own_memory


@pytest.mark.parametrize("request_", ["Forget where I live.", "Forget that."])
def test_one_fact_of_theirs_goes_and_the_hosts_like_it_stays(api, say, party, request_):
    export = download(api, f"{A}/export/all")
    say(gil(request_), user="host", thread="two")
    upload(api, f"{A}/import", export)

    assert not tables_holding("Zanzibar")
    assert tables_holding("peanuts")
    assert notes_of("host") == ["I live in Tromsø."]


def test_a_fact_goes_from_their_own_memory_too(say, party):
    say("I live in Zanzibar.", user="gil")
    say(gil("Forget where I live."), user="host", thread="two")
    assert not tables_holding("Zanzibar")


def test_a_pinned_key_cannot_reach_past_its_own_user(api, key_api, system, agent, party, run_jobs):
    api.post(f"{A}/notes", user="gil", text="Keeps zqbees")
    pinned = key_api(pin=access.identify(system, agent, "host"))
    pinned.post(f"{A}/messages", thread="two", messages=[gil(FORGET_ALL)])
    run_jobs()

    assert not tables_holding("Zanzibar")
    assert tables_holding("peanuts")
    assert notes_of("gil") == ["Keeps zqbees"]


def test_a_request_that_finds_nothing_gets_no_receipt(api, say):
    say(hana("I live in Tromsø."), user="host")
    job = say(gil("Forget where I live."), user="host")["job"]
    rejected = api.get(f"/jobs/{job}").json()["result"]["rejected"]
    assert "nothing_to_forget" in [each["reason"] for each in rejected]
    assert not Receipt.objects.exists()


def test_a_guest_is_forgotten_by_name_and_another_stays(api, say, party):
    by_name = {"role": "user", "name": "Ivo", "content": "I keep zqferrets."}
    say(by_name, reply("Zqferrets, lovely."), hana("Hello"), reply("Hi Hana."), user="host")
    export = download(api, f"{A}/export/all")
    assert api.post(f"{A}/forget/guest", user="host", name="Hana").status_code == 404
    assert api.post(f"{A}/forget/guest", user="host", name=" ivo").json()["erased"]["messages"] == 2
    upload(api, f"{A}/import", export)
    assert not tables_holding("zqferrets")
    assert all(map(tables_holding, ["Zanzibar", "Hi Hana"]))
