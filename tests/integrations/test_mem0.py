"""With mem0's own client, against the real server."""

import asyncio
from uuid import uuid4

import pytest
from mem0 import AsyncMemoryClient, MemoryClient
from mem0.client.types import AddMemoryOptions, SearchMemoryOptions
from mem0.exceptions import MemoryError as Mem0Error

from tests.support.server import wait_until

ADA = {"user_id": "ada"}


@pytest.fixture
def mem0(server, live_agent):
    return MemoryClient(api_key=live_agent["key"], host=server.url)


def keep(mem0, text, user_id="ada", **options):
    return mem0.add(text, user_id=user_id, infer=False, **options)["results"][0]["id"]


def texts(answer):
    return sorted(memory["memory"] for memory in answer["results"])


def test_a_conversation_is_learned_from_with_its_metadata(mem0, live_agent):
    messages = [{"role": "user", "content": "I work at Halvorsen Freight."}]
    added = mem0.add(messages, filters=ADA, metadata={"source": "chat"}, run_id="r1")

    def finished():
        event = mem0.client.get(f"/v1/event/{added['event_id']}/").json()
        return event["status"] == "SUCCEEDED" and event

    assert "Halvorsen" in wait_until(finished)["results"][0]["memory"]
    (found,) = mem0.search("where do I work", filters=ADA)["results"]
    assert (found["user_id"], found["agent_id"]) == ("ada", live_agent["slug"])
    assert (found["metadata"], found["run_id"]) == ({"source": "chat"}, "r1")
    assert 0 < found["score"] <= 1
    assert mem0.search("where do I work", filters={"user_id": "bo"})["results"] == []


def test_get_update_history_and_delete(mem0):
    memory = keep(mem0, "Likes tea", run_id="r1")
    mem0.update(memory, text="Likes coffee", metadata={"user_id": "bo"})

    assert (mem0.get(memory)["memory"], mem0.get(memory)["user_id"]) == ("Likes coffee", "ada")
    assert mem0.get(memory)["run_id"] == "r1"
    assert [(h["event"], h["old_memory"], h["new_memory"]) for h in mem0.history(memory)] == [
        ("ADD", None, "Likes tea"),
        ("UPDATE", "Likes tea", "Likes coffee"),
    ]
    assert "message" in mem0.delete(memory)
    with pytest.raises(Mem0Error):
        mem0.get(memory)


def test_filters_and_pages(mem0):
    keep(mem0, "Likes green tea", metadata={"topic": "drinks"})
    keep(mem0, "Owns a tea shop", metadata={"topic": "work"})
    keep(mem0, "Hates tea", user_id="bo")
    work = {"metadata": {"topic": "work"}}

    def search(filters, **options):
        return texts(mem0.search("green tea", filters=filters, **options))

    assert search({"AND": [ADA, work]}, top_k=1) == ["Owns a tea shop"]
    assert search({"AND": [ADA, {"NOT": [work]}]}) == ["Likes green tea"]
    assert len(search({"OR": [ADA, {"user_id": "bo"}]})) == 3
    assert search(ADA, threshold=1) == []
    assert search({**ADA, "created_at": {"lt": "2020-01-01"}}) == []
    first, second = (mem0.get_all(filters=ADA, page=page, page_size=1) for page in (1, 2))
    assert (first["count"], bool(first["next"]), second["next"]) == (2, True, None)
    assert sorted(texts(first) + texts(second)) == ["Likes green tea", "Owns a tea shop"]


@pytest.mark.parametrize(
    ("call", "named"),
    [
        (lambda m: m.get_all(filters={"OR": [ADA, {"categories": "fact"}]}), "user_id"),
        (lambda m: m.add("x", user_id="ada", filters={"user_id": "bo"}), "twice"),
        (lambda m: m.search("x", filters=ADA, colour=True), "colour"),
        (lambda m: m.delete_all(user_id="*"), "wildcard"),
        (lambda m: m.add("x"), "user_id"),
    ],
)
def test_what_is_not_supported_is_refused_by_name(mem0, call, named):
    with pytest.raises(Mem0Error, match=named):
        call(mem0)


def test_delete_all_needs_a_scope_that_is_understood(mem0, live_agent):
    keep(mem0, "Likes tea")
    keep(mem0, "Plays the oboe", run_id="r1")
    keep(mem0, "Rides a bike", user_id="bo")

    for scope in (
        {},
        {"user_id": ""},
        {"userid": "ada"},
        {"agent_id": live_agent["slug"]},
        {"filters": {}},
        {"filters": {"NOT": [ADA]}},
        {"filters": "user_id=ada"},
        {"user_id": "ada", "run_id": ""},
    ):
        with pytest.raises(Mem0Error):
            mem0.delete_all(**scope)
    assert mem0.get_all(filters=ADA)["count"] == 2

    mem0.delete_all(user_id="ada", run_id="r1")
    assert texts(mem0.get_all(filters=ADA)) == ["Likes tea"]
    mem0.delete_all(filters=ADA)
    assert mem0.get_all(filters=ADA)["count"] == 0
    assert mem0.get_all(filters={"user_id": "bo"})["count"] == 1


