"""What follows a change is the same whichever door it came through."""

import io
import json
import re
import traceback
from datetime import timedelta
from functools import partial

import pytest
from django.db import connection
from django.test import Client
from django.utils import timezone

from apps.core import writes
from apps.index import services as index
from apps.language import reader
from apps.memories.models import Contradiction, Note
from apps.transfer import services as transfer

A = "/agents/helper"
GDANSK, TARTU = "I live in Gdansk", "I moved to Tartu"
FIELDS = [
    {"name": "city", "type": "text", "visibility": "public", "description": "City they live in"},
    {
        "name": "languages",
        "type": "list",
        "visibility": "public",
        "description": "Languages spoken",
    },
]


@pytest.fixture(autouse=True)
def _schema(api, agent):
    assert api.put(f"{A}/schema", fields=FIELDS).status_code == 200


@pytest.fixture
def owner(member):
    client = Client()
    client.force_login(member("owner").login)
    return client


@pytest.fixture
def page(agent):
    return lambda rest: f"{A}/users/{agent.subjects.get().id}/{rest}"


@pytest.fixture
def values(api):
    return lambda: api.get(f"{A}/profile", user="ada").json()["values"]


@pytest.fixture
def mem0(api):
    def call(method, path, **body):
        headers = {"authorization": f"Token {api.key}"}
        answer = Client().generic(
            method, path, json.dumps(body), "application/json", headers=headers
        )
        assert answer.status_code < 300, answer.content

    return call


@pytest.fixture
def tool(api):
    def call(name, **arguments):
        answer = api.post(f"{A}/tools/{name}", user="ada", arguments=arguments)
        assert answer.status_code == 200, answer.content

    return call


@pytest.fixture
def tell(learn, write, tool, mem0, owner, page, run_jobs, system, agent, ada):
    def by_mem0(text, **options):
        said = [{"role": "user", "content": text}]
        mem0(
            "POST", "/v3/memories/add/", user_id="ada", agent_id="helper", messages=said, **options
        )
        run_jobs()

    def by_import(text):
        file = io.BytesIO(json.dumps([{"memory": text}]).encode())
        transfer.import_file(system, file, agent=agent, who=ada)

    return {
        "chat": lambda text: learn(text, thread="later"),
        "api": write,
        "key": lambda text: write(text, key="home"),
        "tool": lambda text: tool("record_agent_user_memory", text=text),
        "mem0": by_mem0,
        "mem0 as given": lambda text: by_mem0(text, infer=False),
        "page": lambda text: owner.post(page("notes/new"), {"text": text, "kind": "fact"}),
        "import": by_import,
    }


@pytest.mark.parametrize(
    "door", ["chat", "api", "key", "tool", "mem0", "mem0 as given", "page", "import"]
)
def test_a_move_replaces_the_old_home_and_forgetting_it_brings_that_back(
    learn, tell, notes, values, api, door
):
    learn(GDANSK)
    tell[door](TARTU)
    assert (notes(), notes(status="superseded")) == ([TARTU], [GDANSK])
    assert values().get("city") != "Gdansk"

    api.delete(f"{A}/notes/{Note.objects.get(text=TARTU).id}")
    assert (notes(), values()) == ([GDANSK], {"city": "Gdansk"})
    found = api.post(f"{A}/search", user="ada", query="Gdansk", kinds=["note"]).json()["results"]
    assert [it["text"] for it in found] == [GDANSK]


def test_what_is_given_under_keys_or_without_inference_is_all_kept(tell, write, notes):
    write(GDANSK, key="first"), write(TARTU, key="second")
    tell["mem0 as given"]("I moved to Porto")

    assert len(notes()) == 3


@pytest.mark.parametrize("door", ["api", "user", "tool", "page"])
def test_correcting_a_field_stops_its_note(learn, api, tool, owner, page, notes, values, door):
    learn(GDANSK, "I have a dog called Rex")
    if door == "tool":
        tool("update_user_memory", values={"city": "Tartu"})
    elif door == "page":
        owner.post(page("profile/edit?field=city"), {"value": "Tartu"})
    else:
        api.patch(f"{A}/profile", user="ada", values={"city": "Tartu"}, by_user=door == "user")

    assert (values(), notes()) == ({"city": "Tartu"}, ["I have a dog called Rex"])


def test_making_a_field_more_exact_keeps_its_note(learn, api, notes):
    learn(GDANSK)
    api.patch(f"{A}/profile", user="ada", values={"city": "Gdansk, Poland"})

    assert notes() == [GDANSK]


@pytest.mark.parametrize(
    ("door", "source"), [("api", "key"), ("mem0", "key"), ("page", "member"), ("admin", "member")]
)
def test_an_edit_is_the_editors_and_moves_the_field(
    learn, api, mem0, member, owner, page, values, door, source
):
    note_id, text = learn(GDANSK)["saved"][0]["note_id"], "I live in Tartu"
    form = {"text": text, "kind": "fact", "scope": "user"}
    if door == "api":
        api.patch(f"{A}/notes/{note_id}", text=text)
    elif door == "mem0":
        mem0("PUT", f"/v1/memories/{note_id}/", text=text)
    elif door == "page":
        owner.post(page(f"notes/{note_id}/edit"), form)
    else:
        owner.force_login(member("admin").login)
        owner.post(f"/admin/memories/note/{note_id}/edit/", form)

    note = api.get(f"{A}/notes/{note_id}").json()
    assert (note["text"], note["source"], note["evidence"]) == (text, source, [])
    assert note["author_id"]
    assert values() == {"city": "Tartu"}
    api.post(f"{A}/notes/{note_id}/retire")
    assert values() == {}


