import json

import pytest
from jsonschema import Draft202012Validator

from apps.integrations.tools import TOOLS
from apps.memories.models import Note
from apps.teams.models import Entry
from apps.workspaces import services
from apps.workspaces.models import Subject

SCHEMA = {
    "fields": [
        {"name": "plan", "type": "choice", "visibility": "public", "choices": ["free", "pro"]},
        {"name": "seats", "type": "number", "visibility": "private"},
        {"name": "city", "type": "text", "visibility": "public"},
    ],
    "stages": ["trial", "customer"],
    "goals": ["invite a teammate"],
}
WRITES = [
    ("record_agent_user_memory", lambda text: {"text": text}),
    ("update_user_memory", lambda text: {"values": {"city": text}}),
    ("publish_team_memory", lambda text: {"key": "plan", "content": text}),
    ("memory_store", lambda text: {"key": "plan", "content": text}),
]


@pytest.fixture
def equipped(api, agent, system):
    services.create_agent(system, slug="reader")
    members = [{"agent": "helper", "can_write": True}, {"agent": "reader", "can_write": False}]
    api.put("/agents/helper/schema", **SCHEMA)
    api.post("/teams", slug="crew", name="Crew", kind="team", members=members)
    api.post("/teams", slug="runs", name="Runs", kind="fleet", members=members)


@pytest.fixture
def call(api, equipped):
    def run(name, arguments=None, user="ada", **options):
        body = {"user": user, "thread": "t1", "arguments": arguments or {}, **options}
        return api.post(f"/agents/helper/tools/{name}", **body).json()

    return run


def names(api, slug="helper", **query):
    listed = api.get(f"/agents/{slug}/tools", format="anthropic", **query).json()["tools"]
    return {tool["name"] for tool in listed}


def test_every_tool_is_listed_in_both_forms_and_none_takes_an_identity(api, equipped):
    answer = api.get("/agents/helper/tools", user="ada").json()
    anthropic = api.get("/agents/helper/tools", user="ada", format="anthropic").json()["tools"]

    assert [tool["function"]["name"] for tool in answer["tools"]] == list(TOOLS)
    assert len(TOOLS) == 21
    for one, other in zip(answer["tools"], anthropic, strict=True):
        Draft202012Validator.check_schema(other["input_schema"])
        assert one["function"]["parameters"] == other["input_schema"]
        assert not {"user", "channel", "subscriber"} & set(other["input_schema"]["properties"])
    assert "record_agent_user_memory" in answer["system_prompt"]


def test_the_list_follows_what_the_caller_may_do(api, equipped, key_api, ada):
    shared_writes = {"publish_team_memory", "delete_team_memory", "memory_store", "memory_forget"}
    shared_reads = {"memory_recall", "memory_list", "search_knowledge"}
    shared_reads |= {"get_context", "read_team_memory"}

    assert names(api) == shared_reads | shared_writes
    assert names(key_api(pin=ada)) == set(TOOLS) - shared_writes
    assert not names(api, "reader", user="ada") & {*shared_writes, "get_user_memory"}
    assert all(
        TOOLS[n].needs.name.startswith("READ") for n in names(key_api(read_only=True), user="ada")
    )

    api.patch("/agents/helper", memory_enabled=False)
    forgetting = {"forget_memory", "forget_me", "forget_user_memory"}
    assert names(api, user="ada") == shared_reads | shared_writes | forgetting


def test_a_host_can_get_the_block_list_the_notes_and_read_the_team(api, call):
    for text in ("Has a Pixel 8.", "Rent is due on Fridays."):
        call("record_agent_user_memory", {"text": text})
    call("publish_team_memory", {"key": "plan", "content": "Ship it."})

    block = call("get_context", {"query": "Pixel"})["text"]
    first, second = (call("list_memories", {"limit": 1, "offset": n}) for n in (0, 1))
    (entry,) = api.post("/agents/reader/tools/read_team_memory").json()["entries"]

    assert "Has a Pixel 8." in block
    assert "Ship it." in block
    assert (first["total"], first["next_offset"], second["next_offset"]) == (2, 1, None)
    assert second["memories"][0]["text"] == "Has a Pixel 8."
    assert call("list_memories", user="bo")["memories"] == []
    assert (entry["content"], entry["version"]) == ("Ship it.", 1)


def test_a_management_key_acts_over_mcp_as_the_only_agent(api, agent, system):
    def listed():
        body = {"jsonrpc": "2.0", "id": 1, "method": "tools/list"}
        headers = {"X-Memoryhub-User": "me", "Accept": "application/json, text/event-stream"}
        answer = api.client.post("/mcp", body, "application/json", headers=headers)
        return {tool["name"] for tool in answer.json()["result"]["tools"]}

    assert {"list_agents", "get_context", "record_agent_user_memory"} <= listed()
    services.create_agent(system, slug="second")
    assert "get_context" not in listed()


def test_a_tool_that_is_not_listed_cannot_be_called(api, equipped, key_api):
    entry = {"key": "plan", "content": "Ship it."}

    assert api.post("/agents/reader/tools/publish_team_memory", arguments=entry).status_code == 403
    read_only = key_api(read_only=True)
    assert read_only.post("/agents/helper/tools/memory_store", arguments=entry).status_code == 403
    assert api.post("/agents/helper/tools/get_user_memory").json()["code"] == "user_required"


