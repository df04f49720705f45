"""With mem0's own client, against the real server."""

import asyncio

import pytest
from mem0 import AsyncMemoryClient, MemoryClient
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
        (lambda m: m.search("x", filters=ADA, rerank=True), "rerank"),
        (lambda m: m.search("x", filters={**ADA, "app_id": "a"}), "app_id"),
        (lambda m: m.search("x", filters={**ADA, "agent_id": "someone-else"}), "agent_id"),
        (lambda m: m.search("x", filters={"user_id": "*"}), "wildcard"),
        (lambda m: m.search("x", filters={**ADA, "NOT": {"agent_id": "other"}}), "under NOT"),
        (lambda m: m.get_all(filters={"OR": [ADA, {"categories": "fact"}]}), "user_id"),
        (lambda m: m.add("x", user_id="ada", custom_instructions="y"), "custom_instructions"),
        (lambda m: m.add("x", user_id="ada", filters={"user_id": "bo"}), "twice"),
        (lambda m: m.add("x"), "user_id"),
        (lambda m: m.users(), "not supported"),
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