@pytest.fixture(params=["api", "page"])
def settle(request, api, owner):
    def post(resolution=None, **more):
        path = f"{A}/contradictions/{Contradiction.objects.get().id}"
        if request.param == "api":
            body = {"resolution": resolution, **more} if resolution else {}
            return api.post(f"{path}/{'resolve' if resolution else 'reopen'}", **body)
        form = {"text": more["new"]} if more else {"resolution": resolution}
        return owner.post(path, form) if resolution else owner.post(f"{path}/reopen")

    return post


@pytest.mark.parametrize(
    ("resolution", "more", "city", "left"),
    [
        ("keep_first", {}, "Oslo", []),
        ("keep_second", {}, "Gdansk", [GDANSK]),
        ("write_new", {"new": "Rome"}, "Rome", []),
    ],
)
def test_settling_a_field_stops_the_losing_note_until_it_is_reopened(
    api, learn, settle, notes, values, resolution, more, city, left
):
    api.patch(f"{A}/profile", user="ada", values={"city": "Oslo"}, by_user=True)
    learn(GDANSK)

    settle(resolution, **more)
    assert (values(), notes()) == ({"city": city}, left)
    settle()
    assert (values(), notes()) == ({"city": "Oslo"}, [GDANSK])
    assert len(api.get(f"{A}/contradictions", user="ada").json()["results"]) == 1


def test_keeping_what_was_said_of_a_list_keeps_its_other_items(api, learn, settle, values):
    api.patch(f"{A}/profile", user="ada", values={"languages": ["Welsh", "Thai"]}, by_user=True)
    learn("I speak Polish")
    settle("keep_second")

    assert values() == {"languages": ["Welsh", "Thai", "Polish"]}


@pytest.mark.parametrize(
    ("resolution", "more"),
    [("keep_first", {}), ("keep_both", {}), ("write_new", {"new": "I live in Rome"})],
)
def test_two_notes_come_back_when_reopened(write, settle, notes, owner, resolution, more):
    write(GDANSK), write("I live in Tartu")
    settle(resolution, **more)
    assert "Reopen" in owner.get(f"{A}/insights").text

    settle()
    assert notes() == [GDANSK, "I live in Tartu"]
    assert Contradiction.objects.get().resolution == ""


def test_a_resolution_that_was_overtaken_cannot_be_reopened(write, api, learn, notes):
    write(GDANSK), write("I live in Oslo")
    path = f"{A}/contradictions/{Contradiction.objects.get().id}"
    assert api.post(f"{path}/reopen").status_code == 409
    api.post(f"{path}/resolve", resolution="keep_second")
    learn(TARTU)

    assert api.post(f"{path}/reopen").status_code == 409
    assert notes() == [TARTU]


@pytest.fixture
def everything(learn, tell, api, run_jobs, configure):
    """Changes memory in every way but erasure."""

    def run():
        configure(compression=True)
        past = (timezone.now() - timedelta(days=1)).isoformat()
        learn({"role": "user", "content": GDANSK, "at": past})
        for place, door in enumerate(name for name in tell if name != "import"):
            tell[door](f"I grow {place + 2} kinds of apple in the garden")
        tell["api"](TARTU)
        note = f"{A}/notes/{Note.objects.get(text=TARTU).id}"
        api.patch(note, text="I moved to Riga")
        api.post(f"{note}/retire"), api.post(f"{note}/reactivate")
        api.patch(f"{A}/profile", user="ada", values={"city": "Oslo"})
        comment = "Always answer in metric units"
        api.post(f"{A}/feedback", user="ada", thread="t1", rating="down", comment=comment)
        api.post(f"{A}/curate", user="ada")
        run_jobs()

    return run


def test_nothing_but_the_commit_writes_notes_and_values(everything, monkeypatch):
    """Erasure, its undo and the import of whole rows are the exceptions, with counts of use."""
    changed = re.compile(
        r'\s*(?:INSERT INTO|UPDATE|DELETE FROM) "?'
        r"(memories_(?:note|evidence|revision)|schemas_field(?:value|change))\b"
    )
    writers = set()

    def watch(execute, sql, *rest, **options):
        if table := changed.match(sql):
            files = [it.filename.partition("/apps/")[2] for it in traceback.extract_stack()]
            ours = [it for it in files if it and not it.startswith("core/")]
            writers.add((table[1].partition("_")[0], ours[-1]))
        return execute(sql, *rest, **options)

    monkeypatch.setattr(writes, "write", partial(watch, writes.write))
    with connection.execute_wrapper(watch):
        everything()

    assert writers == {
        ("memories", "memories/services/committing.py"),
        ("schemas", "schemas/services/values.py"),
    }


@pytest.mark.django_db(transaction=True)
def test_no_model_runs_while_a_user_is_locked(everything, monkeypatch):
    runs = []

    def watched(function):
        def call(*arguments):
            runs.append(connection.in_atomic_block)
            return function(*arguments)

        return call

    monkeypatch.setattr(index, "make_vectors", watched(index.make_vectors))
    model = reader.model.model()
    monkeypatch.setattr(model, "_run", watched(model._run))
    everything()

    assert set(runs) == {False}