def test_typed_options_labels_wildcards_and_expiry(mem0):
    options = AddMemoryOptions(filters=ADA, infer=False, custom_instructions="Be brief.")
    added = mem0.add("Likes tea", options, agent_id="barista")
    keep(mem0, "Rides a bike", user_id="bo", run_id="r1")
    over = keep(mem0, "Has a trial plan", expiration_date="2020-01-01")
    typed = SearchMemoryOptions(
        filters={**ADA, "agent_id": "barista"}, rerank=True, fields=["memory"]
    )
    (note,) = added["results"]

    assert (added["ignored"], note["agent_id"]) == (["custom_instructions"], "barista")
    found = mem0.search("tea", typed, output_format="v1.1")["results"]
    assert found == [{"id": note["id"], "memory": "Likes tea"}]
    assert texts(mem0.search("tea", filters={**ADA, "agent_id": "other"})) == []
    assert texts(mem0.search("bike", filters={"user_id": "*", "run_id": "*"})) == ["Rides a bike"]
    today = note["created_at"][:10]
    assert texts(mem0.get_all(filters=ADA, start_date=today, end_date=today)) == ["Likes tea"]
    assert mem0.get_all(filters=ADA, show_expired=True)["count"] == 2
    mem0.update(over, expiration_date=None)
    assert mem0.get_all(filters={"user_id": "*"})["count"] == 3


def test_batches_and_entities(mem0):
    tea, bike = keep(mem0, "Likes tea"), keep(mem0, "Rides a bike", user_id="bo/b")
    keep(mem0, "Plays the oboe", run_id="r1")
    everyone = {"user_id": "*"}

    with pytest.raises(Mem0Error):
        mem0.batch_update(
            [{"memory_id": tea, "text": "Lost"}, {"memory_id": str(uuid4()), "text": "x"}]
        )
    mem0.batch_update([{"memory_id": bike, "text": "Rides a horse"}])
    mem0.delete_users(run_id="r1")
    assert texts(mem0.get_all(filters=everyone)) == ["Likes tea", "Rides a horse"]
    mem0.batch_delete([{"memory_id": tea}])
    assert texts(mem0.get_all(filters=everyone)) == ["Rides a horse"]
    assert [user["name"] for user in mem0.users()["results"]] == ["ada", "bo/b"]
    mem0.reset()
    assert mem0.users()["results"] == []


def test_a_repeat_keeps_its_run_and_a_message_without_a_note_is_found(mem0):
    question, run = "Which ferry goes to Gotland?", {**ADA, "run_id": "r2"}
    keep(mem0, "I work at Halvorsen Freight.")
    mem0.add(question, **run)
    mem0.add("I work at Halvorsen Freight.", **run)
    wait_until(lambda: mem0.get_all(filters=run)["count"])

    best = mem0.search("ferry Gotland", filters=run)["results"][0]
    assert (best["memory"], best["role"]) == (question, "user")
    assert mem0.get(best["id"])["run_id"] == "r2"
    mem0.delete_all(**run)
    assert mem0.search("ferry Gotland", filters=ADA)["results"] == []


def test_the_async_client(server, live_agent):
    async def use():
        async with AsyncMemoryClient(api_key=live_agent["key"], host=server.url) as client:
            (added,) = (await client.add("Likes tea", user_id="ada", infer=False))["results"]
            await client.update(added["id"], text="Likes coffee")
            found = await client.search("coffee", filters=ADA)
            await client.delete(added["id"])
            return found, await client.get_all(filters=ADA)

    found, left = asyncio.run(use())

    assert (texts(found), left["count"]) == (["Likes coffee"], 0)


def test_a_linked_identity_is_answered_under_its_own_id(mem0, live_agent):
    first = {"user": "+4755501234", "channel": "whatsapp"}
    agent = f"/api/v1/agents/{live_agent['slug']}"
    hens = mem0.client.post(f"{agent}/notes", json=first | {"text": "Keeps hens"}).json()["id"]
    for user in ("ada", "al"):
        mem0.client.post(f"{agent}/identities", json=first | {"also": {"user": user}})

    (bees,) = mem0.add("Keeps bees", user_id="al", infer=False)["results"]
    assert bees["user_id"] == mem0.get(bees["id"])["user_id"] == "al"
    assert mem0.get(hens)["user_id"] == "ada"
    for answer in (mem0.get_all(filters=ADA), mem0.search("keeps bees", filters=ADA)):
        assert {it["user_id"] for it in answer["results"]} == {"ada"}
    mem0.reset()
    assert mem0.users()["results"] == []
