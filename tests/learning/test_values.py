"""A learned profile value follows the note that was learned from the same words."""

import pytest

from apps.conversations.models import Thread
from apps.memories.models import Note
from apps.schemas.models import FieldValue

A = "/agents/helper"
FIELDS = [
    ("city", "text", "City they live in"),
    ("employer", "text", "Company they work for"),
    ("languages", "list", "Languages they speak"),
    ("vegan", "boolean", "Whether they are vegan"),
]


@pytest.fixture(autouse=True)
def _schema(api, agent):
    fields = [{"name": name, "type": kind, "description": it} for name, kind, it in FIELDS]
    assert api.put(f"{A}/schema", fields=fields).status_code == 200


@pytest.fixture
def values(api):
    return lambda: api.get(f"{A}/profile", user="ada").json()["values"]


@pytest.fixture
def do(api):
    def act(action, words):
        note = Note.objects.get(text__contains=words)
        assert api.post(f"{A}/notes/{note.id}/{action}").status_code == 200

    return act


@pytest.mark.parametrize(
    ("words", "changes"),
    [("Oslo", {"city": None}), ("Welsh", {"languages": ["Polish"]}), ("vegan", {"vegan": None})],
)
def test_it_is_retired_and_reactivated_with_its_note(learn, values, do, words, changes):
    learn("I live in Oslo.", "I work at Acme.", "I am vegan.", "I speak Polish.", "I speak Welsh.")
    before, renewed = values(), set(FieldValue.objects.values_list("renewed_at"))
    assert len(before) == 4

    do("retire", words)
    assert values() == {name: it for name, it in (before | changes).items() if it}
    do("reactivate", words)
    assert values() == before
    assert set(FieldValue.objects.values_list("renewed_at")) == renewed


def test_saying_it_again_revives_neither_but_asking_revives_both(learn, values, do):
    learn("I live in Oslo.")
    do("retire", "Oslo")
    learn("I live in Oslo.")
    assert values() == {}
    learn("Remember that I live in Oslo.")
    assert values() == {"city": "Oslo"}


def test_a_value_that_someone_wrote_is_not_touched(api, learn, values, do):
    api.patch(f"{A}/profile", user="ada", values={"city": "Oslo", "languages": ["Welsh"]})
    learn("I live in Oslo. I speak Welsh.", "I speak Polish.")
    do("retire", "Oslo")
    do("retire", "Welsh")
    assert values() == {"city": "Oslo", "languages": ["Welsh", "Polish"]}


def test_reactivating_does_not_undo_what_was_said_since(learn, values, do):
    learn("I live in Oslo.")
    do("retire", "Oslo")
    learn("I live in Bergen.")
    do("reactivate", "Oslo")
    assert values() == {"city": "Bergen"}


def test_a_value_that_came_back_still_goes_with_its_thread(api, learn, values, do):
    learn("I live in Oslo.")
    do("retire", "Oslo")
    do("reactivate", "Oslo")
    api.delete(f"{A}/threads/{Thread.objects.get().id}")
    assert values() == {}


@pytest.mark.parametrize(
    ("text", "left"),
    [
        ("I live in Bergen", {"city": "Bergen"}),
        ("I have no fixed home", {}),
        ("Lives in central Oslo.", {"city": "Oslo"}),
    ],
)
def test_it_follows_an_edit_of_its_note(api, learn, values, text, left):
    learn("I live in Oslo.")
    api.patch(f"{A}/notes/{Note.objects.get().id}", text=text)
    assert values() == left


def test_what_was_switched_from_leaves_a_list(learn, api, agent):
    devices = {"name": "devices", "type": "list", "description": "Devices they own"}
    api.put("/agents/helper/schema", fields=[devices])
    learn("I have a Pixel 8.")
    learn("I switched from the Pixel 8 to an iPhone 16.")

    profile = api.get("/agents/helper/profile", user="ada").json()
    assert profile["values"] == {"devices": ["iPhone 16"]}