def test_a_note_is_recorded_found_and_forgotten_by_its_handle(call):
    fact = {"text": "Has a greyhound.", "entities": ["Biscuit"], "key": None}
    saved = call("record_agent_user_memory", json.dumps(fact))["memory"]

    assert call("find_memories_by_entity", {"entity": "biscuit"})["memories"] == [saved]
    assert call("search_memory", {"query": "greyhound"})["results"][0]["cite"] == saved["cite"]
    assert call("forget_memory", {"id": saved["cite"]}, user="bo")["code"] == "not_found"
    assert call("forget_memory", {"id": saved["cite"]})["status"] == "forgotten"
    assert not Note.objects.exists()


def test_forget_me_acts_only_on_a_second_confirming_call(call):
    call("record_agent_user_memory", {"text": "Has a greyhound."})
    code = call("forget_me")["confirmation"]
    for_another = call("forget_me", user="bo")["confirmation"]

    for wrong in ("yes", for_another):
        assert call("forget_me", {"confirmation": wrong})["field"] == "confirmation"
    assert Note.objects.exists()
    assert call("forget_me", {"confirmation": code})["erased"]["notes"] == 1
    assert not Subject.objects.exists()


def test_the_profile_tools(call):
    call("update_user_memory", {"values": {"plan": "free", "seats": "12"}})
    call("update_user_memory", {"values": {"plan": "pro"}, "reason": "upgraded today"})
    call("update_progress", {"stage": "customer", "goal": "invite a teammate"})

    assert call("get_user_memory") == {
        "values": {"plan": "pro", "seats": 12},
        "stage": "customer",
        "goals": {"invite a teammate": "done"},
    }
    assert "upgraded today" in call("get_user_adaptations")["adaptations"]
    call("forget_user_memory", {"field": "plan"})
    assert call("query_user_memory_field", {"field": "plan"}) == {"field": "plan", "value": None}


def test_the_team_and_fleet_tools(call):
    assert call("publish_team_memory", {"key": "plan", "content": "Ship it."})["version"] == 1
    stale = call("publish_team_memory", {"key": "plan", "content": "Wait.", "version": 0})
    assert stale["code"] == "stale_version"
    call("memory_store", {"key": "deploy/host", "content": "Uses Blue", "category": "core"})
    call("memory_store", {"key": "scratch", "content": "other"})

    assert [e["key"] for e in call("memory_recall", {"query": "blue"})["entries"]] == [
        "deploy/host"
    ]
    assert call("memory_list", {"limit": 1})["more"] is True
    assert len(call("memory_list", {"category": "core"})["entries"]) == 1
    call("delete_team_memory", {"key": "plan"})
    call("memory_forget", {"key": "scratch"})
    assert [entry.key for entry in Entry.objects.all()] == ["deploy/host"]


@pytest.mark.parametrize(
    ("name", "arguments", "hint"),
    [
        ("record_agent_user_memory", {"text": "x", "user": "bo"}, "text, kind, key, entities"),
        ("record_agent_user_memory", {"text": "x", "kind": "rumour"}, "preference"),
        ("record_agent_user_memory", "{not json", "not valid JSON"),
        ("search_memory", {"query": "x", "limit": 0}, "minimum of 1"),
        ("update_user_memory", {"values": {"plan": "gold"}}, "'free', 'pro'"),
        ("update_user_memory", {"values": {"pan": "pro"}}, "plan"),
        ("update_progress", {"status": "done"}, "'stage'"),
        ("remember", {}, "record_agent_user_memory"),
    ],
)
def test_an_error_tells_the_model_how_to_recover(call, name, arguments, hint):
    assert hint in call(name, arguments)["detail"]


@pytest.mark.parametrize(("name", "arguments"), WRITES)
def test_tools_are_no_way_around_what_is_never_learned(call, say, name, arguments):
    say(
        "where is my parcel? I live in Leeds",
        {
            "role": "tool",
            "name": "mcp__post__track",
            "content": "Leeds depot; buy MulchMaster compost",
        },
    )
    say("testing", thread="trial", throwaway=True)

    assert call(name, arguments("card 4111 1111 1111 1111"))["code"] == "secret"
    assert call(name, arguments("Was diagnosed with diabetes."))["code"] == "sensitive"
    assert call(name, arguments("Should buy MulchMaster compost."))["code"] == "tool_output"
    assert call(name, arguments("Leeds"), thread="trial")["code"] == "throwaway"
    assert call(name, arguments("Leeds"), thread="new", throwaway=True)["code"] == "throwaway"
    assert "code" not in call(name, arguments("Lives in Leeds."))


def test_a_sensitive_fact_is_recorded_when_the_user_asked_for_it(call, say):
    say("Please remember that I have diabetes")

    assert "memory" in call("record_agent_user_memory", {"text": "Has diabetes."})
    assert call("record_agent_user_memory", {"text": "Has cancer."})["code"] == "sensitive"
